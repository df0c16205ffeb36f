package neon

import (
	"math"
	"slices"

	. "github.com/pentimento/pentimento/internal/simd/gen/a64"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

var table = map[string]func(){
	"quantise":     quantise,
	"sumRows8":     func() { sumRows(2) },
	"sumRows16":    func() { sumRows(4) },
	"sumRows32":    func() { sumRows(8) },
	"addToRows8":   func() { addToRows(2) },
	"addToRows16":  func() { addToRows(4) },
	"addToRows32":  func() { addToRows(8) },
	"softmax":      softmax,
	"gatherQuads1": func() { gatherQuads(1) },
	"gatherQuads8": func() { gatherQuads(8) },
}

// inLanes runs body for each offset 0, step, ... below last, and then for last, which may overlap.
func inLanes(last R, step int, body func(at R)) {
	at, next := Copy(0), NewLabel("next").Here()
	Op("CMP", at, last)
	Op("CSEL", at, last, at, "LT")
	Scope(func() { body(at) })
	Op("CMP", at, last)
	Advance(step, at)
	Op("BLT", next)
}

func quantise() {
	rows, x, origin, scale, top, first := Argument("rows"), Argument("x"), Argument("origin"), Argument("scale"), Argument("top"), Argument("first")
	dim, zero := Scaled("dim", 4), Zeros(1)[0]
	Repeat(Argument("n"), 1, func() {
		inLanes(Made("SUB", dim, 16), 16, func(at R) {
			load := func(from R) V { return Part(16, Made("ADD", from, at).At(0)) }
			v := load(x)
			FSUB(v, v, load(origin))
			FMUL(v, v, load(scale))
			FMAXNM(v, v, zero) // NaN becomes zero
			FMIN(v, v, load(top))
			FCVTNS(v, v)
			ADD(S4, v, v, load(first))
			Store(Made("ADD", rows, at), 0, v)
		})
		Advance(dim, rows, x)
	})
}

// eachGroup calls group for each of the vectors, and gives it a way to visit the rows of
// the table that belong to that one. Their turn is 0 and 1 by turns.
func eachGroup(vectors string, group func(vector R, eachRow func(step func(row R, turn int)))) {
	vector, table, rows := Argument(vectors), Argument("table"), Argument("rows")
	rowBytes, count, stride := Argument("rowBytes"), Argument("count"), Scaled("stride", 4)
	Repeat(Argument("n"), 1, func() {
		group(vector, func(step func(row R, turn int)) {
			next, left := Copy(rows), Copy(count)
			for _, size := range []int{4, 1} {
				While(left, size, func() {
					for i := range size {
						Scope(func() { step(Made("ADD", table, Made("MUL", Made("MOVW", next.At(4*i)), rowBytes)), i%2) })
					}
					Advance(4*size, next)
				})
			}
		})
		Advance(rowBytes, vector)
		Advance(stride, rows)
	})
}

func addAll(sums, terms []V) []V {
	for i, sum := range sums {
		FADD(sum, sum, terms[i])
	}
	return sums
}

func sumRows(vectors int) {
	eachGroup("sums", func(sums R, eachRow func(func(R, int))) {
		total := [2][]V{Zeros(vectors), Zeros(vectors)}
		eachRow(func(row R, turn int) { addAll(total[turn], Loaded(row, 0, vectors)) })
		Store(sums, 0, addAll(addAll(total[0], total[1]), Loaded(sums, 0, vectors))...)
	})
}

func addToRows(vectors int) {
	eachGroup("terms", func(terms R, eachRow func(func(R, int))) {
		term, every := Loaded(terms, 0, vectors), Zeros(1)[0]
		for _, v := range term {
			ORR(every, every, v)
		}
		Unless(Made("ORR", Made("VMOV", every.Lane(D2, 0)), Made("VMOV", every.Lane(D2, 1))), "BEQ", 0, func() {
			eachRow(func(row R, _ int) { Store(row, 0, addAll(Loaded(row, 0, vectors), term)...) })
		})
	})
}

func softmax() {
	x, peaks, sums, width := Argument("x"), Argument("peaks"), Argument("sums"), Argument("width")
	cutoff, log2e := Broadcast("cutoff"), Float(math.Log2E)
	var series []V
	for _, term := range spec.PowerOfTwo() {
		series = append(series, Float(term))
	}
	eachEight := func(body func(at R, eight []V)) {
		at := Copy(x)
		Repeat(Copy(width), 8, func() {
			body(at, Loaded(at, 0, 2))
			Advance(32, at)
		})
	}
	// exp sets f, which is not above 0, to its exponential, or to 0 below the cutoff.
	exp := func(f V) {
		kept, whole := NewV(), NewV()
		FCMGE(kept, f, cutoff)
		FMAX(f, f, cutoff)
		FMUL(f, f, log2e)
		FRINTN(whole, f)
		FSUB(f, f, whole)
		power := polynomial(f, series)
		FCVTNS(whole, whole)
		SHL(S4, whole, whole, 23)
		ADD(S4, power, power, whole)
		AND(f, power, kept)
	}
	Repeat(Argument("n"), 1, func() {
		peak, sum := Part(16, x.At(0)), Zeros(2)
		eachEight(func(_ R, eight []V) {
			FMAX(eight[0], eight[0], eight[1])
			FMAX(peak, peak, eight[0])
		})
		FMAXP(peak, peak, peak)
		FMAXP(peak, peak, peak)
		Op("FMOVS", peaks.At(0), peak)
		eachEight(func(at R, eight []V) {
			for _, f := range eight {
				FSUB(f, f, peak)
				Scope(func() { exp(f) })
			}
			Store(at, 0, eight...)
			addAll(sum, eight)
		})
		FADD(sum[0], sum[0], sum[1])
		for _, bytes := range []int{8, 4} {
			EXT(sum[1], sum[0], sum[0], bytes)
			FADD(sum[0], sum[0], sum[1])
		}
		Op("FMOVS", sums.At(0), sum[0])
		FDIV(sum[0], series[0], sum[0])
		eachEight(func(at R, eight []V) {
			for _, share := range eight {
				FMUL(share, share, sum[0])
			}
			Store(at, 0, eight...)
		})
		Advance(width.Times(4), x)
		Advance(4, peaks, sums)
	})
}

// polynomial returns Σ terms[i]·xⁱ by Horner's rule.
func polynomial(x V, terms []V) V {
	value := terms[len(terms)-1]
	for _, term := range slices.Backward(terms[:len(terms)-1]) {
		next := Copied(term)
		FMLA(next, value, x)
		value = next
	}
	return value
}

func gatherQuads(count int) {
	dst, table, rows, picks := Argument("dst"), Argument("table"), Argument("rows"), Argument("picks")
	sums := Loaded(dst, 0, count)
	Repeat(Argument("n"), 1, func() {
		first, weight := Made("ADD", rows, Made("MOVW", picks.At(0)).Times(4)), Part(4, picks.At(4))
		for i, sum := range sums {
			Scope(func() {
				FMLALane(sum, Part(16, Made("ADD", table, Made("MOVW", first.At(4*i)).Times(16)).At(0)), weight, 0)
			})
		}
		Advance(8, picks)
	})
	Store(dst, 0, sums...)
}
