package simd

// Moments describe a square of 8 × 8 levels, a, against another, b.
type Moments struct {
	// Spread is the sum of the squares of a less its mean, and Misfit that of b less gain·a + offset.
	Spread, Misfit float32
	// These sum the products of a's differences along its falling and its rising diagonals.
	Falling, Mixed, Rising float32
}

// CompareSquares returns the moments of a and b.
func CompareSquares(a, b *[64]float32, gain, offset float32) (m Moments) {
	if useAsm {
		var sums [8]float32
		compareSquaresAsm(&sums, a, b, gain, offset)
		return Moments{sums[0], sums[1], sums[2], sums[3], sums[4]}
	}
	mean := Sum(a[:]) / 64
	for i, v := range a {
		left := b[i] - offset - gain*v
		m.Spread, m.Misfit = m.Spread+(v-mean)*(v-mean), m.Misfit+left*left
	}
	for row := range 7 {
		two := (*[16]float32)(a[8*row:])
		for x := range 7 {
			falling, rising := two[x+9]-two[x], two[x+8]-two[x+1]
			m.Falling, m.Mixed, m.Rising = m.Falling+falling*falling, m.Mixed+falling*rising, m.Rising+rising*rising
		}
	}
	return m
}

// WeightedProducts returns Σₖ weights[k]·a[i·stride+k]·b[j·stride+k] as its element 3i + j, for i and j
// below 3: a block of the normal equations of least squares. The weights are a multiple of eight.
func WeightedProducts(a, b, weights []float32, stride int) (sums [9]float32) {
	n := len(weights)
	if a, b = a[:2*stride+n], b[:2*stride+n]; n%8 != 0 {
		panic("simd: the weights are no multiple of eight")
	}
	if useAsm {
		weightedProductsAsm(&sums, a, b, weights, stride)
		return sums
	}
	b0, b1, b2 := b[:n], b[stride:][:n], b[2*stride:][:n]
	for i := range 3 {
		var first, second, third float32
		for k, v := range a[i*stride:][:n] {
			v *= weights[k]
			first, second, third = first+v*b0[k], second+v*b1[k], third+v*b2[k]
		}
		sums[3*i], sums[3*i+1], sums[3*i+2] = first, second, third
	}
	return sums
}
