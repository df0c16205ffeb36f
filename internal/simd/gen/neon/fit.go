package neon

import . "github.com/pentimento/pentimento/internal/simd/gen/a64"

var fit = map[string]func(){"compareSquares": compareSquares, "weightedProducts": weightedProducts}

// eights returns n sums of eight lanes, each as two vectors of zeros.
func eights(n int) (sums [][]V) {
	for range n {
		sums = append(sums, Zeros(2))
	}
	return sums
}

// totals returns the sums of the lanes of each of four eights.
func totals(a, b, c, d []V) V {
	v := NewVs(4)
	for i, eight := range [][]V{a, b, c, d} {
		FADDP(v[i], eight[0], eight[1])
	}
	FADDP(v[0], v[0], v[1])
	FADDP(v[2], v[2], v[3])
	FADDP(v[0], v[0], v[2])
	return v[0]
}

func compareSquares() {
	out, a, b, gain, offset := Argument("sums"), Argument("a"), Argument("b"), Broadcast("gain"), Broadcast("offset")
	sums := eights(6)
	total, misfit, falling, mixed, rising, spread := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]
	Scope(func() {
		row, right, above, aboveRight, left := NewVs(2), NewVs(2), NewVs(2), NewVs(2), NewVs(2)
		for y := range 8 {
			Load(a, 32*y, row...)
			Load(b, 32*y, left...)
			for h := range 2 {
				FADD(total[h], total[h], row[h])
				FSUB(left[h], left[h], offset)
				FMLS(left[h], row[h], gain)
				FMLA(misfit[h], left[h], left[h])
				EXT(right[h], row[h], row[1], 4)
				if y > 0 {
					FSUB(above[h], right[h], above[h])
					FSUB(aboveRight[h], row[h], aboveRight[h])
					FMLA(falling[h], above[h], above[h])
					FMLA(mixed[h], above[h], aboveRight[h])
					FMLA(rising[h], aboveRight[h], aboveRight[h])
				}
			}
			row, right, above, aboveRight = above, aboveRight, row, right
		}
	})
	for _, sum := range [][]V{falling, mixed, rising} {
		Op("VMOV", sum[1].Lane(S4, 3), "ZR") // the last column has none to its right
	}
	mean, row := totals(rising, total, total, total), NewVs(2)
	Op("FMOVS", out.At(16), mean)
	FMULLane(mean, Float(1./64), mean, 1)
	for y := range 8 {
		for h, centred := range Load(a, 32*y, row...) {
			FSUB(centred, centred, mean)
			FMLA(spread[h], centred, centred)
		}
	}
	Store(out, 0, totals(spread, misfit, falling, mixed))
}

func weightedProducts() {
	out, weights, stride, sums := Argument("sums"), Base("weights"), Scaled("stride", 4), eights(9)
	rows := func(name string) []R {
		first := Base(name)
		return []R{first, Made("ADD", first, stride), Made("ADD", first, stride.Times(2))}
	}
	a, b := rows("a"), rows("b")
	While(Length("weights"), 8, func() {
		weight, other := Loaded(weights, 0, 2), NewVs(2)
		var weighted [3][]V
		for i, row := range a {
			weighted[i] = Loaded(row, 0, 2)
			for h, v := range weighted[i] {
				FMUL(v, v, weight[h])
			}
		}
		for j, row := range b {
			for h, v := range Load(row, 0, other...) {
				for i := range weighted {
					FMLA(sums[3*i+j][h], weighted[i][h], v)
				}
			}
		}
		Advance(32, a[0], a[1], a[2], b[0], b[1], b[2], weights)
	})
	Store(out, 0, totals(sums[0], sums[1], sums[2], sums[3]), totals(sums[4], sums[5], sums[6], sums[7]))
	Op("FMOVS", out.At(32), totals(sums[8], sums[8], sums[8], sums[8]))
}
