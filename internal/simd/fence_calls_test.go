//go:build unix

package simd

// fencedCalls use each kernel at a size n of 1 or more.
var fencedCalls = map[string]func(y *yard, n int){
	"Mul":          func(y *yard, n int) { Mul(y.matrix(n%17, n), y.either(n%17, n%5), y.either(n%5, n)) },
	"MulAdd":       func(y *yard, n int) { MulAdd(y.matrix(n, n%19), y.either(n, 9), y.either(9, n%19)) },
	"CopyFrom":     func(y *yard, n int) { y.matrix(n, n%21).CopyFrom(y.either(n, n%21)) },
	"AddOuter":     func(y *yard, n int) { AddOuter(y.floats(n*(n%18)), y.floats(n), y.floats(n%18)) },
	"MultiplyRows": func(y *yard, n int) { MultiplyRows(y.matrix(3, n), y.floats(3*n), y.floats(n)) },
	"Dot":          func(y *yard, n int) { note(y, Dot(y.floats(n), y.floats(n))) },
	"Sum":          func(y *yard, n int) { note(y, Sum(y.floats(n))) },
	"Axpy":         func(y *yard, n int) { Axpy(y.floats(n), 3, y.floats(n)) },

	"Subtract":     func(y *yard, n int) { Subtract(y.floats(n), y.floats(n), y.floats(n)) },
	"Multiply":     func(y *yard, n int) { Multiply(y.floats(n), y.floats(n), y.floats(n)) },
	"AddProducts":  func(y *yard, n int) { AddProducts(y.floats(n), y.floats(n), y.floats(n)) },
	"Affine":       func(y *yard, n int) { Affine(y.floats(n), y.floats(n), 2, 3) },
	"Roots":        func(y *yard, n int) { Roots(y.floats(n), y.floats(n), 20) },
	"InverseRoots": func(y *yard, n int) { InverseRoots(y.floats(n), y.positives(n)) },
	"KeepLeast":    func(y *yard, n int) { KeepLeast(y.floats(n), y.floats(n)) },
	"Clamp":        func(y *yard, n int) { Clamp(y.floats(n), y.floats(n), -3, 7) },
	"Gate":         func(y *yard, n int) { Gate(y.floats(n), y.floats(n)) },
	"AddRectified": func(y *yard, n int) { AddRectified(y.floats(n), y.floats(n), y.floats(n), y.floats(n), 2) },

	"Convolve": func(y *yard, n int) { Convolve(y.floats(n), y.floats(n+n%7*3), 3, y.floats(1+n%7)) },
	"Widen":    func(y *yard, n int) { Widen(y.floats(n), y.bytes(n)) },
	"Narrow":   func(y *yard, n int) { Narrow(y.bytes(n), y.floats(n), 9.25, 100) },
	"Evens":    func(y *yard, n int) { Evens(y.floats(n), y.floats(2*n-n%2)) },
	"Sample": func(y *yard, n int) {
		Sample(y.floats(5*n), y.floats(7*5), 7, 5, y.floats(5*n), y.floats(5*n), &[6]float32{0.25, 0.125, 3, -0.125, 0.25, 2})
	},

	"AppendExtrema": func(y *yard, n int) { note(y, AppendExtrema([]int32{0}, y.floats(n), y.floats(n), y.floats(n), 3)...) },
	"Polar":         func(y *yard, n int) { Polar(y.floats(n), y.floats(n), y.positives(n), y.positives(n)) },
	"SumDirections": func(y *yard, n int) {
		SumDirections(one[[3][8]float32](y), y.floats(n), y.floats(n), &[3]Fan{NewFan(0, 1), NewFan(2, 3), NewFan(4, 5)})
	},
	"PoolDirections": func(y *yard, n int) {
		type square = [PoolSide * (PoolSide + 1)]float32
		fan := NewFan(float64(n), 1)
		PoolDirections(one[[128]float32](y), one[square](y), one[square](y), &fan, one[Window](y))
	},
	"CompareSquares": func(y *yard, _ int) {
		m := CompareSquares(one[[64]float32](y), one[[64]float32](y), 2, 3)
		note(y, m.Spread/1000, m.Misfit, m.Falling, m.Mixed, m.Rising)
	},
	"WeightedProducts": func(y *yard, n int) {
		sums := WeightedProducts(y.floats(2*n+n&^7), y.floats(2*n+n&^7), y.floats(n&^7), n)
		note(y, sums[:]...)
	},
	"Block": func(y *yard, n int) {
		var block Block
		rows, width := 1+n%BlockRows, 32*(1+n%4)
		table, ranks := y.bytes(9*width), new([Kept][BlockRows]Rank)
		block.Fill(table, width, fenced[int32](y, rows, 0, 8))
		block.Nearest(y.bytes(n), table, fenced[int32](y, n, 0, 8))
		for part := range block.Discs {
			copy(block.Discs[part][:], fenced[float32](y, rows, 1, 99/(1+4*(part/2))))
		}
		block.Neighbours(ranks)
		for k := range ranks {
			note(y, ranks[k][:rows]...)
		}
	},

	"SplitTriples": func(y *yard, n int) { SplitTriples(y.bytes(n), y.bytes(n), y.bytes(n), y.bytes(3*n)) },
	"ToYCbCr":      func(y *yard, n int) { ToYCbCr(y.bytes(n), y.bytes(n), y.bytes(n)) },
	"AddPaeth":     func(y *yard, n int) { AddPaeth(y.bytes(n*(3+n%2)), y.bytes(n*(3+n%2)), 3+n%2) },
	"BlocksToPixels": func(y *yard, n int) {
		blocks := recast[Coefficients](fenced[int16](y, 64*(1+n%3), -20, 20))
		BlocksToPixels(y.bytes(7*25+8*len(blocks)), 25, blocks, (*[64]uint16)(fenced[uint16](y, 64, 1, 9)))
	},
	"Spectra": func(y *yard, n int) {
		Spectra(recast[Spectrum](fenced[uint16](y, 64*(1+n%3), 0, 0)), y.bytes(n%3*5+7*n+8), n, 5)
	},
	"SlidingBits": func(y *yard, n int) {
		bits := SlidingBits(y.bytes(7*n+15), n)
		note(y, bits[:]...)
	},

	"Choose": func(y *yard, n int) {
		entries, list := n+16, (*Shortlist)(fenced[uint32](y, 8, 0, 0))
		sketches, spans := recast[Sketch](y.bytes(16*entries)), Spans{{0, n &^ 7}, {3, 3}, {1, 9}, {n, entries}}
		list.Choose(&recast[Sketch](y.bytes(16))[0], sketches, fenced[uint32](y, entries, 0, 30), &spans, 9, 5)
	},
	"BlockDistances": func(y *yard, n int) {
		side := 8 << (n % 4)
		BlockDistances(fenced[int32](y, 3, 0, 0), y.bytes((side-1)*(side+3)+side+n), side+3, side, n, []int{-n, 0, -1})
	},
	"Sweep": func(y *yard, n int) {
		stride, costs := 32+n%5, func() *Costs { return (*Costs)(fenced[uint16](y, len(Costs{}), 0, 999)) }
		dominoes, pix := recast[uint64](y.bytes(8*(33*stride+32))), fenced[uint8](y, 36*(stride+3), 0, min(3*n, 255))
		for row := range 34 {
			Dominoes(dominoes[row*stride:][:32], pix[row*(stride+3):], pix[(row+1)*(stride+3):])
		}
		block, window := Sweep(dominoes, stride, SweepReach*(stride+1), costs(), costs(), costs())
		note(y, block.DX, block.DY, int(block.Chance), window.DX, window.DY, int(window.Chance))
	},
	"Dominoes":      func(y *yard, n int) { Dominoes(recast[uint64](y.bytes(8*n)), y.bytes(n+3), y.bytes(n+3)) },
	"MeansAndGrain": func(y *yard, n int) { MeansAndGrain(y.bytes(n), y.bytes(n), y.bytes(n), y.bytes(n), y.bytes(n)) },

	"SumCorners": func(y *yard, n int) {
		SumCorners(y.floats(n), fenced[int32](y, n+9, 0, 999), []Corner{{0, 1}, {9, -3}, {4, 2}})
	},
	"Respond": func(y *yard, n int) {
		w := Wavelets{Sums: fenced[int32](y, 13*11, 0, 999), W: 13, H: 11, Half: 1 + n%3, X: 6, Y: 5, Scale: 0.5, Cos: 0.5, Sin: 0.25}
		w.Respond(y.floats(n), y.floats(n), y.floats(n), y.floats(n), y.floats(n))
	},

	"Quantiser": func(y *yard, n int) {
		q := Quantiser{y.floats(n), y.positives(n), y.positives(n), fenced[int32](y, n, 0, 99)}
		q.Rows(fenced[int32](y, 2*n, 0, 0), y.floats(2*n))
	},
	"SumRows": func(y *yard, n int) {
		width := RowLanes * (1 + n%7)
		SumRows(y.floats(2*width), y.floats(5*width), fenced[int32](y, 2*n, 0, 4), width, n)
	},
	"AddToRows": func(y *yard, n int) {
		width := RowLanes * (1 + n%7)
		AddToRows(y.floats(5*width), y.floats(2*width), fenced[int32](y, 2*n, 0, 4), width, n)
	},
	"Softmax": func(y *yard, n int) {
		width := RowLanes * (1 + n%7)
		Softmax(y.floats(3*width), y.floats(3), y.floats(3), width)
	},
	"GatherQuads": func(y *yard, n int) {
		GatherQuads(recast[[4]float32](y.floats(4*n)), recast[[4]float32](y.floats(4*5)), fenced[int32](y, n+2, 0, 4), []Pick{{2, 3}, {0, -1}})
	},

	"Extend":         func(y *yard, n int) { Extend(y.shorts(n), y.bytes(n)) },
	"LeastMagnitude": func(y *yard, n int) { LeastMagnitude(y.shorts(n), y.shorts(n), y.shorts(n)) },
	"Stencil":        func(y *yard, n int) { Stencil(y.shorts(16*n), y.shorts(16*n+41), someTaps, n%3) },
	"CellLevels": func(y *yard, n int) {
		cells := 2 + n%3*2
		CellLevels(y.bytes(6*cells-2), 6, y.shorts(7*n+8*cells+41), n, cells, someTaps, n, 13*n)
	},
}

// roundings are how far the paths may differ where they sum or round in another order.
var roundings = map[string]float64{"SumDirections": 0.01, "PoolDirections": 0.05, "BlocksToPixels": 1, "Spectra": 1, "SlidingBits": 1}
