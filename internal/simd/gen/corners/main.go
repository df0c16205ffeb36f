// Command corners generates the kernel for box filters on integral images.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // avo's own style
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // avo's own style
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	TEXT("sumCornersAVX2", NOSPLIT, "func(dst *float32, src *int32, corners *int32, count, n int)")
	Pragma("noescape")
	Doc("sumCornersAVX2 needs n to be at least 32.")
	dst, src := Mem{Base: Load(Param("dst"), GP64())}, Mem{Base: Load(Param("src"), GP64())}
	corners, count, last := Mem{Base: Load(Param("corners"), GP64())}, Load(Param("count"), GP64()), Load(Param("n"), GP64())
	i, t, at, weight, product := GP64(), GP64(), GP64(), YMM(), YMM()
	sums := []reg.VecVirtual{YMM(), YMM(), YMM(), YMM()}
	SUBQ(Imm(32), last)
	XORQ(i, i)

	Label("block")
	CMPQ(i, last)
	CMOVQGT(last, i) // the last block may overlap the one before
	for _, sum := range sums {
		VPXOR(sum, sum, sum)
	}
	XORQ(t, t)
	Label("corner")
	MOVLQSX(corners.Idx(t, 8), at)
	ADDQ(i, at)
	VPBROADCASTD(corners.Idx(t, 8).Offset(4), weight)
	for v, sum := range sums {
		VPMULLD(src.Idx(at, 4).Offset(32*v), weight, product)
		VPADDD(product, sum, sum)
	}
	INCQ(t)
	CMPQ(t, count)
	JL(LabelRef("corner"))
	for v, sum := range sums {
		VCVTDQ2PS(sum, sum)
		VMOVUPS(sum, dst.Idx(i, 4).Offset(32*v))
	}
	CMPQ(i, last)
	LEAQ(Mem{Base: i, Disp: 32}, i)
	JL(LabelRef("block"))
	VZEROUPPER()
	RET()
	Generate()
}
