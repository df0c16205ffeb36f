// Command nearest generates the kernels that find the nearest rows of a block of bytes.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

// rowBits is the logarithm of spec.BlockRows.
const rowBits = 6

// lanes holds the row that each lane of distances stands for, and then eight eights.
var lanes Mem

func main() {
	ConstraintExpr("!purego")
	lanes = GLOBL("nearestLanes", RODATA|NOPTR)
	for i, lane := range []uint32{0, 4, 1, 5, 2, 6, 3, 7, 8, 8, 8, 8, 8, 8, 8, 8, 0, 2, 4, 6, 1, 3, 5, 7} {
		DATA(4*i, U32(lane))
	}
	nearest()
	neighbours()
	Generate()
}

func copied(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// distances returns those of eight rows of a block from a query, times spec.BlockRows and in the order
// of lanes. The query's words are stride bytes apart, and its register is used up.
func distances(words, query, width Register, stride int) VecVirtual {
	sums, at, left := emit.Zeros(2), copied(words), copied(width)
	Label("words")
	for c := range 4 {
		word := YMM()
		VPBROADCASTQ(Mem{Base: query, Disp: c * stride}, word)
		for half, sum := range sums {
			part := YMM()
			VPSADBW(Mem{Base: at, Disp: c*spec.WordStride + 32*half}, word, part)
			VPADDD(part, sum, sum)
		}
	}
	ADDQ(U32(4*stride), query)
	ADDQ(U32(4*spec.WordStride), at)
	SUBQ(Imm(32), left)
	JG(LabelRef("words"))
	VPSLLQ(Imm(rowBits), sums[0], sums[0])
	VPSLLQ(Imm(32+rowBits), sums[1], sums[1])
	VPOR(sums[1], sums[0], sums[0])
	return sums[0]
}

func greatest() VecVirtual {
	v := YMM()
	VPCMPEQD(v, v, v)
	VPSRLD(Imm(1), v, v)
	return v
}

func nearest() {
	emit.Kernel("nearestRowAsm", "func(dst, table []uint8, picks []int32, words *uint64, rows, width int)")
	dst, table, picks := emit.Base("dst"), emit.Base("table"), emit.Base("picks")
	words, rows, width := emit.Argument("words"), emit.Argument("rows"), emit.Argument("width")
	emit.Each(emit.Length("dst"), 1, func(i Register) {
		query, group, left, best, row := GP64(), copied(words), copied(rows), greatest(), emit.Loaded(lanes)
		MOVLQSX(emit.At(picks, i, 4), query)
		IMULQ(width, query)
		ADDQ(table, query)
		Label("group")
		ranks := distances(group, copied(query), width, 8)
		VPOR(row, ranks, ranks)
		VPMINSD(ranks, best, best)
		VPADDD(lanes.Offset(32), row, row)
		ADDQ(Imm(64), group)
		SUBQ(Imm(8), left)
		JG(LabelRef("group"))
		other, winner := XMM(), GP32()
		VEXTRACTI128(Imm(1), best, other)
		VPMINSD(other, best.AsX(), best.AsX())
		for _, swap := range []uint64{0x4e, 0xb1} {
			VPSHUFD(Imm(swap), best.AsX(), other)
			VPMINSD(other, best.AsX(), best.AsX())
		}
		VMOVD(best.AsX(), winner)
		ANDL(Imm(spec.BlockRows-1), winner)
		MOVB(winner.As8(), emit.At(dst, i, 1))
	})
}

// neighbours keeps eight rows in the lanes, and sorts every row into their lists in turn.
func neighbours() {
	const lessThan = 1
	emit.Kernel("neighboursAsm", "func(ranks *int32, words *uint64, discs *float32, rows, width int)")
	ranks, words, discs := emit.Argument("ranks"), emit.Argument("words"), emit.Argument("discs")
	rows, width := emit.Argument("rows"), emit.Argument("width")
	emit.Each(rows, 8, func(i Register) {
		var best [spec.Kept]VecVirtual
		for k := range best {
			best[k] = greatest()
		}
		var own [3]VecVirtual
		for part := range own {
			own[part] = emit.Loaded(lanes)
			VPERMD(emit.At(discs, i, 4).Offset(4*spec.BlockRows*part), own[part], own[part])
		}
		group, query, j, row, minusOne := GP64(), GP64(), GP64(), YMM(), YMM()
		LEAQ(emit.At(words, i, 8), group)
		XORQ(j, j)
		VPXOR(row, row, row)
		VPCMPEQD(minusOne, minusOne, minusOne)
		Label("other")
		LEAQ(emit.At(words, j, 8), query)
		next := distances(group, query, width, spec.WordStride)
		var other [3]VecVirtual
		for part := range other {
			other[part] = YMM()
			VBROADCASTSS(emit.At(discs, j, 4).Offset(4*spec.BlockRows*part), other[part])
		}
		dx, dy, reach := other[0], other[1], other[2]
		VSUBPS(own[0], dx, dx)
		VSUBPS(own[1], dy, dy)
		VADDPS(own[2], reach, reach)
		VMULPS(dx, dx, dx)
		VFMADD231PS(dy, dy, dx)
		VMULPS(reach, reach, reach)
		// An overlap sets every bit, which no list takes when compared without sign.
		VCMPPS(Imm(lessThan), reach, dx, dx)
		VPOR(row, dx, dx)
		VPOR(dx, next, next)
		for k := spec.Kept - 1; k > 0; k-- {
			VPMINUD(next, best[k], best[k])
			VPMAXUD(best[k-1], best[k], best[k])
		}
		VPMINUD(next, best[0], best[0])
		VPSUBD(minusOne, row, row)
		INCQ(j)
		CMPQ(j, rows)
		JL(LabelRef("other"))
		inOrder := emit.Loaded(lanes.Offset(64))
		for k, v := range best {
			VPERMD(v, inOrder, v)
			VMOVDQU(v, emit.At(ranks, i, 4).Offset(4*spec.BlockRows*k))
		}
	})
}
