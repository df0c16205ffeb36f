package subspace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/simd"
)

// Matrix is one sample. The priors suit values on the scale of 8-bit levels.
type Matrix struct {
	// Data holds entry (i, j) at Data[i*Cols+j]. To the probabilistic methods, NaN
	// is a missing entry.
	Data       []float32
	Rows, Cols int
}

func (m Matrix) view() simd.Matrix { return simd.AsMatrix(m.Data, m.Rows, m.Cols) }

// Model is a fitted low-rank model. Its methods are safe for concurrent use, and
// panic if x differs in size from the samples that it was fitted to.
type Model interface {
	// Features returns coordinates of x in the subspace. Distances between them are
	// distances between the reconstructions.
	Features(x Matrix) []float32
	// Reconstruct returns the matrix in the subspace that explains x best.
	Reconstruct(x Matrix) Matrix
}

// Method names a way to fit a Model.
type Method string

// The methods. The two-sided ones have Rows × Cols features.
const (
	// L12DPPCA is two-sided and probabilistic, with Laplace errors.
	L12DPPCA Method = "l1-2dppca"
	// GLRAM is two-sided least squares, which shares its optimum with PSOPCA.
	GLRAM Method = "glram"
	// L1B2DPCA is two-sided, and maximises the L1 norm of the projections.
	L1B2DPCA Method = "l1-b2dpca"
	// L12DPCA does the same to rows alone: each row gets Cols features.
	L12DPCA Method = "l1-2dpca"
	// PCA finds Cols components of the flattened samples.
	PCA Method = "pca"
	// L1PPCA finds Cols components of the flattened samples, with Laplace errors.
	L1PPCA Method = "l1-ppca"
)

// Methods lists every method, the main one first.
func Methods() []Method { return []Method{L12DPPCA, GLRAM, L1B2DPCA, L12DPCA, PCA, L1PPCA} }

// Options say what to fit.
type Options struct {
	// Rows and Cols are the size r × c of the core. They are cut to the samples' size.
	Rows, Cols int
	// MaxIterations limits EM; zero means 100.
	MaxIterations int
	// Tolerance is the gain of the bound per entry below which EM stops; zero means 1e-4.
	Tolerance float64
	// RefitMean lets EM move M, which otherwise stays at the median of each entry.
	RefitMean bool
}

// Fit fits a model by any method.
func Fit(ctx context.Context, method Method, samples []Matrix, opts Options) (Model, error) {
	switch method {
	case L12DPPCA, L1PPCA:
		model, err := fitLaplace(ctx, samples, opts, method == L1PPCA)
		if err != nil {
			return nil, err
		}
		return model, nil
	case GLRAM, L1B2DPCA, L12DPCA, PCA:
		return fitProjection(ctx, method, samples, opts)
	}
	return nil, fmt.Errorf("unknown method %q: choose one of %v", method, Methods())
}

// check refuses what cannot be fitted, and reports whether an entry is missing.
func check(samples []Matrix, opts Options, twoSided bool) (missing bool, err error) {
	if len(samples) < 2 {
		return false, fmt.Errorf("a subspace needs at least 2 samples, not %d", len(samples))
	}
	if opts.Cols < 1 || twoSided && opts.Rows < 1 {
		return false, errors.New("the rank must be at least 1")
	}
	rows, cols := samples[0].Rows, samples[0].Cols
	for k, x := range samples {
		if x.Rows < 1 || x.Cols < 1 || len(x.Data) != x.Rows*x.Cols {
			return false, fmt.Errorf("sample %d has %d values for %d × %d entries", k, len(x.Data), x.Rows, x.Cols)
		}
		if x.Rows != rows || x.Cols != cols {
			return false, fmt.Errorf("sample %d is %d × %d, but the first is %d × %d: resize them alike", k, x.Rows, x.Cols, rows, cols)
		}
		switch energy := float64(simd.Dot(x.Data, x.Data)); {
		case math.IsInf(energy, 0), math.IsNaN(energy) && slices.ContainsFunc(x.Data, isTooLarge):
			return false, fmt.Errorf("sample %d has values that are infinite or too large: scale them to about 0–255", k)
		case math.IsNaN(energy):
			missing = true
		}
	}
	return missing, nil
}

// isTooLarge reports whether the square of v overflows.
func isTooLarge(v float32) bool { return v*v > math.MaxFloat32 }

func mustMatch(x, mean Matrix) {
	if x.Rows != mean.Rows || x.Cols != mean.Cols || len(x.Data) != len(mean.Data) {
		panic(fmt.Sprintf("subspace: the sample is %d × %d, but the model is for %d × %d", x.Rows, x.Cols, mean.Rows, mean.Cols))
	}
}
