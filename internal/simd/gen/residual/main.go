// Command residual generates the kernels that apply sparse integer filters and
// sum up their responses by cell, and the gate of a rectifier. Each works on
// whole vectors; the callers deal with what is left.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The layout of simd.Tap, which reaches the kernels as a pointer to its first field.
const tapSize, tapWeight = 8, 4

func main() {
	ConstraintExpr("!purego")
	extend()
	leastMagnitude()
	gate()
	stencil()
	cellLevels()
	Generate()
}

func kernel(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func base(name string) Register  { return Load(Param(name).Base(), GP64()) }
func value(name string) Register { return Load(Param(name), GP64()) }

func at(slice, i Register, size uint8) Mem { return Mem{Base: slice, Index: i, Scale: size} }

// each runs body for i = 0, step, ... below n, and returns.
func each(n Register, step uint32, body func(i Register)) {
	i := GP64()
	XORQ(i, i)
	Label("next")
	CMPQ(i, n)
	JGE(LabelRef("done"))
	body(i)
	ADDQ(U32(step), i)
	JMP(LabelRef("next"))
	Label("done")
	VZEROUPPER()
	RET()
}

func length() Register { return Load(Param("dst").Len(), GP64()) }

func extend() {
	kernel("extendAVX2", "func(dst []int16, src []uint8)")
	dst, src := base("dst"), base("src")
	each(length(), 16, func(i Register) {
		v := YMM()
		VPMOVZXBW(at(src, i, 1), v)
		VMOVDQU(v, at(dst, i, 2))
	})
}

func leastMagnitude() {
	kernel("leastMagnitudeAVX2", "func(dst, a, b []int16)")
	dst, a, b := base("dst"), base("a"), base("b")
	each(length(), 16, func(i Register) {
		u, v := YMM(), YMM()
		VPABSW(at(a, i, 2), u)
		VPABSW(at(b, i, 2), v)
		VPMINSW(u, v, v)
		VMOVDQU(v, at(dst, i, 2))
	})
}

func gate() {
	kernel("gateAVX2", "func(dst, by []float32)")
	dst, by, zero := base("dst"), base("by"), YMM()
	VXORPS(zero, zero, zero)
	each(length(), 8, func(i Register) {
		const lessThan = 1
		open := YMM()
		VCMPPS(Imm(lessThan), at(by, i, 4), zero, open)
		VANDPS(at(dst, i, 4), open, open)
		VMOVUPS(open, at(dst, i, 4))
	})
}

// respond returns a filter's response in eight vectors. places says where they
// lie, given the address of a tap's sample for the first.
func respond(src, i Register, places func(first Register) [8]Mem) (sums [8]VecVirtual) {
	for v := range sums {
		sums[v] = YMM()
		VPXOR(sums[v], sums[v], sums[v])
	}
	tap, left, first, weight := value("taps"), value("count"), GP64(), YMM()
	Label("tap")
	MOVLQSX(Mem{Base: tap}, first)
	ADDQ(i, first)
	LEAQ(at(src, first, 2), first)
	VPBROADCASTW(Mem{Base: tap, Disp: tapWeight}, weight)
	for v, place := range places(first) {
		product := YMM()
		VPMULLW(place, weight, product)
		VPADDW(product, sums[v], sums[v])
	}
	ADDQ(Imm(tapSize), tap)
	DECQ(left)
	JNZ(LabelRef("tap"))
	return sums
}

func stencil() {
	kernel("stencilAVX2", "func(dst, src []int16, taps *int32, count, shift int)")
	dst, src, shift := base("dst"), base("src"), XMM()
	VMOVQ(value("shift"), shift)
	each(length(), 128, func(i Register) {
		sums := respond(src, i, func(first Register) (places [8]Mem) {
			for v := range places {
				places[v] = Mem{Base: first, Disp: 32 * v}
			}
			return places
		})
		for v, sum := range sums {
			VPSRAW(shift, sum, sum)
			VMOVDQU(sum, at(dst, i, 2).Offset(32*v))
		}
	})
}

// repeated declares a vector that holds the given 16-bit values over and over.
func repeated(name string, values ...uint16) Mem {
	data := GLOBL(name, RODATA|NOPTR)
	for i := range 16 {
		DATA(2*i, U16(values[i%len(values)]))
	}
	return data
}

func cellLevels() {
	ones, middle := repeated("cellOnes", 1), repeated("cellMiddle", 0, 0, 1, 1, 1, 1, 0, 0)
	floor, bias := repeated("cellFloor", 4, 0), repeated("cellBias", 129<<4, 0)

	kernel("cellLevelsAVX2", "func(dst *uint8, step int, src *int16, stride, width int, taps *int32, count, tight, loose int)")
	dst, step, src, stride, stride3 := value("dst"), value("step"), value("src"), value("stride"), GP64()
	ADDQ(stride, stride)
	LEAQ(at(stride, stride, 2), stride3)
	var caps [2]VecVirtual
	for c, name := range []string{"loose", "tight"} {
		caps[c] = YMM()
		VMOVQ(value(name), caps[c].AsX())
		VPBROADCASTW(caps[c].AsX(), caps[c])
	}
	// Each half of a vector is a row of one cell.
	each(value("width"), 16, func(i Register) {
		rows := respond(src, i, func(first Register) (places [8]Mem) {
			fifth := GP64()
			LEAQ(at(first, stride, 4), fifth)
			for half, row := range []Register{first, fifth} {
				copy(places[4*half:], []Mem{{Base: row}, at(row, stride, 1), at(row, stride, 2), at(row, stride3, 1)})
			}
			return places
		})
		sum := func(rows []VecVirtual, columns Mem) VecVirtual {
			total := YMM()
			VPADDSW(rows[0], rows[1], total)
			for _, row := range rows[2:] {
				VPADDSW(row, total, total)
			}
			VPMADDWD(columns, total, total)
			return total
		}
		for _, row := range rows {
			VPABSW(row, row)
		}
		levels := sum(rows[:], ones)
		VPHADDD(sum(rows[2:6], middle), levels, levels)
		var capped [2]VecVirtual
		for c, limit := range caps {
			for _, row := range rows {
				VPMINSW(limit, row, row)
			}
			capped[c] = sum(rows[:], ones)
		}
		VPHADDD(capped[1], capped[0], capped[0])
		VPHADDD(capped[0], levels, levels)

		VPADDD(floor, levels, levels)
		VCVTDQ2PS(levels, levels)
		VPSRLD(Imm(19), levels, levels)
		VPSUBD(bias, levels, levels)
		VPACKUSDW(levels, levels, levels)
		VPACKUSWB(levels, levels, levels)
		second := XMM()
		VEXTRACTI128(Imm(1), levels, second)
		VMOVD(levels.AsX(), Mem{Base: dst})
		VMOVD(second, at(dst, step, 1))
		LEAQ(at(dst, step, 2), dst)
	})
}
