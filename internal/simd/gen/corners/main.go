// Command corners generates the kernels for box filters on integral images.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

func main() {
	ConstraintExpr("!purego")
	sumCorners()
	haar()
	Generate()
}

func sumCorners() {
	emit.Kernel("sumCornersAsm", "func(dst *float32, src *int32, corners *int32, count, n int)")
	Doc("sumCornersAsm needs n to be at least 32.")
	dst, src := emit.Pointer("dst"), emit.Pointer("src")
	corners, count, last := emit.Pointer("corners"), emit.Argument("count"), emit.Argument("n")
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
}

func haar() {
	emit.Kernel("haarAsm", "func(along, across, us, vs, weights *float32, n int, sums *int32, f *[6]float32, k *[4]int32)")
	Doc("haarAsm needs n to be a multiple of 8. f has x+1, y+1, scale·cos, scale·sin, cos and sin;",
		"k has half, the stride, the last left edge and the last top edge.")
	along, across, us, vs, weights := emit.Pointer("along"), emit.Pointer("across"), emit.Pointer("us"), emit.Pointer("vs"), emit.Pointer("weights")
	n, sums, f, k := emit.Argument("n"), emit.Pointer("sums"), emit.Pointer("f"), emit.Pointer("k")
	splat := func(values Mem, i int) reg.VecVirtual { return emit.Replicated(values.Offset(4 * i)) }
	half, down, i := GP64(), GP64(), GP64()
	MOVLQSX(k, half)
	MOVLQSX(k.Offset(4), down)
	IMULQ(half, down)
	XORQ(i, i)

	Label("block")
	x, y, inside := splat(f, 0), splat(f, 1), YMM()
	VFMADD231PS(us.Idx(i, 4), splat(f, 2), x)
	VFNMADD231PS(vs.Idx(i, 4), splat(f, 3), x)
	VFMADD231PS(us.Idx(i, 4), splat(f, 3), y)
	VFMADD231PS(vs.Idx(i, 4), splat(f, 2), y)
	VPCMPEQD(inside, inside, inside)
	for axis, edge := range []reg.VecVirtual{x, y} {
		VCVTTPS2DQ(edge, edge)
		VPSUBD(splat(k, 0), edge, edge)
		kept := YMM()
		VPMINUD(splat(k, 2+axis), edge, kept) // a negative edge counts as a huge one
		VPCMPEQD(kept, edge, edge)
		VPAND(edge, inside, inside)
		VMOVDQA(kept, edge)
	}
	VPMULLD(splat(k, 1), y, y)
	VPADDD(y, x, x)
	// difference returns the corner at the first column and row less that at the second.
	difference := func(places ...[2]int) reg.VecVirtual {
		var corners [2]reg.VecVirtual
		for c, place := range places {
			base, mask := GP64(), YMM()
			MOVQ(sums.Base, base)
			for axis, step := range []reg.Register{half, down} {
				if place[axis] > 0 {
					LEAQ(Mem{Base: base}.Idx(step, uint8(4*place[axis])), base)
				}
			}
			corners[c] = YMM()
			VPXOR(corners[c], corners[c], corners[c])
			VPCMPEQD(mask, mask, mask)
			VPGATHERDD(mask, Mem{Base: base}.Idx(x, 4), corners[c])
			VPOR(x, x, x) // keeps the indices out of the register that is gathered into
		}
		VPSUBD(corners[1], corners[0], corners[0])
		return corners[0]
	}
	dx, dy := difference([2]int{1, 0}, [2]int{1, 2}), difference([2]int{0, 1}, [2]int{2, 1})
	diagonal, counter := difference([2]int{2, 2}, [2]int{0, 0}), difference([2]int{0, 2}, [2]int{2, 0})
	VPADDD(dx, dx, dx)
	VPADDD(dy, dy, dy)
	VPADDD(counter, dx, dx)
	VPSUBD(counter, dy, dy)
	VANDPS(weights.Idx(i, 4), inside, inside)
	for _, response := range []reg.VecVirtual{dx, dy} {
		VPADDD(diagonal, response, response)
		VCVTDQ2PS(response, response)
		VMULPS(inside, response, response)
	}
	u, v := splat(f, 4), splat(f, 4)
	VMULPS(dx, u, u)
	VMULPS(dy, v, v)
	VFMADD231PS(dy, splat(f, 5), u)
	VFNMADD231PS(dx, splat(f, 5), v)
	VMOVUPS(u, along.Idx(i, 4))
	VMOVUPS(v, across.Idx(i, 4))
	ADDQ(Imm(8), i)
	CMPQ(i, n)
	JL(LabelRef("block"))
	VZEROUPPER()
	RET()
}
