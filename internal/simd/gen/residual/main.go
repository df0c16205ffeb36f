// Command residual generates the kernels that apply sparse integer filters and
// sum up their responses by cell. Each works on whole vectors; the
// callers deal with what is left.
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
	extend()
	leastMagnitude()
	stencil()
	cellLevels()
	Generate()
}

func extend() {
	emit.Kernel("extendAsm", "func(dst []int16, src []uint8)")
	dst, src := emit.Base("dst"), emit.Base("src")
	emit.Each(emit.Length("dst"), 16, func(i Register) {
		v := YMM()
		VPMOVZXBW(emit.At(src, i, 1), v)
		VMOVDQU(v, emit.At(dst, i, 2))
	})
}

func leastMagnitude() {
	emit.Kernel("leastMagnitudeAsm", "func(dst, a, b []int16)")
	dst, a, b := emit.Base("dst"), emit.Base("a"), emit.Base("b")
	emit.Each(emit.Length("dst"), 16, func(i Register) {
		u, v := YMM(), YMM()
		VPABSW(emit.At(a, i, 2), u)
		VPABSW(emit.At(b, i, 2), v)
		VPMINSW(u, v, v)
		VMOVDQU(v, emit.At(dst, i, 2))
	})
}

// respond returns a filter's response in eight vectors. places says where they
// lie, given the address of a tap's sample for the first.
func respond(src, i Register, places func(first Register) [8]Mem) (sums [8]VecVirtual) {
	for v := range sums {
		sums[v] = emit.Zero()
	}
	tap, left, first, weight := emit.Argument("taps"), emit.Argument("count"), GP64(), YMM()
	Label("tap")
	MOVLQSX(Mem{Base: tap}, first)
	ADDQ(i, first)
	LEAQ(emit.At(src, first, 2), first)
	VPBROADCASTW(Mem{Base: tap, Disp: spec.TapWeight}, weight)
	for v, place := range places(first) {
		product := YMM()
		VPMULLW(place, weight, product)
		VPADDW(product, sums[v], sums[v])
	}
	ADDQ(Imm(spec.TapSize), tap)
	DECQ(left)
	JNZ(LabelRef("tap"))
	return sums
}

func stencil() {
	emit.Kernel("stencilAsm", "func(dst, src []int16, taps *int32, count, shift int)")
	dst, src, shift := emit.Base("dst"), emit.Base("src"), XMM()
	VMOVQ(emit.Argument("shift"), shift)
	emit.Each(emit.Length("dst"), 128, func(i Register) {
		sums := respond(src, i, func(first Register) (places [8]Mem) {
			for v := range places {
				places[v] = Mem{Base: first, Disp: 32 * v}
			}
			return places
		})
		for v, sum := range sums {
			VPSRAW(shift, sum, sum)
			VMOVDQU(sum, emit.At(dst, i, 2).Offset(32*v))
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

	emit.Kernel("cellLevelsAsm", "func(dst *uint8, step int, src *int16, stride, width int, taps *int32, count, tight, loose int)")
	dst, step, src, stride, stride3 := emit.Argument("dst"), emit.Argument("step"), emit.Argument("src"), emit.Argument("stride"), GP64()
	ADDQ(stride, stride)
	LEAQ(emit.At(stride, stride, 2), stride3)
	var caps [2]VecVirtual
	for c, name := range []string{"loose", "tight"} {
		caps[c] = YMM()
		VMOVQ(emit.Argument(name), caps[c].AsX())
		VPBROADCASTW(caps[c].AsX(), caps[c])
	}
	// Each half of a vector is a row of one cell.
	emit.Each(emit.Argument("width"), 16, func(i Register) {
		rows := respond(src, i, func(first Register) (places [8]Mem) {
			fifth := GP64()
			LEAQ(emit.At(first, stride, 4), fifth)
			for half, row := range []Register{first, fifth} {
				copy(places[4*half:], []Mem{{Base: row}, emit.At(row, stride, 1), emit.At(row, stride, 2), emit.At(row, stride3, 1)})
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
		VMOVD(second, emit.At(dst, step, 1))
		LEAQ(emit.At(dst, step, 2), dst)
	})
}
