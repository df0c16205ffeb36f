package subspace

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

// inferenceRounds is how often Infer updates q(Z) and q(β).
const inferenceRounds = 8

// Laplace is a fitted L1-2DPPCA model. Its fields may be stored and restored,
// but not changed once it is in use.
type Laplace struct {
	// Mean is M. Left and Right are Lᵀ and Rᵀ: each row is a component.
	Mean, Left, Right Matrix
	// Sigma is the scale of the Laplace error.
	Sigma float64
	// Bounds holds the evidence lower bound per entry after each iteration.
	Bounds []float64

	once       sync.Once
	sides      [2]loading
	triangles  [2]simd.Matrix
	workspaces sync.Pool
}

// FitLaplace fits L1-2DPPCA by variational EM.
func FitLaplace(ctx context.Context, samples []Matrix, opts Options) (*Laplace, error) {
	return fitLaplace(ctx, samples, opts, false)
}

// Validate reports whether restored fields make a model.
func (m *Laplace) Validate() error {
	for _, part := range []Matrix{m.Mean, m.Left, m.Right} {
		if part.Rows < 1 || part.Cols < 1 || len(part.Data)/part.Rows != part.Cols || len(part.Data)%part.Rows != 0 {
			return errors.New("a matrix of the subspace model does not match its size")
		}
		if !(simd.Dot(part.Data, part.Data) <= math.MaxFloat32) {
			return errors.New("a matrix of the subspace model has values that are not finite")
		}
	}
	if m.Left.Cols*m.Right.Cols != len(m.Mean.Data) || m.Left.Rows > m.Left.Cols || m.Right.Rows > m.Right.Cols || !(m.Sigma > 0 && m.Sigma <= math.MaxFloat32) {
		return errors.New("the parts of the subspace model do not agree")
	}
	return nil
}

// Inference is what a model makes of one sample.
type Inference struct {
	// Reconstruction is M + L B Rᵀ, at missing entries too.
	Reconstruction Matrix
	// Beta is the expected β of each entry: about σ/|error|, so small at outliers.
	// It is 0 at missing entries.
	Beta Matrix
	// Features are as those of Model.
	Features []float32
}

// Infer finds the posterior of a sample while the model stays as it is.
func (m *Laplace) Infer(x Matrix) Inference { return m.InferWith(x, inferenceRounds) }

// InferWith is Infer with a chosen number of rounds, where 8 is usual. Fewer are
// quicker, and wide areas of missing entries need more.
func (m *Laplace) InferWith(x Matrix, rounds int) Inference {
	mustMatch(x, m.Mean)
	m.once.Do(func() {
		for s, part := range []Matrix{m.Left, m.Right} {
			m.sides[s] = newLoading(part.view())
			m.triangles[s] = dense.Cholesky(product(part.view(), m.sides[s].tall))
		}
		m.workspaces.New = func() any { return newWorkspace(&m.sides) }
	})
	w := m.workspaces.Get().(*workspace)
	defer m.workspaces.Put(w)

	q := newPosterior(&m.sides, 1)
	q.observe(x.Data, m.Mean.Data)
	sigma := float32(m.Sigma)
	for i := range q.weight.Data {
		q.weight.Data[i] = 1 / sigma
	}
	q.dropMissing()
	copy(w.errors.Data, q.centred.Data)
	for round := range rounds + 1 {
		w.updateCovariances(q, sigma)
		if round == 0 {
			w.updateCovariances(q, sigma)
		}
		w.updateCore(q, sigma, coreSteps+max(1-round, 0))
		w.updateWeights(q)
	}
	beta := Matrix{make([]float32, len(x.Data)), x.Rows, x.Cols}
	simd.Axpy(beta.Data, sigma, q.weight.Data)
	return Inference{
		Reconstruction: expand(m.Mean, m.sides[0].wide, q.core, m.sides[1].wide),
		Beta:           beta,
		Features:       product(product(m.triangles[0].T(), q.core), m.triangles[1]).Data,
	}
}

// Features implements Model.
func (m *Laplace) Features(x Matrix) []float32 { return m.Infer(x).Features }

// Reconstruct implements Model.
func (m *Laplace) Reconstruct(x Matrix) Matrix { return m.Infer(x).Reconstruction }

// MeanBeta is the paper's outlier indicator, which is low for an outlier.
func (i Inference) MeanBeta() float64 {
	sum, count := 0.0, 0
	for _, beta := range i.Beta.Data {
		if beta > 0 {
			sum, count = sum+float64(beta), count+1
		}
	}
	return sum / float64(max(count, 1))
}

// loading is L or R in both layouts, as products want their right factor row-major.
type loading struct {
	wide, tall simd.Matrix // rank × length, and length × rank
}

func newLoading(wide simd.Matrix) loading {
	tall := simd.NewMatrix(wide.Cols, wide.Rows)
	tall.CopyFrom(wide.T())
	return loading{wide, tall}
}

func (l loading) export() Matrix { return Matrix{slices.Clone(l.wide.Data), l.wide.Rows, l.wide.Cols} }

func isMissing(v float32) bool { return math.IsNaN(float64(v)) }
