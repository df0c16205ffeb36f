package neon

import (
	. "github.com/pentimento/pentimento/internal/simd/gen/a64"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

var residual = map[string]func(){"extend": extend, "leastMagnitude": leastMagnitude, "stencil": stencil, "cellLevels": cellLevels}

func extend() {
	dst, src := Base("dst"), Base("src")
	While(Length("dst"), 16, func() {
		bytes, low, high := Part(16, src.At(0)), NewV(), NewV()
		UXTL(B8, low, bytes)
		UXTL(B16, high, bytes)
		Store(dst, 0, low, high)
		Advance(16, src)
		Advance(32, dst)
	})
}

func leastMagnitude() {
	stream(Length("dst"), 2, []int{16}, bases("dst"), bases("a", "b"), func(v []V) {
		ABS(H8, v[0], v[0])
		ABS(H8, v[1], v[1])
		SMIN(H8, v[0], v[0], v[1])
	})
}

// respond returns a filter's response in eight pairs of vectors that lie apart bytes from each other.
func respond(src, apart R) []V {
	sums := Zeros(16)
	Scope(func() {
		tap := Argument("taps")
		Repeat(Argument("count"), 1, func() {
			at, weight, samples := Made("MOVW", tap.At(0)), Replicated(H8, tap, spec.TapWeight), NewVs(4)
			Op("ADD", at, src, at.Times(2))
			for i := 0; i < len(sums); i += 2 {
				for h, v := range Load(at, 0, samples[i%4:][:2]...) {
					MLA(H8, sums[i+h], v, weight)
				}
				Advance(apart, at)
			}
			Advance(spec.TapSize, tap)
		})
	})
	return sums
}

func stencil() {
	dst, src, apart, shift := Base("dst"), Base("src"), Copy(32), Splat(H8, Made("NEG", Argument("shift")))
	While(Length("dst"), 128, func() {
		sums := respond(src, apart)
		for _, sum := range sums {
			SSHL(H8, sum, sum, shift)
		}
		Store(dst, 0, sums...)
		Advance(256, dst, src)
	})
}

func cellLevels() {
	dst, step, src, stride := Argument("dst"), Argument("step"), Argument("src"), Scaled("stride", 2)
	caps, floor, bias := []V{Splat(H8, Argument("loose")), Splat(H8, Argument("tight"))}, Splat(S4, 4), Splat(S4, 129<<4)
	middle := Constant(H8, func(i int) int { return -((i + 2) / 4 % 2) })
	columns := func(rows []V) V {
		total := NewV()
		SQADD(H8, total, rows[0], rows[1])
		for _, row := range rows[2:] {
			SQADD(H8, total, total, row)
		}
		return total
	}
	cell := func(rows []V) {
		for _, row := range rows {
			ABS(H8, row, row)
		}
		sums := []V{columns(rows), columns(rows[2:6])}
		AND(sums[1], sums[1], middle)
		for _, limit := range caps {
			for _, row := range rows {
				SMIN(H8, row, row, limit)
			}
			sums = append(sums, columns(rows))
		}
		for _, sum := range sums {
			UADDLP(H8, sum, sum)
		}
		levels := sums[0]
		ADDP(S4, levels, levels, sums[1])
		ADDP(S4, sums[2], sums[2], sums[3])
		ADDP(S4, levels, levels, sums[2])
		ADD(S4, levels, levels, floor)
		SCVTF(levels, levels)
		USHR(S4, levels, levels, 19)
		SUB(S4, levels, levels, bias)
		UQXTN(H4, levels, levels)
		UQXTN(B8, levels, levels)
		Op("FMOVS", dst.At(0), levels)
		Advance(step, dst)
	}
	While(Argument("width"), 16, func() {
		var cells [2][]V
		for i, v := range respond(src, stride) {
			cells[i%2] = append(cells[i%2], v)
		}
		for _, rows := range cells {
			Scope(func() { cell(rows) })
		}
		Advance(32, src)
	})
}
