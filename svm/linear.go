package svm

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/simd"
)

// Linear is a hyperplane.
type Linear struct {
	Weights []float32
	Bias    float64
	// Converged is false if training stopped at MaxIterations.
	Converged bool
}

// Decision returns Weights·x + Bias. It panics if x differs in length from the samples.
func (l *Linear) Decision(x []float32) float64 {
	mustMatch(x, l.Weights)
	return float64(simd.Dot(l.Weights, x)) + l.Bias
}

func mustMatch(x, sample []float32) {
	if len(x) != len(sample) {
		panic(fmt.Sprintf("svm: the vector has %d values, and the samples had %d", len(x), len(sample)))
	}
}

// squaredNorms returns x·x for each sample, and checks that they can be trained on.
func squaredNorms(samples [][]float32) ([]float32, error) {
	norms := make([]float32, len(samples))
	for i, x := range samples {
		if len(x) != len(samples[0]) || len(x) == 0 {
			return nil, fmt.Errorf("svm: sample %d has %d values, and the first has %d", i, len(x), len(samples[0]))
		}
		if norms[i] = simd.Dot(x, x); !finite(float64(norms[i])) {
			return nil, fmt.Errorf("svm: sample %d has a value that is NaN or too large", i)
		}
	}
	return norms, nil
}

// FitLinear minimises (|w|² + b²)/2 + Σ C_i max(0, 1 − y_i (w·x_i + b)) by dual
// coordinate descent (Hsieh et al., 2008). A pass costs one dot product for each
// sample that may still be a support vector. As the bias is penalised too, samples
// are best of about unit length.
func FitLinear(samples [][]float32, labels []bool, opts Options) (*Linear, error) {
	costs, err := opts.costs(labels, len(samples))
	if err != nil {
		return nil, err
	}
	norms, err := squaredNorms(samples)
	if err != nil {
		return nil, err
	}
	var (
		plane  = &Linear{Weights: make([]float32, len(samples[0]))}
		alphas = make([]float64, len(samples))
		random = rand.New(rand.NewPCG(1, 1))
		order  = random.Perm(len(samples))
		active = len(order)
		// A sample at a bound rests if its slope lies beyond the last pass's extremes.
		restBelow, restAbove = math.Inf(-1), math.Inf(1)
	)
	for range cmp.Or(opts.MaxIterations, 1000) {
		random.Shuffle(active, func(i, j int) { order[i], order[j] = order[j], order[i] })
		lowest, highest := 0.0, 0.0
		for at := 0; at < active; at++ {
			i := order[at]
			y := sign(labels[i])
			slope := y*plane.Decision(samples[i]) - 1
			if alphas[i] == 0 && slope > restAbove || alphas[i] == costs[i] && slope < restBelow {
				active--
				order[at], order[active] = order[active], order[at]
				at--
				continue
			}
			if alpha := min(max(alphas[i]-slope/float64(norms[i]+1), 0), costs[i]); alpha != alphas[i] {
				lowest, highest = min(lowest, slope), max(highest, slope)
				simd.Axpy(plane.Weights, float32(y*(alpha-alphas[i])), samples[i])
				plane.Bias += y * (alpha - alphas[i])
				alphas[i] = alpha
			}
		}
		restBelow, restAbove = cmp.Or(lowest, math.Inf(-1)), cmp.Or(highest, math.Inf(1))
		if highest-lowest <= cmp.Or(opts.Tolerance, 0.1) {
			if plane.Converged = active == len(order); plane.Converged {
				break
			}
			active, restBelow, restAbove = len(order), math.Inf(-1), math.Inf(1)
		}
	}
	return plane, nil
}
