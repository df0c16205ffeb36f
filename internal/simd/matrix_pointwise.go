package simd

import "math"

// In these functions the first slice gives the length, and dst may be a source.

// AddProducts adds a[i]·b[i] to dst[i].
func AddProducts(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		addProductsAVX2(dst, a, b)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] += a[i] * b[i]
	}
}

// MultiplyRows sets entry (i, j) of dst to src[i*dst.Cols+j]·factors[j].
func MultiplyRows(dst Matrix, src, factors []float32) {
	src, factors = src[:dst.Rows*dst.Cols], factors[:dst.Cols]
	if useAVX2 && len(src) > 0 && dst.Cols%8 == 0 {
		_ = dst.Row(dst.Rows - 1)
		multiplyRowsAVX2(&dst.Data[0], &src[0], &factors[0], dst.RowStep, dst.Rows, dst.Cols)
		return
	}
	for i := range dst.Rows {
		Multiply(dst.Row(i), src[i*dst.Cols:], factors)
	}
}

// Affine sets dst[i] = gain·src[i] + bias.
func Affine(dst, src []float32, gain, bias float32) {
	src = src[:len(dst)]
	if useAVX2 {
		affineAVX2(dst, src, gain, bias)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = gain*src[i] + bias
	}
}

// Roots sets dst[i] = √(src[i] + offset).
func Roots(dst, src []float32, offset float32) {
	src = src[:len(dst)]
	if useAVX2 {
		rootsAVX2(dst, src, offset)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = float32(math.Sqrt(float64(src[i] + offset)))
	}
}

// InverseRoots sets dst[i] = 1/√src[i].
func InverseRoots(dst, src []float32) {
	src = src[:len(dst)]
	if useAVX2 {
		inverseRootsAVX2(dst, src, 1)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = 1 / float32(math.Sqrt(float64(src[i])))
	}
}

// KeepLeast lowers dst[i] to src[i] where that is less. Neither may be NaN.
func KeepLeast(dst, src []float32) {
	src = src[:len(dst)]
	if useAVX2 {
		keepLeastAVX2(dst, src)
	}
	for i := wholeVectors(len(dst)); i < len(dst); i++ {
		dst[i] = min(dst[i], src[i])
	}
}

// AddRectified adds weight·|a[i] − b[i]| to above[i] where a[i] is the greater,
// and to below[i] elsewhere.
func AddRectified(above, below, a, b []float32, weight float32) {
	n := len(above)
	below, a, b = below[:n], a[:n], b[:n]
	if useAVX2 {
		addRectifiedAVX2(above, below, a, b, weight)
	}
	for i := wholeVectors(n); i < n; i++ {
		top := max(a[i], b[i])
		above[i] += weight * (top - b[i])
		below[i] += weight * (top - a[i])
	}
}
