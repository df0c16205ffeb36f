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
	bits()
	Generate()
}

// spectra multiplies each block by the basis from the left, then from the right.
func spectra() {
	emit.Kernel("spectraAVX2", "func(dst *[64]uint16, pix []uint8, blocks, stride, advance int, down, across *[64]float32)")
	dst, left := emit.Argument("dst"), emit.Argument("blocks")
	pix := emit.Base("pix")
	stride, advance := emit.Argument("stride"), emit.Argument("advance")
	down, across := Mem{Base: emit.Argument("down")}, Mem{Base: emit.Argument("across")}
	half := AllocLocal(256)

	Label("block")
	row := GP64()
	MOVQ(pix, row)
	for v, sum := range product(down, func(_ int, into VecVirtual) {
		VPMOVZXBD(Mem{Base: row}, into)
		VCVTDQ2PS(into, into)
		ADDQ(stride, row)
	}) {
		VMOVUPS(sum, half.Offset(32*v))
	}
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

// bits reads a float's exponent and mantissa as its logarithm.
func bits() {
	emit.Kernel("spectrumBitsAVX2", "func(s *[64]uint16) int32")
	s := Mem{Base: emit.Argument("s")}
	minusOne, sum := YMM(), YMM()
	VPCMPEQD(minusOne, minusOne, minusOne)
	VPXOR(sum, sum, sum)
	for row := range 8 {
		v := YMM()
		VPMOVZXWD(s.Offset(16*row), v)
		VPSUBD(minusOne, v, v)
		VPSUBD(minusOne, v, v)
		VCVTDQ2PS(v, v)
		VPSRLD(Imm(15), v, v)
		VPADDD(v, sum, sum)
	}
	total, result := XMM(), GP32()
	VEXTRACTI128(Imm(1), sum, total)
	VPADDD(sum.AsX(), total, total)
	VPHADDD(total, total, total)
	VPHADDD(total, total, total)
	VMOVD(total, result)
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
