package hybrid

import (
	"context"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/svm"
)

// maxExactExamples is where the linear solver takes over from SMO, whose matrix grows
// with the square of their number.
const maxExactExamples = 1000

// FisherVectors returns the normalised Fisher vector of each set. The Fisher kernel
// is their dot product.
func FisherVectors(table *bggmm.Table, sets []bggmm.Samples) [][]float32 {
	vectors := make([][]float32, len(sets))
	parallel.For(len(sets), func(i int) {
		vectors[i] = table.Fisher(nil, sets[i])
		bggmm.Normalise(vectors[i])
	})
	return vectors
}

type fisherRule struct {
	table *bggmm.Table
	plane svm.Linear
}

func (r fisherRule) decide(sets []bggmm.Samples) (decisions []float64) {
	for _, vector := range FisherVectors(r.table, sets) {
		decisions = append(decisions, r.plane.Decision(vector))
	}
	return decisions
}

func learnFisher(ctx context.Context, examples []Example, opts Options) (learned, error) {
	mixture, err := fitMixture(examples, bggmm.BGGMM, opts)
	if err != nil {
		return learned{}, err
	}
	fitPlane := exactPlane
	if len(examples) > maxExactExamples {
		fitPlane = descentPlane
	}
	plane, err := fitPlane(ctx, examples, FisherVectors(mixture.Table(), setsOf(examples)), opts.Seed)
	if err != nil {
		return learned{}, err
	}
	return learned{Mixtures: []*bggmm.Mixture{mixture}, Weights: plane.Weights, Bias: plane.Bias}, nil
}

func exactPlane(ctx context.Context, examples []Example, vectors [][]float32, seed uint64) (*svm.Linear, error) {
	labels := labelsOf(examples)
	matrix := square(len(vectors), func(i, j int) float32 { return simd.Dot(vectors[i], vectors[j]) })
	best, _, err := tune(ctx, examples, seed, matrixTrial(matrix, labels))
	if err != nil {
		return nil, err
	}
	solution, err := svm.Solve(matrix, labels, best)
	if err != nil {
		return nil, err
	}
	plane := &svm.Linear{Weights: make([]float32, len(vectors[0])), Bias: solution.Bias}
	for i, c := range solution.Coefficients {
		simd.Axpy(plane.Weights, float32(c), vectors[i])
	}
	return plane, nil
}

func descentPlane(ctx context.Context, examples []Example, vectors [][]float32, seed uint64) (*svm.Linear, error) {
	labels := labelsOf(examples)
	best, _, err := tune(ctx, examples, seed, func(f fold, opts svm.Options) (decisions []float64, err error) {
		plane, err := svm.FitLinear(pick(vectors, f.train), pick(labels, f.train), opts)
		if err != nil {
			return nil, err
		}
		for _, i := range f.test {
			decisions = append(decisions, plane.Decision(vectors[i]))
		}
		return decisions, nil
	})
	if err != nil {
		return nil, err
	}
	return svm.FitLinear(vectors, labels, best)
}
