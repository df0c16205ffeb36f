package neon

import . "github.com/pentimento/pentimento/internal/simd/gen/a64"

var dct = map[string]func(){"spectra": spectra, "slidingBits": slidingBits}

// addProduct adds v times one lane of weights to sum, or sets it to that.
func addProduct(sum, v, weights V, lane int, first bool) {
	if first {
		FMULLane(sum, v, weights, lane)
	} else {
		FMLALane(sum, v, weights, lane)
	}
}

// addRowProduct adds the product of a row of eight and a matrix of 8 × 8 to the sums.
func addRowProduct(sums, row, matrix []V) {
	for k := range 8 {
		for h, sum := range sums {
			FMLALane(sum, matrix[2*k+h], row[k/4], k%4)
		}
	}
}

// transform takes eight samples to their eight frequencies, lane by lane. Even frequencies
// need only the sums of opposite samples, odd ones the differences.
func transform(samples []V, weight func(frequency, k int) (V, int), use func(frequency int, sum V)) {
	folded, sum := [2][]V{NewVs(4), samples}, NewV()
	for k := range 4 {
		FADD(folded[0][k], samples[k], samples[7-k])
		FSUB(folded[1][k], samples[k], samples[7-k])
	}
	for frequency := range 8 {
		for k, v := range folded[frequency%2][:4] {
			weights, lane := weight(frequency, k)
			addProduct(sum, v, weights, lane, k == 0)
		}
		use(frequency, sum)
	}
}

// transformDown transforms four columns of eight pixels from each of the left edges. It
// stores them as far from the left in rows of rowBytes.
func transformDown(to R, rowBytes int, pix, stride, down R, lefts ...int) {
	Scope(func() {
		basis := NewVs(8)
		for v, weights := range basis {
			Load(down, 32*v, weights)
		}
		for _, left := range lefts {
			Scope(func() {
				samples, row := NewVs(8), Copy(pix)
				for _, v := range samples {
					Op("FMOVS", v, row.At(left))
					UXTL(B8, v, v)
					UXTL(H4, v, v)
					SCVTF(v, v)
					Advance(stride, row)
				}
				transform(samples, func(v, y int) (V, int) { return basis[v], y },
					func(v int, sum V) { Store(to, rowBytes*v+4*left, sum) })
			})
		}
	})
}

// spectra multiplies each block by the basis from the left, then from the right.
func spectra() {
	dst, pix, stride, advance := Argument("dst"), Base("pix"), Argument("stride"), Argument("advance")
	down, across, half := Argument("down"), Argument("across"), Local(256)
	Repeat(Argument("blocks"), 1, func() {
		transformDown(half, 32, pix, stride, down, 0, 4)
		basis := Loaded(across, 0, 16)
		for v := range 8 {
			Scope(func() {
				sums := Zeros(2)
				addRowProduct(sums, Loaded(half, 32*v, 2), basis)
				FCVTNS(sums[0], sums[0])
				FCVTNS(sums[1], sums[1])
				UZP1(H8, sums[0], sums[0], sums[1])
				ABS(H8, sums[0], sums[0])
				Store(dst, 16*v, sums[0])
			})
		}
		Advance(advance, pix)
		Advance(128, dst)
	})
}

// slidingBits has a block in each lane, and the blocks share their columns' transforms.
// It reads a float's exponent and mantissa as its logarithm.
func slidingBits() {
	const rowBytes = 64
	row := Local(8 * rowBytes)
	transformDown(row, rowBytes, Argument("pix"), Argument("stride"), Argument("down"), 0, 4, 8, 11)
	basis, two, sums := Loaded(Argument("across"), 0, 8), Float(2), Zeros(2)
	Repeat(Copy(8), 1, func() {
		for h, total := range sums {
			Scope(func() {
				samples := NewVs(8)
				for x, v := range samples {
					Load(row, 4*(4*h+x), v)
				}
				transform(samples, func(u, x int) (V, int) { return basis[2*x+u/4], u % 4 }, func(_ int, v V) {
					FRINTN(v, v)
					FABS(v, v)
					FADD(v, v, two)
					USHR(S4, v, v, 15)
					ADD(S4, total, total, v)
				})
			})
		}
		Advance(rowBytes, row)
	})
	Store(Argument("sums"), 0, sums...)
}
