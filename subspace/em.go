package subspace

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// The paper's Gamma prior on ρ.
	priorShape, priorRate = 0.5, 0.1

	defaultIterations = 100
	defaultTolerance  = 1e-4

	// Samples are summed in at most maxShares fixed shares, whatever the number of
	// threads, and in fewer if their sums would exceed maxShareFloats together.
	maxShares      = 16
	maxShareFloats = 1 << 25
)

// fitter is the state of variational EM.
type fitter struct {
	mean       []float32
	sides      [2]loading
	posteriors []*posterior
	shares     []*share
	entries    float64 // those that are not missing
	sigma      float64 // 1/√E[ρ]
}

// share is some of the samples, with their part of each sum.
type share struct {
	*workspace
	posteriors []*posterior
	equations  [2]*rowEquations
}

func fitLaplace(ctx context.Context, samples []Matrix, opts Options, flatten bool) (*Laplace, error) {
	if _, err := check(samples, opts, !flatten); err != nil {
		return nil, err
	}
	rows := samples[0].Rows
	if flatten {
		rows, opts.Rows = 1, 1
	}
	f := newFitter(samples, rows, opts)
	var bounds []float64
	for i := range cmp.Or(max(opts.MaxIterations, 0), defaultIterations) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		bounds = append(bounds, f.iterate(opts.RefitMean)/f.entries)
		if i > 0 && bounds[i]-bounds[i-1] < cmp.Or(opts.Tolerance, defaultTolerance) {
			break
		}
	}
	return &Laplace{
		Mean: Matrix{f.mean, samples[0].Rows, samples[0].Cols},
		Left: f.sides[0].export(), Right: f.sides[1].export(), Sigma: f.sigma, Bounds: bounds,
	}, nil
}

// newFitter starts from GLRAM about the median, which halves the iterations that
// the paper's random start needs.
func newFitter(samples []Matrix, rows int, opts Options) *fitter {
	size := len(samples[0].Data)
	cols := size / rows
	f := &fitter{mean: medians(samples), posteriors: make([]*posterior, len(samples))}
	stack, present := simd.NewMatrix(len(samples)*rows, cols), make([][]float32, len(samples))
	parallel.For(len(samples), func(k int) {
		present[k] = centre(stack.Data[k*size:][:size], samples[k].Data, f.mean)
	})
	left, right := alternate(stack, rows, opts, principalDirections)
	f.sides = [2]loading{newLoading(left), newLoading(right)}
	for k := range samples {
		q := newPosterior(&f.sides, 1)
		q.centred, q.present = simd.AsMatrix(stack.Data[k*size:], rows, cols), present[k]
		f.posteriors[k] = q
		if f.entries += float64(size); q.present != nil {
			f.entries += float64(simd.Dot(q.present, q.present)) - float64(size)
		}
	}
	f.entries = max(f.entries, 1)
	count := min(maxShares, (len(samples)+15)/16, max(1, maxShareFloats/(left.Rows*len(left.Data)+right.Rows*len(right.Data))))
	for i := range count {
		f.shares = append(f.shares, &share{
			workspace:  newWorkspace(&f.sides),
			posteriors: f.posteriors[i*len(samples)/count : (i+1)*len(samples)/count],
			equations:  [2]*rowEquations{newRowEquations(&f.sides, 0), newRowEquations(&f.sides, 1)},
		})
	}
	f.updateSigma(f.sum(func(s *share, q *posterior) float64 {
		s.contract(q.core, q.centred)
		s.residual(q)
		clear(q.covariances[0].Data)
		return s.updateWeights(q)
	}))
	for _, q := range f.posteriors {
		q.covariances[0] = identity(left.Rows)
		q.rescale(0, f.sigma)
		q.rescale(1, f.sigma)
	}
	f.whiten()
	f.updateSigma(f.sum(func(s *share, q *posterior) float64 {
		s.residual(q)
		return s.updateWeights(q)
	}))
	return f
}

// medians returns the median of each entry over the samples that have it.
func medians(samples []Matrix) []float32 {
	const block = 16 // entries in a cache line
	mean := make([]float32, len(samples[0].Data))
	parallel.Ranges(len(mean), 16*block, func(from, to int) {
		values, counts := simd.NewMatrix(block, len(samples)), [block]int{}
		for ; from < to; from += block {
			clear(counts[:])
			for _, x := range samples {
				for i, v := range x.Data[from:min(from+block, to)] {
					if !isMissing(v) {
						values.Data[i*len(samples)+counts[i]] = v
						counts[i]++
					}
				}
			}
			for i, count := range counts {
				if count > 0 {
					mean[from+i] = dense.Quantile(values.Row(i)[:count], 0.5)
				}
			}
		}
	})
	return mean
}

// sum calls term for every sample, on all cores, and adds up what it returns.
func (f *fitter) sum(term func(*share, *posterior) float64) float64 {
	parts := make([]float64, len(f.shares))
	parallel.For(len(f.shares), func(i int) {
		for _, q := range f.shares[i].posteriors {
			parts[i] += term(f.shares[i], q)
		}
	})
	total := 0.0
	for _, part := range parts {
		total += part
	}
	return total
}

// iterate makes one E-step and one M-step, and returns the bound between them.
func (f *fitter) iterate(refitMean bool) float64 {
	sigma := float32(f.sigma)
	roots := f.sum(func(s *share, q *posterior) float64 {
		s.updateCovariances(q, sigma)
		s.residual(q)
		s.updateCore(q, sigma, coreSteps)
		roots := s.updateWeights(q)
		s.addLeft(q)
		return roots
	})
	f.updateSigma(roots)
	bound := f.bound(2 * roots / f.sigma)
	f.solve(0)
	f.sum(func(s *share, q *posterior) float64 {
		s.addRight(q)
		return 0
	})
	f.solve(1)
	if refitMean {
		f.updateMean()
	}
	f.whiten()
	return bound
}

// updateSigma sets q(ρ) to its joint optimum with q(β), given the sum of √ψ. The
// paper's alternation of 16 and 18 has the same fixed point.
func (f *fitter) updateSigma(roots float64) {
	half, shape := roots/2, priorShape+f.entries/2
	f.sigma = (half + math.Sqrt(half*half+4*shape*priorRate)) / (2 * shape)
}

// bound returns the evidence lower bound, given misfit = Σ(ρβψ + 1/β).
func (f *fitter) bound(misfit float64) float64 {
	shape := priorShape + f.entries/2
	rate := shape * f.sigma * f.sigma
	logGamma := func(x float64) float64 { v, _ := math.Lgamma(x); return v }
	divergence := (shape-priorShape)*mathext.Digamma(shape) - logGamma(shape) + logGamma(priorShape) +
		priorShape*math.Log(rate/priorRate) + shape*(priorRate-rate)/rate
	divergence += f.sum(func(_ *share, q *posterior) float64 { return q.divergence() })
	return f.entries*((mathext.Digamma(shape)-math.Log(rate))/2-math.Ln2) - misfit/2 - divergence
}

// updateMean moves M by the weighted mean residual, and by the mean of B.
func (f *fitter) updateMean() {
	w := f.shares[0].workspace
	step, weights := make([]float32, len(f.mean)), make([]float32, len(f.mean))
	core := simd.NewMatrix(w.small.Rows, w.small.Cols)
	for _, q := range f.posteriors {
		w.residual(q)
		simd.AddProducts(step, w.errors.Data, q.weight.Data)
		simd.Axpy(weights, 1, q.weight.Data)
		simd.Axpy(core.Data, 1/float32(len(f.posteriors)), q.core.Data)
	}
	w.expand(core)
	for i, weight := range weights {
		step[i] = step[i]/max(weight, math.SmallestNonzeroFloat32) + w.full.Data[i]
	}
	simd.Axpy(f.mean, 1, step)
	for _, q := range f.posteriors {
		simd.Axpy(q.centred.Data, -1, step)
		simd.Axpy(q.core.Data, -1, core.Data)
	}
}

// whiten moves the covariance of Z over all samples into L and R. That leaves
// L Z Rᵀ as it is and brings q(Z) as near to its prior as it can be, which plain EM
// takes many iterations to do.
func (f *fitter) whiten() {
	for s := range f.sides {
		side := f.sides[s].wide
		moment, spare := simd.NewMatrix(side.Rows, side.Rows), simd.NewMatrix(side.Rows, side.Rows)
		for _, q := range f.posteriors {
			core := q.coreFrom(s)
			simd.MulAdd(moment, core, core.T())
			simd.Axpy(moment.Data, dense.Trace(q.covariances[1-s]), q.covariances[s].Data)
		}
		dense.Scale(moment.Data, 1/float32(len(f.posteriors)*f.sides[1-s].wide.Rows))
		factor := dense.Cholesky(moment)
		inverse := newLoading(dense.InvertLower(factor))
		logDet := 0.0
		for i := range factor.Rows {
			logDet += 2 * math.Log(float64(factor.At(i, i)))
		}
		f.sides[s] = newLoading(product(factor.T(), side))
		core := f.shares[0].small
		for _, q := range f.posteriors {
			if copy(core.Data, q.core.Data); s == 0 {
				simd.Mul(q.core, inverse.wide, core)
			} else {
				simd.Mul(q.core, core, inverse.tall)
			}
			simd.Mul(spare, inverse.wide, q.covariances[s])
			simd.Mul(q.covariances[s], spare, inverse.tall)
			q.logDets[s] -= logDet
		}
	}
	left, right := f.sides[0].wide.Data, f.sides[1].wide.Data
	// Where all samples are the same, L and R shrink towards nothing.
	if ratio := float64(simd.Dot(right, right)) / float64(simd.Dot(left, left)); ratio > 0 && !math.IsInf(ratio, 0) {
		for s, power := range []float64{0.25, -0.25} {
			dense.Scale(f.sides[s].wide.Data, float32(math.Pow(ratio, power)))
			f.sides[s] = newLoading(f.sides[s].wide)
		}
	}
}

// coreFrom returns B for side 0 and Bᵀ for side 1.
func (q *posterior) coreFrom(s int) simd.Matrix {
	if s == 0 {
		return q.core
	}
	return q.core.T()
}
