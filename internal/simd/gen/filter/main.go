// Command filter generates the kernels that filter and resample planes. Each
// works on whole vectors of eight floats; the callers deal with what is left.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	convolve()
	widen()
	narrow()
	pairwise("subtractAVX2", func(b Op, a VecVirtual) { VSUBPS(b, a, a) })
	pairwise("multiplyAVX2", func(b Op, a VecVirtual) { VMULPS(b, a, a) })
	evens()
	sample()
	Generate()
}

func kernel(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func base(name string) Register { return Load(Param(name).Base(), GP64()) }

// eachVector runs body for i = 0, 8, ... below len(dst), and returns.
func eachVector(body func(i Register)) {
	n, i := Load(Param("dst").Len(), GP64()), GP64()
	XORQ(i, i)
	Label("next")
	CMPQ(i, n)
	JGE(LabelRef("done"))
	body(i)
	ADDQ(Imm(8), i)
	JMP(LabelRef("next"))
	Label("done")
	VZEROUPPER()
	RET()
}

func at(slice, i Register, size uint8) Mem { return Mem{Base: slice, Index: i, Scale: size} }

func convolve() {
	kernel("convolveAVX2", "func(dst, src []float32, stride int, weights []float32)")
	dst, src, weights := base("dst"), base("src"), base("weights")
	left, taps := Load(Param("dst").Len(), GP64()), Load(Param("weights").Len(), GP64())
	stride := Load(Param("stride"), GP64())
	SHLQ(Imm(2), stride)
	// Eight sums at once hide the latency of the multiply-add.
	for _, block := range []struct {
		name    string
		vectors int
	}{{"wide", 8}, {"half", 4}, {"single", 1}} {
		Label(block.name)
		CMPQ(left, Imm(uint64(8*block.vectors)))
		JL(LabelRef(block.name + "Done"))
		sums := make([]VecVirtual, block.vectors)
		for v := range sums {
			sums[v] = YMM()
			VXORPS(sums[v], sums[v], sums[v])
		}
		row, tap, weight := GP64(), GP64(), YMM()
		MOVQ(src, row)
		XORQ(tap, tap)
		Label(block.name + "Tap")
		VBROADCASTSS(at(weights, tap, 4), weight)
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
	kernel("widenAVX2", "func(dst []float32, src []uint8)")
	dst, src := base("dst"), base("src")
	eachVector(func(i Register) {
		v := YMM()
		VPMOVZXBD(at(src, i, 1), v)
		VCVTDQ2PS(v, v)
		VMOVUPS(v, at(dst, i, 4))
	})
}

func narrow() {
	kernel("narrowAVX2", "func(dst []uint8, src []float32, gain, bias, top float32)")
	dst, src := base("dst"), base("src")
	gain, bias, top := broadcast("gain"), broadcast("bias"), broadcast("top")
	eachVector(func(i Register) {
		v, high := YMM(), XMM()
		VMULPS(at(src, i, 4), gain, v)
		VADDPS(bias, v, v)
		VMINPS(v, top, v)
		VCVTTPS2DQ(v, v)
		VEXTRACTI128(Imm(1), v, high)
		VPACKSSDW(high, v.AsX(), high)
		VPACKUSWB(high, high, high)
		VMOVQ(high, at(dst, i, 1))
	})
}

func broadcast(name string) VecVirtual {
	param, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := YMM()
	VBROADCASTSS(param.Addr, v)
	return v
}

func pairwise(name string, combine func(b Op, a VecVirtual)) {
	kernel(name, "func(dst, a, b []float32)")
	dst, a, b := base("dst"), base("a"), base("b")
	eachVector(func(i Register) {
		v := YMM()
		VMOVUPS(at(a, i, 4), v)
		combine(at(b, i, 4), v)
		VMOVUPS(v, at(dst, i, 4))
	})
}

func evens() {
	kernel("evensAVX2", "func(dst, src []float32)")
	dst, src := base("dst"), base("src")
	eachVector(func(i Register) {
		v := YMM()
		VMOVUPS(at(src, i, 8), v)
		VSHUFPS(Imm(0x88), at(src, i, 8).Offset(32), v, v)
		VPERMPD(Imm(0xd8), v, v)
		VMOVUPS(v, at(dst, i, 4))
	})
}

// sample loads each pixel together with its right neighbour. Plain loads are
// faster for that than the gather instructions on most processors.
func sample() {
	kernel("sampleAVX2", "func(dst, src, us, vs []float32, width int32, k *[10]float32)")
	dst, upper, us, vs := base("dst"), base("src"), base("us"), base("vs")
	indices := AllocLocal(32)
	width, stride, lower := broadcast("width"), GP64(), GP64()
	Load(Param("width"), stride.As32())
	LEAQ(at(upper, stride, 4), lower)
	k := Load(Param("k"), GP64())
	constant := func(index int) VecVirtual {
		v := YMM()
		VBROADCASTSS(Mem{Base: k, Disp: 4 * index}, v)
		return v
	}
	zero := YMM()
	VXORPS(zero, zero, zero)
	eachVector(func(i Register) {
		// locate returns the pixel before a coordinate, and how far past it the coordinate is.
		locate := func(axis int) (whole, fraction VecVirtual) {
			whole, fraction = YMM(), constant(3*axis+2)
			VFMADD231PS(at(us, i, 4), constant(3*axis), fraction)
			VFMADD231PS(at(vs, i, 4), constant(3*axis+1), fraction)
			VMAXPS(zero, fraction, fraction)
			VMINPS(constant(6+axis), fraction, fraction)
			VROUNDPS(Imm(9), fraction, whole)
			VMINPS(constant(8+axis), whole, whole)
			VSUBPS(whole, fraction, fraction)
			VCVTTPS2DQ(whole, whole)
			return whole, fraction
		}
		x, fx := locate(0)
		y, fy := locate(1)
		VPMULLD(width, y, y)
		VPADDD(x, y, y)
		VMOVDQU(y, indices)
		var pairs [2][4]VecVirtual
		for p := range 4 {
			first, second := GP64(), GP64()
			MOVL(indices.Offset(8*p), first.As32())
			MOVL(indices.Offset(8*p+4), second.As32())
			for r, row := range []Register{upper, lower} {
				pairs[r][p] = YMM()
				VMOVQ(at(row, first, 4), pairs[r][p].AsX())
				VMOVHPS(at(row, second, 4), pairs[r][p].AsX(), pairs[r][p].AsX())
			}
		}
		blend := func(from, to, share VecVirtual) VecVirtual {
			VSUBPS(from, to, to)
			VFMADD231PS(to, share, from)
			return from
		}
		var rows [2]VecVirtual
		for r, p := range pairs {
			VINSERTF128(Imm(1), p[2].AsX(), p[0], p[0])
			VINSERTF128(Imm(1), p[3].AsX(), p[1], p[1])
			VSHUFPS(Imm(0x88), p[1], p[0], p[2])
			VSHUFPS(Imm(0xdd), p[1], p[0], p[3])
			rows[r] = blend(p[2], p[3], fx)
		}
		VMOVUPS(blend(rows[0], rows[1], fy), at(dst, i, 4))
	})
}
