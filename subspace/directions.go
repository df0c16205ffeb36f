package subspace

import (
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// Beyond exactLength entries, decomposing the covariance costs more than
	// finding its leading directions by powerSteps of subspace iteration, helped
	// along by spareDirections more than are wanted.
	exactLength     = 256
	powerSteps      = 8
	spareDirections = 10
	// maxSignSteps ends PCA-L1 on data where rounding keeps a few signs changing.
	maxSignSteps = 60
)

var (
	product  = dense.Product
	identity = dense.Identity
)

// principalDirections is the finder that keeps the most squared length.
func principalDirections(vectors simd.Matrix, count int) simd.Matrix {
	if vectors.Cols <= exactLength {
		return dense.Eigenvectors(product(vectors.T(), vectors), count)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	basis := simd.NewMatrix(min(count+spareDirections, vectors.Cols), vectors.Cols)
	for i := range basis.Data {
		basis.Data[i] = float32(rng.NormFloat64())
	}
	for range powerSteps {
		simd.Mul(basis, product(vectors, basis.T()).T(), vectors)
		for i := range basis.Rows {
			orthonormalise(basis, i)
		}
	}
	within := product(vectors, basis.T())
	return product(dense.Eigenvectors(product(within.T(), within), count), basis)
}

// l1Directions is Kwak's PCA-L1: each direction w in turn is moved to
// Σ sign(wᵀy)·y until no sign changes, which maximises Σ|wᵀy| locally.
func l1Directions(vectors simd.Matrix, count int) simd.Matrix {
	basis := principalDirections(vectors, count)
	rest, sum := simd.AsMatrix(slices.Clone(vectors.Data), vectors.Rows, vectors.Cols), make([]float32, vectors.Cols)
	for i := range count {
		w := basis.Row(i)
		orthonormalise(basis, i)
		signs := make([]float32, rest.Rows)
		clear(sum)
		for step, changed := 0, true; changed && step < maxSignSteps; step++ {
			changed = false
			for k, was := range signs {
				if signs[k] = 1; simd.Dot(w, rest.Row(k)) < 0 {
					signs[k] = -1
				}
				if signs[k] != was {
					simd.Axpy(sum, signs[k]-was, rest.Row(k))
					changed = true
				}
			}
			copy(w, sum)
			orthonormalise(basis, i)
		}
		for k := range rest.Rows {
			simd.Axpy(rest.Row(k), -simd.Dot(w, rest.Row(k)), w)
		}
	}
	return basis
}

// orthonormalise makes row i a unit vector at right angles to the rows above it.
// If they span it, as when the data's rank is used up, an axis takes its place.
func orthonormalise(basis simd.Matrix, i int) {
	const spanned = 1e-4 // the share of a vector's length that is mere rounding
	w := basis.Row(i)
	for axis := 0; ; axis++ {
		before := dense.Normalise(w)
		for range 2 {
			for j := range i {
				simd.Axpy(w, -simd.Dot(w, basis.Row(j)), basis.Row(j))
			}
		}
		if after := dense.Normalise(w); before > 0 && after > spanned || axis == len(w) {
			return
		}
		clear(w)
		w[axis] = 1
	}
}
