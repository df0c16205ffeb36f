// Package dense is float32 linear algebra on small matrices, over simd's kernels.
// Models call it thousands of times a fit, where gonum's float64 routines would
// take most of the time. Matrices are row-major without padding.
package dense

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/pentimento/pentimento/internal/simd"
)

// Product returns a·b.
func Product(a, b simd.Matrix) simd.Matrix {
	c := simd.NewMatrix(a.Rows, b.Cols)
	simd.Mul(c, a, b)
	return c
}

// Identity returns the n × n identity.
func Identity(n int) simd.Matrix {
	m := simd.NewMatrix(n, n)
	for i := range n {
		m.Data[i*(n+1)] = 1
	}
	return m
}

// Trace returns the sum of the diagonal.
func Trace(m simd.Matrix) (sum float32) {
	for i := range m.Rows {
		sum += m.Data[i*(m.Cols+1)]
	}
	return sum
}

// Fill sets every entry of x to v.
func Fill(x []float32, v float32) {
	if len(x) > 0 {
		x[0] = v
	}
	for done := 1; done < len(x); done *= 2 {
		copy(x[done:], x[:done])
	}
}

// Scale multiplies x by a factor.
func Scale(x []float32, factor float32) { simd.Affine(x, x, factor, 0) }

// Normalise scales x to unit length, unless it is zero, and returns its old length.
func Normalise(x []float32) float64 {
	sum := 0.0
	for _, v := range x {
		sum += float64(v) * float64(v)
	}
	length := math.Sqrt(sum)
	for i := 0; i < len(x) && length > 0; i++ {
		x[i] = float32(float64(x[i]) / length)
	}
	return length
}

// Cholesky returns the lower triangle C with C·Cᵀ = m, from the lower triangle of
// m. Where m is singular, it factors a definite matrix within rounding of m.
func Cholesky(m simd.Matrix) simd.Matrix {
	c := simd.NewMatrix(m.Rows, m.Rows)
	for i := range m.Rows {
		copy(c.Row(i), m.Row(i)[:i+1])
	}
	factor(c)
	return c
}

func factor(m simd.Matrix) {
	const rounding, tiny = 1e-6, 1e-20
	for i := range m.Rows {
		row := m.Row(i)
		for j := range i {
			above := m.Row(j)
			row[j] = (row[j] - simd.Dot(row[:j], above)) / above[j]
		}
		row[i] = float32(math.Sqrt(float64(max(row[i]-simd.Dot(row[:i], row), rounding*row[i], tiny))))
	}
}

// Solve sets x to m⁻¹x for a symmetric definite m, of which it reads and
// overwrites the lower triangle.
func Solve(m simd.Matrix, x []float32) {
	factor(m)
	for i := range x {
		x[i] = (x[i] - simd.Dot(x[:i], m.Row(i))) / m.At(i, i)
	}
	for i := len(x) - 1; i >= 0; i-- {
		x[i] /= m.At(i, i)
		simd.Axpy(x[:i], -x[i], m.Row(i))
	}
}

// InvertLower returns the inverse of a lower triangle.
func InvertLower(c simd.Matrix) simd.Matrix {
	inverse := Identity(c.Rows)
	for i := range c.Rows {
		row := inverse.Slice(i, i+1, 0, c.Cols)
		dot := simd.AsMatrix(row.Data, 1, i)
		simd.Mul(dot, c.Slice(i, i+1, 0, i), inverse.Slice(0, i, 0, i))
		Scale(dot.Data, -1/c.At(i, i))
		row.Data[i] = 1 / c.At(i, i)
	}
	return inverse
}

// InvertRidged sets m to the inverse of m + ridge·I, for a symmetric semidefinite
// m and a positive ridge, and returns the log determinant of that sum.
func InvertRidged(m simd.Matrix, ridge float32) (logDet float64) {
	n := m.Rows
	var small [64]float32
	scratch := small[:]
	if 2*n > len(small) {
		scratch = make([]float32, 2*n)
	}
	pivotRow, scaled := scratch[:n], scratch[n:2*n]
	determinant := 1.0
	// Sweeping every pivot in turn leaves minus the inverse.
	for k := range n {
		row := m.Data[k*n:][:n]
		pivot := max(row[k], 0) + ridge
		copy(pivotRow, row)
		simd.Affine(scaled, row, -1/pivot, 0)
		simd.AddOuter(m.Data, pivotRow, scaled)
		for j, v := range scaled {
			row[j], m.Data[j*n+k] = -v, -v
		}
		row[k] = -1 / pivot
		if determinant *= float64(pivot); determinant > 1e200 || determinant < 1e-200 {
			logDet, determinant = logDet+math.Log(determinant), 1
		}
	}
	Scale(m.Data, -1)
	return logDet + math.Log(determinant)
}

// Eigenvectors returns, as rows, those of a symmetric matrix that have the count
// largest eigenvalues. The largest entry of each is positive.
func Eigenvectors(m simd.Matrix, count int) simd.Matrix {
	wide := make([]float64, len(m.Data))
	for i, v := range m.Data {
		wide[i] = float64(v)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(m.Rows, wide), true) {
		return simd.AsMatrix(Identity(m.Rows).Data, count, m.Rows)
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	out := simd.NewMatrix(count, m.Rows)
	for i := range count {
		row, largest := out.Row(i), float32(0)
		for j := range row {
			if row[j] = float32(vectors.At(j, m.Rows-1-i)); row[j]*row[j] > largest*largest {
				largest = row[j]
			}
		}
		if largest < 0 {
			Scale(row, -1)
		}
	}
	return out
}

// Quantile returns the value that a share of the values lie below, in linear
// time. It reorders them; there must be at least one, and no NaN.
func Quantile(values []float32, share float64) float32 {
	k := min(int(share*float64(len(values))), len(values)-1)
	for len(values) > 1 {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		below := partition(values, pivot)
		if k < below {
			values = values[:below]
			continue
		}
		if below == 0 {
			if below = partition(values, math.Nextafter32(pivot, math.MaxFloat32)); k < below || below == 0 {
				return pivot
			}
		}
		values, k = values[below:], k-below
	}
	return values[0]
}

// partition moves the values below limit to the front, without a branch that
// depends on them, and counts them.
func partition(values []float32, limit float32) (count int) {
	for i, v := range values {
		values[i], values[count] = values[count], v
		step := 0
		if v < limit {
			step = 1
		}
		count += step
	}
	return count
}
