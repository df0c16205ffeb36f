package neon

import (
	. "github.com/pentimento/pentimento/internal/simd/gen/a64"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

var match = map[string]func(){
	"nearest":          nearestSketches,
	"sweep":            sweep,
	"dominoes":         dominoes,
	"meansAndGrain":    meansAndGrain,
	"blockDistances8":  func() { blockDistances(8) },
	"blockDistances16": func() { blockDistances(16) },
	"blockDistances32": func() { blockDistances(32) },
	"blockDistances64": func() { blockDistances(64) },
}

func nearestSketches() {
	sketches, places, span := Argument("sketches"), Argument("places"), Argument("spans")
	at, gaps, query := Broadcast("at"), Broadcast("gaps"), Part(16, Argument("query").At(0))
	all, eight, lanes := Splat(S4, -1), Splat(S4, 8), counting()
	least := []V{Copied(all), Copied(all)}
	Repeat(Copy(4), 1, func() {
		from := Copy(span.At(0))
		left, index := Made("SUB", Copy(span.At(8)), from), []V{Splat(S4, from), Splat(S4, from)}
		sketch, place := Made("ADD", sketches, from.Times(16)), Made("ADD", places, from.Times(4))
		for h, v := range index {
			ADD(S4, v, v, lanes[h])
		}
		While(left, 8, func() {
			for h, near := range Loaded(place, 0, 2) {
				four := Loaded(sketch, 64*h, 4)
				for _, v := range four {
					addDifferences(v, v, query, true)
				}
				key := sumsOfFours(four)
				UADDLP(H8, key, key)
				SHL(S4, key, key, spec.EntryBits)
				SUB(H8, near, near, at)
				ABS(H8, near, near)
				CMGT(H8, near, gaps, near)
				CMEQ(S4, near, near, all)
				ORR(near, near, index[h])
				ORR(key, key, near)
				UMIN(S4, least[h], least[h], key)
				ADD(S4, index[h], index[h], eight)
			}
			Advance(128, sketch)
			Advance(32, place)
		})
		Advance(16, span)
	})
	Store(Argument("best"), 0, least...)
}

// sweep takes sixteen offsets at a time. In the order of laneShifts, the even
// vectors of dominoes make the first eight costs and the odd ones the rest.
func sweep() {
	const side, highest, labelBits = 32, 1023, 6
	own, upper, stride := Argument("own"), Argument("around"), Scaled("stride", 8)
	small, pairs, large, labels := Argument("small"), Argument("pairs"), Argument("large"), Argument("labels")
	lower, top, bottom := Made("ADD", upper, stride.Times(2)), Replicated(D2, own, 0), Replicated(D2, Made("ADD", own, stride.Times(2)), 0)
	ceiling, least := Splat(H8, highest), [2][]V{{Splat(H8, -1), Splat(H8, -1)}, {Splat(H8, -1), Splat(H8, -1)}}
	sixteen := func(run int) {
		sums := Loaded(upper, 128*run, 8)
		Scope(func() {
			for k, v := range Loaded(lower, 128*run, 8) {
				addDifferences(sums[k], sums[k], top, true)
				addDifferences(sums[k], v, bottom, false)
			}
		})
		block, pair, four, label := make([]V, 2), Loaded(small, 32*run, 2), Loaded(pairs, 32*run, 2), Loaded(labels, 32*run, 2)
		for h := range block {
			block[h] = sumsOfFours([]V{sums[h], sums[2+h], sums[4+h], sums[6+h]})
			ADD(H8, pair[h], pair[h], block[h])
			URHADD(H8, four[h], four[h], pair[h])
		}
		Store(small, 32*run, block...)
		Store(pairs, 32*run, pair...)
		Store(large, 32*run, four...)
		for size, costs := range [][]V{block, four} {
			for h, cost := range costs {
				UMIN(H8, cost, cost, ceiling)
				SHL(H8, cost, cost, labelBits)
				ORR(cost, cost, label[h])
				UMIN(H8, least[size][h], least[size][h], cost)
			}
		}
	}
	Repeat(Copy(side), 1, func() {
		Scope(func() { sixteen(0) })
		Scope(func() { sixteen(1) })
		Advance(stride, upper, lower)
		Advance(2*side, small, pairs, large, labels)
	})

	// For each size: the least key and its lane in either half, and the sum of the lanes' costs.
	out, lanes, low, high := Argument("out"), Constant(H8, func(i int) int { return i }), NewV(), NewV()
	for size, halves := range least {
		for h, keys := range halves {
			ZIP1(H8, low, lanes, keys)
			ZIP2(H8, high, lanes, keys)
			UMIN(S4, low, low, high)
			UMINV(S4, low, low)
			Op("MOVW", out.At(12*size+4*h), Made("RORW", Made("VMOV", low.Lane(S4, 0)), 16))
			USHR(H8, keys, keys, labelBits)
		}
		ADD(H8, low, halves[0], halves[1])
		ADDV(H8, low, low)
		Op("FMOVS", out.At(12*size+8), low)
	}
}

// blockDistances keeps a small block in registers for all the shifts. Four sums of
// sixteen bits hold the largest block's differences twice over.
func blockDistances(side int) {
	dst, block, stride, shifts := Base("dst"), Argument("block"), Argument("stride"), Base("shifts")
	rows := func(from R, count int) (vs []V) {
		for range count {
			vs = append(vs, loadedBytes(from, side)...)
			Advance(stride, from)
		}
		return vs
	}
	var own []V
	if side < 32 {
		own = rows(Copy(block), side)
	}
	Repeat(Length("dst"), 1, func() {
		other := Made("ADD", block, Copy(shifts.At(0)))
		var sums []V
		switch side {
		case 8:
			sums = NewVs(2)
			for y, row := range rows(other, side) {
				if y < len(sums) {
					UABDL(B8, sums[y], row, own[y])
				} else {
					UABAL(B8, sums[y%2], row, own[y])
				}
			}
		case 16:
			sums = NewVs(2)
			for y := range side {
				Scope(func() { addDifferences(sums[y%2], rows(other, 1)[0], own[y], y < len(sums)) })
			}
		default:
			sums = Zeros(4)
			row := Copy(block)
			Repeat(Copy(side), 128/side, func() {
				mine := rows(row, 128/side)
				for k, v := range rows(other, 128/side) {
					addDifferences(sums[k%4], v, mine[k], false)
				}
			})
		}
		ADD(H8, sums[0], sums[0], sums[1])
		UADDLP(H8, sums[0], sums[0])
		for _, sum := range sums[2:] {
			UADALP(H8, sums[0], sum)
		}
		ADDV(S4, sums[0], sums[0])
		Op("FMOVS", dst.At(0), sums[0])
		Advance(4, dst)
		Advance(8, shifts)
	})
}

// dominoes makes four at a time, from eight pixels of each row.
func dominoes() {
	dst, upper, lower := Argument("dst"), Argument("upper"), Argument("lower")
	picks := func(first int) V { return Constant(B16, func(i int) int { return first + i/8 + i%4 + i%8/4*8 }) }
	left, right := picks(0), picks(2)
	While(Argument("n"), 4, func() {
		a, b := Part(8, upper.At(0)), Part(8, lower.At(0))
		ZIP1(D2, b, a, b)
		TBL(a, b, left)
		TBL(b, b, right)
		Store(dst, 0, a, b)
		Advance(4, upper, lower)
		Advance(32, dst)
	})
}

func meansAndGrain() {
	means, grain, above, row, below := Argument("means"), Argument("grain"), Argument("above"), Argument("row"), Argument("below")
	nine, two, third, middle := Splat(B16, 9), Splat(H8, 2), Splat(H8, 1<<15/3+1), Splat(H8, 128)
	While(Argument("n"), 16, func() {
		var p [9]V
		for i := range p {
			p[i] = Part(16, []R{above, row, below}[i/3].At(i%3-1))
		}
		mean, rest, excess, four, part := NewV(), NewV(), NewV(), NewV(), NewV()
		for _, half := range []Shape{B8, B16} {
			UADDL(half, four, p[4], p[5])
			UADDL(half, part, p[7], p[8])
			ADD(H8, four, four, part)
			UMULL(half, excess, p[4], nine)
			SUB(H8, excess, excess, four)
			UXTL(half, part, p[6])
			SUB(H8, excess, excess, part)
			for i := 0; i < 4; i += 2 {
				UADDL(half, part, p[i], p[i+1])
				SUB(H8, excess, excess, part)
			}
			SQRDMULH(H8, excess, excess, third)
			ADD(H8, excess, excess, middle)
			SQXTUN(half, rest, excess)
			ADD(H8, four, four, two)
			USHR(H8, four, four, 2)
			UQXTN(half, mean, four)
		}
		Store(means, 0, mean)
		Store(grain, 0, rest)
		Advance(16, means, grain, above, row, below)
	})
}
