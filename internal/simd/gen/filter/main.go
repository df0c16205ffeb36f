// Command filter generates the kernels that filter and resample planes. Each
// works on whole vectors of eight floats; the callers deal with what is left.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

func main() {
	ConstraintExpr("!purego")
	convolve()
	widen()
	narrow()
	evens()
	sample()
	Generate()
}

func convolve() {
	emit.Kernel("convolveAsm", "func(dst, src []float32, stride int, weights []float32)")
	dst, src, weights := emit.Base("dst"), emit.Base("src"), emit.Base("weights")
	left, taps := emit.Length("dst"), emit.Length("weights")
	stride := emit.Argument("stride")
	SHLQ(Imm(2), stride)
	// Eight sums at once hide the latency of the multiply-add.
	for _, block := range []struct {
		name    string
		vectors int
	}{{"wide", 8}, {"half", 4}, {"single", 1}} {
		Label(block.name)
		CMPQ(left, Imm(uint64(8*block.vectors)))
		JL(LabelRef(block.name + "Done"))
		sums := emit.Zeros(block.vectors)
		row, tap, weight := GP64(), GP64(), YMM()
		MOVQ(src, row)
		XORQ(tap, tap)
		Label(block.name + "Tap")
		VBROADCASTSS(emit.At(weights, tap, 4), weight)
		for v, sum := range sums {
			VFMADD231PS(Mem{Base: row, Disp: 32 * v}, weight, sum)
		}
		ADDQ(stride, row)
		INCQ(tap)
		CMPQ(tap, taps)
		JL(LabelRef(block.name + "Tap"))
		for v, sum := range sums {
			VMOVUPS(sum, Mem{Base: dst, Disp: 32 * v})
		}
		ADDQ(U32(32*block.vectors), src)
		ADDQ(U32(32*block.vectors), dst)
		SUBQ(U32(8*block.vectors), left)
		JMP(LabelRef(block.name))
		Label(block.name + "Done")
	}
	VZEROUPPER()
	RET()
}

func widen() {
	emit.Kernel("widenAsm", "func(dst []float32, src []uint8)")
	dst, src := emit.Base("dst"), emit.Base("src")
	emit.Each(emit.Length("dst"), 8, func(i Register) {
		v := YMM()
		VPMOVZXBD(emit.At(src, i, 1), v)
		VCVTDQ2PS(v, v)
		VMOVUPS(v, emit.At(dst, i, 4))
	})
}

func narrow() {
	emit.Kernel("narrowAsm", "func(dst []uint8, src []float32, gain, bias, top float32)")
	dst, src := emit.Base("dst"), emit.Base("src")
	gain, bias, top := emit.Broadcast("gain"), emit.Broadcast("bias"), emit.Broadcast("top")
	emit.Each(emit.Length("dst"), 8, func(i Register) {
		v, high := YMM(), XMM()
		VMULPS(emit.At(src, i, 4), gain, v)
		VADDPS(bias, v, v)
		VMINPS(v, top, v)
		VCVTTPS2DQ(v, v)
		VEXTRACTI128(Imm(1), v, high)
		VPACKSSDW(high, v.AsX(), high)
		VPACKUSWB(high, high, high)
		VMOVQ(high, emit.At(dst, i, 1))
	})
}

func evens() {
	emit.Kernel("evensAsm", "func(dst, src []float32)")
	dst, src := emit.Base("dst"), emit.Base("src")
	emit.Each(emit.Length("dst"), 8, func(i Register) {
		v := YMM()
		VMOVUPS(emit.At(src, i, 8), v)
		VSHUFPS(Imm(0x88), emit.At(src, i, 8).Offset(32), v, v)
		VPERMPD(Imm(0xd8), v, v)
		VMOVUPS(v, emit.At(dst, i, 4))
	})
}

// sample first locates all points and then reads them: in one loop, the chain from a
// coordinate to its pixel is too long for the processor to overlap. It loads each pixel
// together with its right neighbour, which is faster than the gather instructions.
func sample() {
	TEXT("sampleAsm", 0, "func(dst, src, us, vs []float32, width int32, k *[10]float32)")
	Pragma("noescape")
	dst, upper, us, vs := emit.Base("dst"), emit.Base("src"), emit.Base("us"), emit.Base("vs")
	located, n, i := GP64(), emit.Length("dst"), GP64()
	LEAQ(AllocLocal(3*4*spec.SampleBatch+32).Offset(31), located)
	ANDQ(I8(-32), located)
	index := emit.At(located, i, 4)
	fraction := [2]Mem{index.Offset(4 * spec.SampleBatch), index.Offset(8 * spec.SampleBatch)}

	width, k := emit.Broadcast("width"), emit.Argument("k")
	var constants [10]VecVirtual
	for c := range constants {
		constants[c] = emit.Replicated(Mem{Base: k, Disp: 4 * c})
	}
	zero := emit.Zero()
	XORQ(i, i)
	Label("locate")
	whole := [2]VecVirtual{YMM(), YMM()}
	for axis, pixel := range whole {
		place := YMM()
		VMOVAPS(constants[3*axis+2], place)
		VFMADD231PS(emit.At(us, i, 4), constants[3*axis], place)
		VFMADD231PS(emit.At(vs, i, 4), constants[3*axis+1], place)
		VMAXPS(zero, place, place)
		VMINPS(constants[8+axis], place, pixel)
		VMINPS(constants[6+axis], place, place)
		VROUNDPS(Imm(9), pixel, pixel)
		VSUBPS(pixel, place, place)
		VMOVAPS(place, fraction[axis])
		VCVTTPS2DQ(pixel, pixel)
	}
	VPMULLD(width, whole[1], whole[1])
	VPADDD(whole[0], whole[1], whole[1])
	VMOVDQA(whole[1], index)
	ADDQ(Imm(8), i)
	CMPQ(i, n)
	JL(LabelRef("locate"))

	lower := GP64()
	Load(Param("width"), lower.As32())
	LEAQ(emit.At(upper, lower, 4), lower)
	XORQ(i, i)
	Label("read")
	var pairs [2][2]VecVirtual
	for half := range 2 {
		for lane, point := range []int{0, 1, 4, 5} {
			pixel := GP64()
			MOVL(index.Offset(4*(point+2*half)), pixel.As32())
			for r, row := range []Register{upper, lower} {
				pair := YMM()
				VBROADCASTSD(emit.At(row, pixel, 4), pair)
				if lane == 0 {
					pairs[r][half] = pair
				} else {
					VBLENDPD(Imm(1<<lane), pair, pairs[r][half], pairs[r][half])
				}
			}
		}
	}
	blend := func(from, to VecVirtual, share Mem) VecVirtual {
		VSUBPS(from, to, to)
		VFMADD231PS(share, to, from)
		return from
	}
	var rows [2]VecVirtual
	for r, p := range pairs {
		left, right := YMM(), YMM()
		VSHUFPS(Imm(0x88), p[1], p[0], left)
		VSHUFPS(Imm(0xdd), p[1], p[0], right)
		rows[r] = blend(left, right, fraction[0])
	}
	VMOVUPS(blend(rows[0], rows[1], fraction[1]), emit.At(dst, i, 4))
	ADDQ(Imm(8), i)
	CMPQ(i, n)
	JL(LabelRef("read"))
	VZEROUPPER()
	RET()
}
