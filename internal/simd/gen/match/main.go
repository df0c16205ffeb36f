// Command match generates the kernels that compare blocks of an image with each other.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

func main() {
	ConstraintExpr("!purego")
	nearest()
	sweep()
	dominoes()
	meansAndGrain()
	for _, side := range []int{8, 16, 32, 64} {
		blockDistances(side)
	}
	Generate()
}

// nearest takes eight entries at a time. Packing their sums leaves the even
// entries in the lower half of the vector and the odd ones in the upper.
func nearest() {
	lanes := GLOBL("packedOrder", RODATA|NOPTR)
	for i, entry := range []uint32{0, 2, 4, 6, 1, 3, 5, 7} {
		DATA(4*i, U32(entry))
	}
	emit.Kernel("nearestAsm", "func(best *[8]uint32, query, sketches *[2]uint64, places *uint32, spans *[4][2]int, at, gaps uint32)")
	best := emit.Pointer("best")
	sketches, places := emit.Argument("sketches"), emit.Argument("places")
	span, spansLeft := emit.Argument("spans"), GP64()
	MOVQ(U32(4), spansLeft)
	at, gaps := emit.Splat(Load(Param("at"), GP32())), emit.Splat(Load(Param("gaps"), GP32()))
	ones, eight, index := emit.Filled(0x10001), emit.Filled(8), YMM()
	query, order, least, all := YMM(), YMM(), YMM(), YMM()
	VBROADCASTI128(emit.Pointer("query"), query)
	VMOVDQU(lanes, order)
	VPCMPEQD(all, all, all)
	VMOVDQA(all, least)

	Label("span")
	i, to, next := GP64(), GP64(), GP64()
	MOVQ(Mem{Base: span}, i)
	MOVQ(Mem{Base: span, Disp: 8}, to)
	CMPQ(i, to)
	JGE(LabelRef("spanDone"))
	VPBROADCASTD(Mem{Base: span}, index)
	VPADDD(order, index, index)
	MOVQ(i, next)
	SHLQ(Imm(4), next)
	ADDQ(sketches, next)

	Label("entries")
	var sums [4]VecVirtual
	for k := range sums {
		sums[k] = YMM()
		VPSADBW(Mem{Base: next, Disp: 32 * k}, query, sums[k])
	}
	key, near := sums[0], YMM()
	VPACKUSDW(sums[1], sums[0], sums[0])
	VPACKUSDW(sums[3], sums[2], sums[2])
	VPACKUSDW(sums[2], sums[0], key)
	VPMADDWD(ones, key, key)
	VPSLLD(Imm(spec.EntryBits), key, key)
	VPOR(index, key, key)
	VPERMD(Mem{Base: places, Index: i, Scale: 4}, order, near)
	VPSUBW(at, near, near)
	VPABSW(near, near)
	VPCMPGTW(near, gaps, near)
	VPCMPEQD(all, near, near)
	VPOR(near, key, key)
	VPMINUD(key, least, least)
	VPADDD(eight, index, index)
	ADDQ(U32(128), next)
	ADDQ(Imm(8), i)
	CMPQ(i, to)
	JL(LabelRef("entries"))
	Label("spanDone")
	ADDQ(Imm(16), span)
	DECQ(spansLeft)
	JNZ(LabelRef("span"))

	// Three rounds of this permutation are the identity.
	VPERMD(least, order, least)
	VPERMD(least, order, least)
	VMOVDQU(least, best)
	VZEROUPPER()
	RET()
}

// sweep takes sixteen offsets at a time. Packing leaves them in the order of laneShifts.
func sweep() {
	emit.Kernel("sweepAsm", "func(out *[6]uint32, own, around *uint64, stride int, small, pairs, large, labels *[1024]uint16)")
	own, upper, stride := emit.Argument("own"), emit.Argument("around"), emit.Argument("stride")
	small, pairs, large, labels := emit.Argument("small"), emit.Argument("pairs"), emit.Argument("large"), emit.Argument("labels")
	SHLQ(Imm(3), stride)
	top, bottom, ceiling := YMM(), YMM(), emit.Filled(0x03ff03ff)
	VPBROADCASTQ(Mem{Base: own}, top)
	VPBROADCASTQ(Mem{Base: own, Index: stride, Scale: 2}, bottom)
	least := [2]VecVirtual{emit.Filled(0xffffffff), emit.Filled(0xffffffff)}
	i, lower := GP64(), GP64()
	XORQ(i, i)
	LEAQ(Mem{Base: upper, Index: stride, Scale: 2}, lower)

	Label("row")
	for half := range 2 {
		var sums [4]VecVirtual
		for k := range sums {
			rest := YMM()
			sums[k] = YMM()
			VPSADBW(Mem{Base: upper, Disp: 128*half + 32*k}, top, sums[k])
			VPSADBW(Mem{Base: lower, Disp: 128*half + 32*k}, bottom, rest)
			VPADDW(rest, sums[k], sums[k])
		}
		at := func(volume Register) Mem { return Mem{Base: volume, Index: i, Scale: 1, Disp: 32 * half} }
		block, pair, four, label := sums[0], YMM(), YMM(), YMM()
		VPACKUSDW(sums[1], sums[0], sums[0])
		VPACKUSDW(sums[3], sums[2], sums[2])
		VPACKUSDW(sums[2], sums[0], block)
		VPADDW(at(small), block, pair)
		VMOVDQU(block, at(small))
		VPAVGW(at(pairs), pair, four)
		VMOVDQU(pair, at(pairs))
		VMOVDQU(four, at(large))
		VMOVDQU(at(labels), label)
		for size, cost := range []VecVirtual{block, four} {
			VPMINUW(ceiling, cost, cost)
			VPSLLW(Imm(6), cost, cost)
			VPOR(label, cost, cost)
			VPMINUW(cost, least[size], least[size])
		}
	}
	ADDQ(stride, upper)
	ADDQ(stride, lower)
	ADDQ(Imm(64), i)
	CMPQ(i, U32(2048))
	JL(LabelRef("row"))

	// For each size: the least key and its lane in either half, and the sum of the lanes' costs.
	out := emit.Pointer("out")
	for size, keys := range least {
		halves, sum := [2]VecVirtual{XMM(), XMM()}, XMM()
		for k, half := range halves {
			VEXTRACTI128(Imm(uint64(k)), keys, half)
			VPHMINPOSUW(half, sum)
			VMOVD(sum, out.Offset(12*size+4*k))
			VPSRLW(Imm(6), half, half)
		}
		VPADDW(halves[0], halves[1], sum)
		for _, shift := range []uint64{8, 4, 2} {
			VPSRLDQ(Imm(shift), sum, halves[0])
			VPADDW(halves[0], sum, sum)
		}
		VMOVD(sum, out.Offset(12*size+8))
	}
	VZEROUPPER()
	RET()
}

func blockDistances(side int) {
	emit.Kernel(fmt.Sprintf("blockDistances%dAsm", side), "func(dst []int32, block *uint8, stride int, shifts []int)")
	dst, left := emit.Base("dst"), emit.Length("dst")
	block, stride := emit.Argument("block"), emit.Argument("stride")
	shifts := emit.Base("shifts")

	stride3 := GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, stride3)
	// A small block stays in registers for all the shifts.
	var kept []VecVirtual
	if side < 32 {
		eachVector(block, stride, stride3, side, func(v VecVirtual) { kept = append(kept, v) })
	}

	Label("shift")
	other, sum, total := GP64(), YMM(), XMM()
	MOVQ(Mem{Base: shifts}, other)
	ADDQ(block, other)
	VPXOR(sum, sum, sum)
	if side < 32 {
		eachVector(other, stride, stride3, side, func(v VecVirtual) {
			VPSADBW(kept[0], v, v)
			VPADDD(v, sum, sum)
			kept = kept[1:]
		})
	} else {
		own := GP64()
		MOVQ(block, own)
		for range side / 4 {
			theirs := fourRows(other, stride, stride3)
			for y, row := range fourRows(own, stride, stride3) {
				for x := 0; x < side; x += 32 {
					v := YMM()
					VMOVDQU(row.Offset(x), v)
					VPSADBW(theirs[y].Offset(x), v, v)
					VPADDD(v, sum, sum)
				}
			}
			LEAQ(Mem{Base: own, Index: stride, Scale: 4}, own)
			LEAQ(Mem{Base: other, Index: stride, Scale: 4}, other)
		}
	}
	upper := XMM()
	VEXTRACTI128(Imm(1), sum, upper)
	VPADDD(sum.AsX(), upper, total)
	VPSHUFD(Imm(2), total, upper)
	VPADDD(upper, total, total)
	VMOVD(total, Mem{Base: dst})
	ADDQ(Imm(4), dst)
	ADDQ(Imm(8), shifts)
	DECQ(left)
	JNZ(LabelRef("shift"))
	VZEROUPPER()
	RET()
}

func fourRows(first, stride, stride3 Register) [4]Mem {
	return [4]Mem{{Base: first}, {Base: first, Index: stride, Scale: 1}, {Base: first, Index: stride, Scale: 2}, {Base: first, Index: stride3, Scale: 1}}
}

// eachVector loads a square of 8 or 16 bytes a side, as many rows at once as a vector holds.
func eachVector(start, stride, stride3 Register, side int, use func(v VecVirtual)) {
	first := GP64()
	MOVQ(start, first)
	for range side / 4 {
		rows := fourRows(first, stride, stride3)
		if side == 8 {
			v, next := YMM(), YMM()
			VPBROADCASTQ(rows[0], v)
			for y, row := range rows[1:] {
				VPBROADCASTQ(row, next)
				VPBLENDD(Imm(0b1100<<(2*y)), next, v, v)
			}
			use(v)
		} else {
			for y := 0; y < len(rows); y += 2 {
				v := YMM()
				VBROADCASTI128(rows[y], v)
				VINSERTI128(Imm(1), rows[y+1], v, v)
				use(v)
			}
		}
		LEAQ(Mem{Base: first, Index: stride, Scale: 4}, first)
	}
}
