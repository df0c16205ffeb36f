// Command table generates the kernels that look rows up in tables.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

func main() {
	ConstraintExpr("!purego")
	quantise()
	for _, vectors := range []int{1, 2, 4} {
		sumRows(vectors)
		addToRows(vectors)
	}
	softmax()
	gatherQuads(1)
	gatherQuads(8)
	Generate()
}

// countDown repeats body n times, n being at least 1.
func countDown(label string, n reg.Register, body func()) {
	Label(label)
	body()
	DECQ(n)
	JNZ(LabelRef(label))
	VZEROUPPER()
	RET()
}

func quantise() {
	emit.Kernel("quantiseAsm", "func(rows *int32, x, origin, scale, top *float32, first *int32, dim, n int)")
	rows, x, origin, scale := emit.Pointer("rows"), emit.Pointer("x"), emit.Pointer("origin"), emit.Pointer("scale")
	top, first, dim := emit.Pointer("top"), emit.Pointer("first"), emit.Argument("dim")
	zero, last, d := emit.Zero(), GP64(), GP64()
	LEAQ(Mem{Base: dim, Disp: -8}, last)
	eight := func(d reg.Register) {
		v := YMM()
		VMOVUPS(x.Idx(d, 4), v)
		VSUBPS(origin.Idx(d, 4), v, v)
		VMULPS(scale.Idx(d, 4), v, v)
		VMAXPS(zero, v, v) // NaN becomes zero
		VMINPS(top.Idx(d, 4), v, v)
		VCVTPS2DQ(v, v)
		VPADDD(first.Idx(d, 4), v, v)
		VMOVDQU(v, rows.Idx(d, 4))
	}
	countDown("sample", emit.Argument("n"), func() {
		XORQ(d, d)
		Label("values")
		eight(d)
		ADDQ(Imm(8), d)
		CMPQ(d, last)
		JL(LabelRef("values"))
		eight(last) // may overlap the step before
		LEAQ(x.Idx(dim, 4), x.Base)
		LEAQ(rows.Idx(dim, 4), rows.Base)
	})
}

// eachRow calls step for each of count rows of the table, with 0 and 1 in turn. It finds
// four rows before it touches any, so that their addresses never wait for a store.
func eachRow(table, rows Mem, rowBytes, count reg.Register, step func(row Mem, turn int)) {
	d := GP64()
	XORQ(d, d)
	for _, size := range []int{4, 1} {
		loop, end, next := fmt.Sprint("by", size), fmt.Sprint("after", size), GP64()
		Label(loop)
		LEAQ(Mem{Base: d, Disp: size}, next)
		CMPQ(next, count)
		JG(LabelRef(end))
		found := make([]Mem, size)
		for i := range found {
			found[i].Base = GP64()
			MOVLQSX(rows.Idx(d, 4).Offset(4*i), found[i].Base)
			IMULQ(rowBytes, found[i].Base)
			ADDQ(table.Base, found[i].Base)
		}
		for i, row := range found {
			step(row, i%2)
		}
		ADDQ(Imm(uint64(size)), d)
		JMP(LabelRef(loop))
		Label(end)
	}
}

func sumRows(vectors int) {
	emit.Kernel(fmt.Sprintf("sumRows%dAsm", 8*vectors), "func(sums, table *float32, rows *int32, rowBytes, count, stride, n int)")
	sums, table, rows := emit.Pointer("sums"), emit.Pointer("table"), emit.Pointer("rows")
	rowBytes, count, stride := emit.Argument("rowBytes"), emit.Argument("count"), emit.Argument("stride")
	countDown("sample", emit.Argument("n"), func() {
		total := [2][]reg.VecVirtual{emit.Zeros(vectors), emit.Zeros(vectors)}
		eachRow(table, rows, rowBytes, count, func(row Mem, turn int) {
			for v, sum := range total[turn] {
				VADDPS(row.Offset(32*v), sum, sum)
			}
		})
		for v, sum := range total[0] {
			VADDPS(total[1][v], sum, sum)
			VADDPS(sums.Offset(32*v), sum, sum)
			VMOVUPS(sum, sums.Offset(32*v))
		}
		ADDQ(rowBytes, sums.Base)
		LEAQ(rows.Idx(stride, 4), rows.Base)
	})
}

func addToRows(vectors int) {
	emit.Kernel(fmt.Sprintf("addToRows%dAsm", 8*vectors), "func(terms, table *float32, rows *int32, rowBytes, count, stride, n int)")
	terms, table, rows := emit.Pointer("terms"), emit.Pointer("table"), emit.Pointer("rows")
	rowBytes, count, stride := emit.Argument("rowBytes"), emit.Argument("count"), emit.Argument("stride")
	countDown("sample", emit.Argument("n"), func() {
		term, every := make([]reg.VecVirtual, vectors), emit.Zero()
		for v := range term {
			term[v] = YMM()
			VMOVUPS(terms.Offset(32*v), term[v])
			VORPS(term[v], every, every)
		}
		VPTEST(every, every)
		JZ(LabelRef("after1")) // nothing to add
		eachRow(table, rows, rowBytes, count, func(row Mem, _ int) {
			for v := range term {
				sum := YMM()
				VADDPS(row.Offset(32*v), term[v], sum)
				VMOVUPS(sum, row.Offset(32*v))
			}
		})
		ADDQ(rowBytes, terms.Base)
		LEAQ(rows.Idx(stride, 4), rows.Base)
	})
}

// across leaves in every lane of v the result of op over all of them.
func across(op func(...Op), v reg.VecVirtual) {
	other := YMM()
	VPERM2F128(Imm(1), v, v, other)
	op(other, v, v)
	for _, order := range []uint64{0x4e, 0xb1} {
		VPERMILPS(Imm(order), v, other)
		op(other, v, v)
	}
}

func softmax() {
	emit.Kernel("softmaxAsm", "func(x, peaks, sums *float32, width, n int, cutoff float32)")
	x, peaks, sums, width := emit.Pointer("x"), emit.Pointer("peaks"), emit.Pointer("sums"), emit.Argument("width")
	cutoff, log2e := emit.Broadcast("cutoff"), emit.Filled(math.Float32bits(math.Log2E))
	var series []reg.VecVirtual
	for _, term := range spec.PowerOfTwo() {
		series = append(series, emit.Filled(math.Float32bits(term)))
	}
	eachVector := func(label string, body func(at Mem)) {
		k := GP64()
		XORQ(k, k)
		Label(label)
		body(x.Idx(k, 4))
		ADDQ(Imm(8), k)
		CMPQ(k, width)
		JL(LabelRef(label))
	}
	countDown("sample", emit.Argument("n"), func() {
		peak, sum := YMM(), YMM()
		VMOVUPS(x, peak)
		eachVector("peak", func(at Mem) { VMAXPS(at, peak, peak) })
		across(VMAXPS, peak)
		VMOVSS(peak.AsX(), peaks)
		VXORPS(sum, sum, sum)
		eachVector("exp", func(at Mem) {
			f, kept, whole, power := YMM(), YMM(), YMM(), YMM()
			VMOVUPS(at, f)
			VSUBPS(peak, f, f)
			VCMPPS(Imm(0x1d), cutoff, f, kept)
			VMAXPS(cutoff, f, f)
			VMULPS(log2e, f, f)
			VROUNDPS(Imm(0), f, whole)
			VSUBPS(whole, f, f)
			VMOVAPS(series[len(series)-1], power)
			for i := len(series) - 2; i >= 0; i-- {
				VFMADD213PS(series[i], f, power)
			}
			VCVTPS2DQ(whole, whole)
			VPSLLD(Imm(23), whole, whole)
			VPADDD(whole, power, power)
			VANDPS(kept, power, power)
			VMOVUPS(power, at)
			VADDPS(power, sum, sum)
		})
		across(VADDPS, sum)
		VMOVSS(sum.AsX(), sums)
		VDIVPS(sum, series[0], sum)
		eachVector("share", func(at Mem) {
			share := YMM()
			VMULPS(at, sum, share)
			VMOVUPS(share, at)
		})
		LEAQ(x.Idx(width, 4), x.Base)
		ADDQ(Imm(4), peaks.Base)
		ADDQ(Imm(4), sums.Base)
	})
}

func gatherQuads(count int) {
	emit.Kernel(fmt.Sprintf("gatherQuads%dAsm", count), "func(dst, table *float32, rows, picks *int32, n int)")
	dst, table, rows, picks, n := emit.Pointer("dst"), emit.Pointer("table"), emit.Pointer("rows"), emit.Pointer("picks"), emit.Argument("n")
	sums, weight, first := make([]reg.VecVirtual, count), XMM(), GP64()
	for i := range sums {
		sums[i] = XMM()
		VMOVUPS(dst.Offset(16*i), sums[i])
	}
	Label("pick")
	MOVLQSX(picks, first)
	VBROADCASTSS(picks.Offset(4), weight)
	for i, sum := range sums {
		row := GP64()
		MOVLQSX(rows.Idx(first, 4).Offset(4*i), row)
		ADDQ(row, row)
		VFMADD231PS(table.Idx(row, 8), weight, sum)
	}
	ADDQ(Imm(8), picks.Base)
	DECQ(n)
	JNZ(LabelRef("pick"))
	for i, sum := range sums {
		VMOVUPS(sum, dst.Offset(16*i))
	}
	RET()
}
