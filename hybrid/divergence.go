package hybrid

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/svm"
)

const (
	// relevance is how many descriptors a component needs to move half-way to a set.
	relevance = 16
	// drawsPerSet is the number of samples that stand for a set's mixture in every pair.
	drawsPerSet = 128
	// maxLogRatio caps log(p/q) at one sample. Tails with a high λ fall so steeply that
	// a single sample would otherwise decide a mean.
	maxLogRatio = 50
)

// sharpnesses are the values of A that are tried, over the mean divergence.
var sharpnesses = []float64{1, 0.25, 4}

// Divergences returns the matrix of KL(p‖q) + KL(q‖p) between the mixtures or, for the
// method Bhattacharyya, of −log ∫ sqrt(p q). Each is estimated from n samples of p and
// n of q, so exp(−A·matrix) need not be positive semi-definite. It stops early, with
// a meaningless result, if ctx ends.
func Divergences(ctx context.Context, method Method, mixtures []*bggmm.Mixture, n int) [][]float32 {
	all := draw(mixtures, n)
	halves := all.halves(ctx, method, mixtures)
	return square(len(mixtures), func(i, j int) float32 { return join(method, halves[i][j], halves[j][i]) })
}

// draws has n samples of each of some mixtures, with their log-densities under their own.
type draws struct {
	samples bggmm.Samples
	own     []float32
	n       int
}

// draw gives every mixture the same random numbers, so that a divergence does not
// depend on which others are estimated with it.
func draw(mixtures []*bggmm.Mixture, n int) draws {
	d := draws{own: make([]float32, len(mixtures)*n), n: n}
	values := make([][]float32, len(mixtures))
	parallel.For(len(mixtures), func(i int) {
		samples := mixtures[i].Sample(n, rand.NewPCG(1, 1))
		values[i] = samples.Values
		mixtures[i].Table().LogDensities(d.own[i*n:], samples)
	})
	if len(mixtures) > 0 {
		d.samples = bggmm.Samples{Values: slices.Concat(values...), Dim: mixtures[0].Dim()}
	}
	return d
}

// halves returns at [i][j] the mean, over the samples of the j-th drawn mixture p, of
// log(p/q) or of sqrt(q/p), where q is others[i].
func (d draws) halves(ctx context.Context, method Method, others []*bggmm.Mixture) [][]float32 {
	halves := make([][]float32, len(others))
	parallel.For(len(others), func(i int) {
		if halves[i] = make([]float32, len(d.own)/d.n); ctx.Err() != nil || len(d.own) == 0 {
			return
		}
		terms := others[i].Table().LogDensities(nil, d.samples)
		vek32.Sub_Inplace(terms, d.own)
		simd.Clamp(terms, terms, -maxLogRatio, maxLogRatio)
		if method == Bhattacharyya {
			vek32.MulNumber_Inplace(terms, 0.5)
			vek32.Exp_Inplace(terms)
		} else {
			vek32.Neg_Inplace(terms)
		}
		for j := range halves[i] {
			halves[i][j] = vek32.Mean(terms[j*d.n : (j+1)*d.n])
		}
	})
	return halves
}

// join returns the divergence from its halves in both directions.
func join(method Method, there, back float32) float32 {
	if method == Bhattacharyya {
		return max(0, -float32(math.Log(float64(there+back)/2)))
	}
	return max(0, there+back)
}

func similarity(divergence float32, sharpness float64) float32 {
	return float32(math.Exp(-sharpness * float64(divergence)))
}

func adapt(table *bggmm.Table, sets []bggmm.Samples) []*bggmm.Mixture {
	mixtures := make([]*bggmm.Mixture, len(sets))
	parallel.For(len(sets), func(i int) { mixtures[i] = table.Adapt(sets[i], relevance) })
	return mixtures
}

type divergenceRule struct {
	method Method
	table  *bggmm.Table
	// support has the support vectors' mixtures.
	support      []*bggmm.Mixture
	supportDraws draws
	sharpness    float64
	solution     svm.Solution
}

func (r divergenceRule) decide(sets []bggmm.Samples) []float64 {
	ctx, mixtures := context.Background(), adapt(r.table, sets)
	there, back := r.supportDraws.halves(ctx, r.method, mixtures), draw(mixtures, drawsPerSet).halves(ctx, r.method, r.support)
	decisions := make([]float64, len(sets))
	for i, row := range there {
		for j := range row {
			row[j] = similarity(join(r.method, row[j], back[j][i]), r.sharpness)
		}
		decisions[i] = r.solution.Decision(row)
	}
	return decisions
}

func learnDivergence(ctx context.Context, examples []Example, opts Options) (learned, error) {
	shared, err := fitMixture(examples, bggmm.BGGMM, opts)
	if err != nil {
		return learned{}, err
	}
	mixtures, labels := adapt(shared.Table(), setsOf(examples)), labelsOf(examples)
	divergences := Divergences(ctx, opts.Method, mixtures, drawsPerSet)
	mean := 1e-9 // for examples that are all alike
	for _, row := range divergences {
		mean += float64(vek32.Mean(row)) / float64(len(divergences))
	}
	var (
		l        = learned{Mixtures: []*bggmm.Mixture{shared}}
		solution *svm.Solution
		highest  = -1.0
	)
	for _, sharpness := range sharpnesses {
		matrix := square(len(examples), func(i, j int) float32 { return similarity(divergences[i][j], sharpness/mean) })
		best, accuracy, err := tune(ctx, examples, opts.Seed, matrixTrial(matrix, labels))
		if err == nil && accuracy > highest {
			highest, l.Sharpness = accuracy, sharpness/mean
			solution, err = svm.Solve(matrix, labels, best)
		}
		if err != nil {
			return learned{}, err
		}
	}
	l.Bias = solution.Bias
	for i, c := range solution.Coefficients {
		if c != 0 {
			l.Mixtures, l.Coefficients = append(l.Mixtures, mixtures[i]), append(l.Coefficients, c)
		}
	}
	return l, nil
}
