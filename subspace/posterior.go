package subspace

import (
	"math"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// roundingVariance, that of an 8-bit level, is added to every expected squared
	// error. Without it β is infinite where all samples agree, as at MNIST's border.
	roundingVariance = 1.0 / 12
	// coreSteps of conjugate gradients are enough for an iteration, as each one
	// starts from the last B.
	coreSteps = 2
)

// Arrays of two hold what belongs to the rows (L, T) and to the columns (R, S):
// the model is the same from either side, once the matrices are transposed.

// posterior is q(Z) and q(β) of one sample.
type posterior struct {
	centred simd.Matrix // Y = X − M, and 0 where X is missing
	present []float32   // 1 or 0 for each entry; nil if none is missing
	// weight is 1/√ψ for the expected squared error ψ, so that β = σ·weight.
	weight      simd.Matrix
	core        simd.Matrix    // B
	covariances [2]simd.Matrix // T and S
	logDets     [2]float64
}

func newPosterior(sides *[2]loading, variance float32) *posterior {
	q := &posterior{
		weight: withSpareRow(sides[0].wide.Cols, sides[1].wide.Cols),
		core:   simd.NewMatrix(sides[0].wide.Rows, sides[1].wide.Rows),
	}
	for s, side := range sides {
		q.covariances[s] = identity(side.wide.Rows)
		dense.Scale(q.covariances[s].Data, variance)
		q.logDets[s] = float64(side.wide.Rows) * math.Log(float64(variance))
	}
	return q
}

// withSpareRow returns a matrix whose memory has room for one more row.
func withSpareRow(rows, cols int) simd.Matrix {
	return simd.AsMatrix(make([]float32, (rows+1)*cols), rows, cols)
}

func (q *posterior) observe(x, mean []float32) {
	q.centred = simd.NewMatrix(q.weight.Rows, q.weight.Cols)
	q.present = centre(q.centred.Data, x, mean)
}

// centre sets y = x − mean, with 0 at the missing entries, and returns which
// entries are present, or nil if all are.
func centre(y, x, mean []float32) (present []float32) {
	simd.Subtract(y, x, mean)
	if !isMissing(simd.Dot(y, y)) {
		return nil
	}
	present = make([]float32, len(y))
	for i, v := range y {
		if present[i] = 1; isMissing(v) {
			y[i], present[i] = 0, 0
		}
	}
	return present
}

func (q *posterior) dropMissing() {
	if q.present != nil {
		simd.Multiply(q.weight.Data, q.weight.Data, q.present)
	}
}

// divergence returns the Kullback–Leibler divergence of q(Z) from its prior.
func (q *posterior) divergence() float64 {
	r, c := float64(q.core.Rows), float64(q.core.Cols)
	spread := float64(dense.Trace(q.covariances[0])) * float64(dense.Trace(q.covariances[1]))
	return (spread + float64(simd.Dot(q.core.Data, q.core.Data)) - r*c - c*q.logDets[0] - r*q.logDets[1]) / 2
}

// workspace is the scratch memory of one goroutine.
type workspace struct {
	sides *[2]loading
	// spreads are the diagonals of L T Lᵀ and R S Rᵀ, each above a row of constants
	// that puts roundingVariance into the product of the two.
	spreads                          [2]simd.Matrix
	loads, scaled                    [2]simd.Matrix
	transposed, full                 simd.Matrix
	errors, weighted                 simd.Matrix
	half, gradient, direction, curve simd.Matrix
	small                            simd.Matrix
	ones                             []float32
}

func newWorkspace(sides *[2]loading) *workspace {
	r, m, c, n := sides[0].wide.Rows, sides[0].wide.Cols, sides[1].wide.Rows, sides[1].wide.Cols
	w := &workspace{
		sides:      sides,
		transposed: withSpareRow(n, m), full: simd.NewMatrix(m, n), errors: simd.NewMatrix(m, n), weighted: simd.NewMatrix(m, n),
		half: simd.NewMatrix(r, n), gradient: simd.NewMatrix(r, c), direction: simd.NewMatrix(r, c),
		curve: simd.NewMatrix(r, c), small: simd.NewMatrix(r, c), ones: make([]float32, max(r, c)),
	}
	for s, side := range sides {
		length := side.wide.Cols
		w.spreads[s], w.loads[s] = simd.NewMatrix(2, length), simd.NewMatrix(1, length)
		w.scaled[s] = simd.NewMatrix(side.wide.Rows, length)
		dense.Fill(w.spreads[s].Row(1), float32(math.Sqrt(roundingVariance)))
	}
	dense.Fill(w.ones, 1)
	return w
}

func (w *workspace) updateSpread(q *posterior, s int) {
	side, scaled := w.sides[s].wide, w.scaled[s]
	simd.Mul(scaled, q.covariances[s], side)
	simd.Multiply(scaled.Data, scaled.Data, side.Data)
	simd.Mul(w.spreads[s].Slice(0, 1, 0, side.Cols), simd.AsMatrix(w.ones, 1, side.Rows), scaled)
}

// load returns, for each row or column of side s, its weights summed with the
// other side's spread.
func (w *workspace) load(q *posterior, s int) []float32 {
	spread, load := w.spreads[1-s].Row(0), w.loads[s].Data
	if s == 1 {
		simd.Mul(w.loads[s], simd.AsMatrix(spread, 1, len(spread)), q.weight)
		return load
	}
	for i := range load {
		load[i] = simd.Dot(spread, q.weight.Data[i*len(spread):])
	}
	return load
}

// updateCovariances sets T = cσ(Lᵀ diag(load) L + σ·tr(S)·I)⁻¹ and then S likewise
// (the paper's 12 and 13). Only S ⊗ T is identified, so it keeps them equally large.
func (w *workspace) updateCovariances(q *posterior, sigma float32) {
	for s, side := range w.sides {
		w.updateSpread(q, 1-s)
		load, covariance, other := w.load(q, s), q.covariances[s], q.covariances[1-s]
		simd.MultiplyRows(w.scaled[s], side.wide.Data, load)
		simd.Mul(covariance, w.scaled[s], side.tall)
		logDet := dense.InvertRidged(covariance, sigma*dense.Trace(other))
		q.logDets[s] = -logDet
		q.rescale(s, float64(sigma)*float64(other.Rows))
	}
	size := func(s int) float64 { return float64(dense.Trace(q.covariances[s])) / float64(q.covariances[s].Rows) }
	balance := math.Sqrt(size(1) / size(0))
	q.rescale(0, balance)
	q.rescale(1, 1/balance)
}

func (q *posterior) rescale(s int, factor float64) {
	dense.Scale(q.covariances[s].Data, float32(factor))
	q.logDets[s] += float64(q.covariances[s].Rows) * math.Log(factor)
}

// expand sets w.full = L B Rᵀ.
func (w *workspace) expand(core simd.Matrix) {
	simd.Mul(w.half, core, w.sides[1].wide)
	simd.Mul(w.full, w.sides[0].tall, w.half)
}

// residual sets w.errors = Y − L B Rᵀ, which updateCore and updateWeights start from.
func (w *workspace) residual(q *posterior) {
	w.expand(q.core)
	simd.Subtract(w.errors.Data, q.centred.Data, w.full.Data)
}

// contract sets dst = Lᵀ x R.
func (w *workspace) contract(dst, x simd.Matrix) {
	simd.Mul(w.half, w.sides[0].wide, x)
	simd.Mul(dst, w.half, w.sides[1].tall)
}

// updateCore moves B towards the solution of Lᵀ(weight ∘ (Y − L B Rᵀ))R = σB (the
// paper's 14) by conjugate gradients. G ↦ T G S is nearly the system's inverse.
// It keeps w.errors up to date.
func (w *workspace) updateCore(q *posterior, sigma float32, steps int) {
	simd.Multiply(w.weighted.Data, w.errors.Data, q.weight.Data)
	w.contract(w.gradient, w.weighted)
	simd.Axpy(w.gradient.Data, -sigma, q.core.Data)
	var before float32
	for step := range steps {
		simd.Mul(w.small, q.covariances[0], w.gradient)
		simd.Mul(w.curve, w.small, q.covariances[1])
		slope := simd.Dot(w.gradient.Data, w.curve.Data)
		if step > 0 {
			simd.Axpy(w.curve.Data, slope/before, w.direction.Data)
		}
		w.direction, w.curve, before = w.curve, w.direction, slope

		w.expand(w.direction)
		simd.Multiply(w.weighted.Data, w.full.Data, q.weight.Data)
		curvature := simd.Dot(w.weighted.Data, w.full.Data) + sigma*simd.Dot(w.direction.Data, w.direction.Data)
		const solved = 1e-20 // smaller products are close to underflow
		if slope < solved || curvature < solved {
			return
		}
		length := slope / curvature
		simd.Axpy(q.core.Data, length, w.direction.Data)
		simd.Axpy(w.errors.Data, -length, w.full.Data)
		if step < steps-1 {
			w.contract(w.curve, w.weighted)
			simd.Axpy(w.gradient.Data, -length, w.curve.Data)
			simd.Axpy(w.gradient.Data, -length*sigma, w.direction.Data)
		}
	}
}

// updateWeights sets q(β) (the paper's 16) from ψ = residual² + the variance of
// L Z Rᵀ, and returns the sum of √ψ.
func (w *workspace) updateWeights(q *posterior) float64 {
	w.updateSpread(q, 0)
	w.updateSpread(q, 1)
	expected := w.full
	simd.Mul(expected, w.spreads[0].T(), w.spreads[1])
	simd.AddProducts(expected.Data, w.errors.Data, w.errors.Data)
	simd.InverseRoots(q.weight.Data, expected.Data)
	q.dropMissing()
	return float64(simd.Dot(q.weight.Data, expected.Data))
}
