package filltrace

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

// whitening holds the principal axes, strongest first and scaled to unit variance,
// of descriptors and of their differences from the baseline.
type whitening struct {
	mean          []float32
	own, contrast simd.Matrix
}

func newWhitening(n int) whitening {
	return whitening{make([]float32, n), simd.NewMatrix(n, n), simd.NewMatrix(n, n)}
}

// basis returns the matrix from raw values to features, for a view with this baseline.
// The features are the descriptor and the descriptor less the baseline, both whitened,
// and then so many extra raw values as they are.
func (w whitening) basis(baseline simd.Matrix, extra int) simd.Matrix {
	n := len(w.mean)
	basis := simd.NewMatrix(n+contentTerms+extra, 2*n+extra)
	basis.Slice(0, n, 0, n).CopyFrom(w.own)
	basis.Slice(0, n, n, 2*n).CopyFrom(w.contrast)
	simd.Mul(basis.Slice(n, n+1, 0, n), simd.AsMatrix(w.mean, 1, n), w.own)
	simd.Mul(basis.Slice(n, n+contentTerms, n, 2*n), baseline, w.contrast)
	dense.Scale(basis.Data[n*basis.Cols:], -1)
	for i := range extra {
		basis.Row(n + contentTerms + i)[2*n+i] = 1
	}
	return basis
}

// fitWhitening takes descriptors and their differences from the baseline, one to a row.
func fitWhitening(own, contrast simd.Matrix) whitening {
	w := newWhitening(own.Cols)
	for i := range own.Rows {
		simd.Axpy(w.mean, 1/float32(own.Rows), own.Row(i))
	}
	for i := range own.Rows {
		simd.Axpy(own.Row(i), -1, w.mean)
	}
	principalAxes(w.own, own)
	principalAxes(w.contrast, contrast)
	return w
}

func principalAxes(dst, centred simd.Matrix) {
	// Axes along which levels differ by little more than their rounding are not blown up.
	const floor = 9
	n := centred.Cols
	products := simd.NewMatrix(n, n)
	simd.Mul(products, centred.T(), centred)
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(mat.NewSymDense(n, widened(products).RawMatrix().Data), true)
	eigen.VectorsTo(&vectors)
	for j, sum := range eigen.Values(nil) {
		for i := range n {
			dst.Row(i)[n-1-j] = float32(vectors.At(i, j) / math.Sqrt(sum/float64(centred.Rows)+floor))
		}
	}
}
