// Command dct generates the kernels on JPEG's 8 × 8 cosine transform.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

func main() {
	ConstraintExpr("!purego")
	spectra()
	slidingBits()
	Generate()
}

// spectra multiplies each block by the basis from the left, then from the right.
func spectra() {
	emit.Kernel("spectraAsm", "func(dst *[64]uint16, pix []uint8, blocks, stride, advance int, down, across *[64]float32)")
	dst, left := emit.Argument("dst"), emit.Argument("blocks")
	pix := emit.Base("pix")
	stride, advance := emit.Argument("stride"), emit.Argument("advance")
	down, across := emit.Pointer("down"), emit.Pointer("across")
	half := AllocLocal(256)

	Label("block")
	transformDown(pix, stride, down, func(v int, sum VecVirtual) { VMOVUPS(sum, half.Offset(32*v)) })
	sums := product(half, func(x int, into VecVirtual) { VMOVUPS(across.Offset(32*x), into) })
	for v := 0; v < 8; v += 2 {
		a, b := sums[v], sums[v+1]
		VCVTPS2DQ(a, a)
		VCVTPS2DQ(b, b)
		VPACKSSDW(b, a, a)
		VPABSW(a, a)
		VPERMQ(Imm(0xd8), a, a)
		VMOVDQU(a, Mem{Base: dst, Disp: 16 * v})
	}
	ADDQ(advance, pix)
	ADDQ(U32(128), dst)
	DECQ(left)
	JNZ(LabelRef("block"))
	VZEROUPPER()
	RET()
}

// product returns the rows of the matrix at left times the one whose rows load gives.
func product(left Mem, load func(k int, into VecVirtual)) (sums [8]VecVirtual) {
	for k := range 8 {
		row := YMM()
		load(k, row)
		for i := range sums {
			weight := YMM()
			VBROADCASTSS(left.Offset(32*i+4*k), weight)
			if k == 0 {
				sums[i] = YMM()
				VMULPS(row, weight, sums[i])
			} else {
				VFMADD231PS(row, weight, sums[i])
			}
		}
	}
	return sums
}

// transform takes the eight vectors that load gives to their eight frequencies, lane by
// lane. Even frequencies need only the sums of opposite samples, odd ones the differences.
func transform(load func(k int, into VecVirtual), weight func(frequency, k int) Mem, use func(frequency int, sum VecVirtual)) {
	var samples [8]VecVirtual
	for k := range samples {
		samples[k] = YMM()
		load(k, samples[k])
	}
	var folded [2][4]VecVirtual
	for k := range 4 {
		folded[0][k], folded[1][k] = YMM(), YMM()
		VADDPS(samples[7-k], samples[k], folded[0][k])
		VSUBPS(samples[7-k], samples[k], folded[1][k])
	}
	for frequency := range 8 {
		sum := YMM()
		for k, v := range folded[frequency%2] {
			w := YMM()
			VBROADCASTSS(weight(frequency, k), w)
			if k == 0 {
				VMULPS(v, w, sum)
			} else {
				VFMADD231PS(v, w, sum)
			}
		}
		use(frequency, sum)
	}
}

// transformDown transforms eight columns of eight pixels.
func transformDown(pix, stride Register, down Mem, use func(frequency int, sum VecVirtual)) {
	row := GP64()
	MOVQ(pix, row)
	transform(func(_ int, into VecVirtual) {
		VPMOVZXBD(Mem{Base: row}, into)
		VCVTDQ2PS(into, into)
		ADDQ(stride, row)
	}, func(v, y int) Mem { return down.Offset(32*v + 4*y) }, use)
}

// slidingBits has a block in each lane, and the blocks share their columns' transforms.
// It reads a float's exponent and mantissa as its logarithm.
func slidingBits() {
	emit.Kernel("slidingBitsAsm", "func(sums *[8]int32, pix *uint8, stride int, down, across *[64]float32)")
	pix, stride := emit.Argument("pix"), emit.Argument("stride")
	down, across := emit.Pointer("down"), emit.Pointer("across")
	const rowBytes = 64
	columns := AllocLocal(8 * rowBytes)
	for _, left := range []int{0, 7} {
		transformDown(pix, stride, down, func(v int, sum VecVirtual) { VMOVUPS(sum, columns.Offset(rowBytes*v+4*left)) })
		ADDQ(Imm(7), pix)
	}
	minusTwo, total, row, left := YMM(), YMM(), GP64(), GP64()
	VPCMPEQD(minusTwo, minusTwo, minusTwo)
	VPADDD(minusTwo, minusTwo, minusTwo)
	VPXOR(total, total, total)
	LEAQ(columns, row)
	MOVQ(U32(8), left)
	Label("row")
	transform(
		func(x int, into VecVirtual) { VMOVUPS(Mem{Base: row, Disp: 4 * x}, into) },
		func(u, x int) Mem { return across.Offset(32*x + 4*u) },
		func(_ int, v VecVirtual) {
			VCVTPS2DQ(v, v)
			VPABSD(v, v)
			VPSUBD(minusTwo, v, v)
			VCVTDQ2PS(v, v)
			VPSRLD(Imm(15), v, v)
			VPADDD(v, total, total)
		})
	ADDQ(Imm(rowBytes), row)
	DECQ(left)
	JNZ(LabelRef("row"))
	VMOVDQU(total, emit.Pointer("sums"))
	VZEROUPPER()
	RET()
}
