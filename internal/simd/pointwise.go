package simd

import "math"

// In these functions the first slice gives the length, and dst may be a source. The
// assembly takes the whole vectors, and the plain loop what is left.

// Subtract sets dst[i] = a[i] − b[i].
func Subtract(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAsm {
		subtractAsm(dst, a, b)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

// Multiply sets dst[i] = a[i]·b[i].
func Multiply(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAsm {
		multiplyAsm(dst, a, b)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// AddProducts adds a[i]·b[i] to dst[i].
func AddProducts(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAsm {
		addProductsAsm(dst, a, b)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] += a[i] * b[i]
	}
}

// Affine sets dst[i] = gain·src[i] + bias.
func Affine(dst, src []float32, gain, bias float32) {
	src = src[:len(dst)]
	if useAsm {
		affineAsm(dst, src, gain, bias)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = gain*src[i] + bias
	}
}

// Roots sets dst[i] = √(src[i] + offset).
func Roots(dst, src []float32, offset float32) {
	src = src[:len(dst)]
	if useAsm {
		rootsAsm(dst, src, offset)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = float32(math.Sqrt(float64(src[i] + offset)))
	}
}

// InverseRoots sets dst[i] = 1/√src[i].
func InverseRoots(dst, src []float32) {
	src = src[:len(dst)]
	if useAsm {
		inverseRootsAsm(dst, src, 1)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = 1 / float32(math.Sqrt(float64(src[i])))
	}
}

// KeepLeast lowers dst[i] to src[i] where that is less. Neither may be NaN.
func KeepLeast(dst, src []float32) {
	src = src[:len(dst)]
	if useAsm {
		keepLeastAsm(dst, src)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = min(dst[i], src[i])
	}
}

// Clamp sets dst[i] to src[i], kept within [low, high].
func Clamp(dst, src []float32, low, high float32) {
	src = src[:len(dst)]
	if useAsm {
		clampAsm(dst, src, low, high)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = min(max(src[i], low), high)
	}
}

// Gate sets dst[i] to 0 where by[i] is not positive.
func Gate(dst, by []float32) {
	by = by[:len(dst)]
	if useAsm {
		gateAsm(dst, by)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		// A mask, since half of a layer's sums are positive and no branch could foresee which.
		var open uint32
		if by[i] > 0 {
			open = math.MaxUint32
		}
		dst[i] = math.Float32frombits(math.Float32bits(dst[i]) & open)
	}
}

// AddRectified adds weight·|a[i] − b[i]| to above[i] where a[i] is the greater,
// and to below[i] elsewhere.
func AddRectified(above, below, a, b []float32, weight float32) {
	n := len(above)
	below, a, b = below[:n], a[:n], b[:n]
	if useAsm {
		addRectifiedAsm(above, below, a, b, weight)
	}
	for i := wholeVectors(n); i < n; i++ {
		top := max(a[i], b[i])
		above[i] += weight * (top - b[i])
		below[i] += weight * (top - a[i])
	}
}
