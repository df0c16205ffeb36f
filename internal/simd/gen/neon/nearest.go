package neon

import (
	. "github.com/pentimento/pentimento/internal/simd/gen/a64"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

var nearest = map[string]func(){"nearestRow": nearestRow, "neighbours": neighbours}

// addDifferences adds the absolute differences of the bytes of a and b, in pairs, to the
// eight lanes of sum, or sets it to them. It overwrites a.
func addDifferences(sum, a, b V, first bool) {
	if UABD(B16, a, a, b); first {
		UADDLP(B16, sum, a)
	} else {
		UADALP(B16, sum, a)
	}
}

// sumsOfFours returns the sums of each half of four vectors of H8, in the first of them.
func sumsOfFours(v []V) V {
	ADDP(H8, v[0], v[0], v[1])
	ADDP(H8, v[2], v[2], v[3])
	ADDP(H8, v[0], v[0], v[2])
	return v[0]
}

// addDistances adds spec.BlockRows times the distances of eight rows of a block from a query to
// two vectors. The query's words are stride bytes apart, and its register is used up.
func addDistances(ranks []V, words, query, width R, stride int, rows V) {
	sums, at := Zeros(4), Copy(words)
	Repeat(Copy(width), 32, func() {
		for range 4 {
			Scope(func() {
				word := Replicated(D2, query, 0)
				for i, two := range Loaded(at, 0, 4) {
					addDifferences(sums[i], two, word, false)
				}
				Advance(stride, query)
				Advance(spec.WordStride, at)
			})
		}
	})
	distances := sumsOfFours(sums)
	UMLAL(H4, ranks[0], distances, rows)
	UMLAL(H8, ranks[1], distances, rows)
}

// counting returns eight lanes that count from zero.
func counting() []V {
	return []V{Constant(S4, func(i int) int { return i }), Constant(S4, func(i int) int { return 4 + i })}
}

const noRank = 1<<31 - 1

func nearestRow() {
	dst, table, picks := Base("dst"), Base("table"), Base("picks")
	words, rows, width := Argument("words"), Argument("rows"), Argument("width")
	scale, eight, first, none := Splat(H8, spec.BlockRows), Splat(S4, 8), counting(), Splat(S4, noRank)
	While(Length("dst"), 1, func() {
		query, group := Made("MOVW", picks.At(0)), Copy(words)
		Op("MUL", query, query, width)
		Advance(table, query)
		best, row := Copied(none), []V{Copied(first[0]), Copied(first[1])}
		Repeat(Copy(rows), 8, func() {
			ranks := []V{Copied(row[0]), Copied(row[1])}
			addDistances(ranks, group, Copy(query), width, 8, scale)
			for h, v := range ranks {
				UMIN(S4, best, best, v)
				ADD(S4, row[h], row[h], eight)
			}
			Advance(64, group)
		})
		UMINV(S4, best, best)
		Op("MOVB", dst.At(0), Made("AND", Made("VMOV", best.Lane(S4, 0)), spec.BlockRows-1))
		Advance(1, dst)
		Advance(4, picks)
	})
}

// neighbours keeps eight rows in the lanes, and sorts every row into their lists in turn.
func neighbours() {
	ranks, words, discs := Argument("ranks"), Argument("words"), Argument("discs")
	rows, width, scale := Argument("rows"), Argument("width"), Splat(H8, spec.BlockRows)
	group, ownDiscs := Copy(words), Copy(discs)
	While(Made("ADD", rows, 7), 8, func() {
		var best [spec.Kept][]V
		for k := range best {
			best[k] = []V{Splat(S4, noRank), Splat(S4, noRank)}
		}
		var own [3][]V
		for part := range own {
			own[part] = Loaded(ownDiscs, 4*spec.BlockRows*part, 2)
		}
		row, query, disc := Copy(0), Copy(words), Copy(discs)
		Repeat(Copy(rows), 1, func() {
			next := []V{Splat(S4, row), Splat(S4, row)}
			Scope(func() { addDistances(next, group, Copy(query), width, spec.WordStride, scale) })
			x, y, radius := Replicated(S4, disc, 0), Replicated(S4, disc, 4*spec.BlockRows), Replicated(S4, disc, 8*spec.BlockRows)
			for h, rank := range next {
				dx, dy, reach := NewV(), NewV(), NewV()
				FSUB(dx, x, own[0][h])
				FSUB(dy, y, own[1][h])
				FADD(reach, radius, own[2][h])
				FMUL(dx, dx, dx)
				FMLA(dx, dy, dy)
				FMUL(reach, reach, reach)
				// An overlap sets every bit, which no list takes.
				FCMGT(reach, reach, dx)
				ORR(rank, rank, reach)
				for k := spec.Kept - 1; k >= 0; k-- {
					if UMIN(S4, best[k][h], best[k][h], rank); k > 0 {
						UMAX(S4, best[k][h], best[k][h], best[k-1][h])
					}
				}
			}
			Advance(1, row)
			Advance(8, query)
			Advance(4, disc)
		})
		for k, v := range best {
			Store(ranks, 4*spec.BlockRows*k, v...)
		}
		Advance(64, group)
		Advance(32, ownDiscs, ranks)
	})
}
