// Package svm trains two-class support vector machines.
//
// [Solve] is C-SVC on any kernel matrix, and [Fit] the same on vectors with a
// [Kernel]. Both minimise
//
//	1/2 Σ c_i c_j K_ij − Σ |c_i|    subject to    Σ c_i = 0,    0 ≤ y_i c_i ≤ C_i
//
// by sequential minimal optimisation, with shrinking and the second-order choice of
// pairs of Fan, Chen and Lin (2005). [FitLinear] is for many samples and no kernel.
// [Calibrate] turns decision values into probabilities.
//
// A label is true for the class that positive decision values stand for.
package svm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// Options steers training. The zero value is usable.
type Options struct {
	// C is the cost of a sample on the wrong side of its margin. The default is 1.
	C float64
	// PositiveWeight and NegativeWeight multiply C for each class. The defaults are 1.
	PositiveWeight, NegativeWeight float64
	// Balanced multiplies C further, so that both classes weigh the same in all.
	Balanced bool
	// Tolerance is the violation of the optimality conditions at which training
	// stops: by default 0.001, or 0.1 for FitLinear.
	Tolerance float64
	// MaxIterations limits the pairs that Solve and Fit update (ten million by
	// default), or FitLinear's passes over the samples (1000).
	MaxIterations int
	// CacheBytes limits the kernel rows that are kept. The default is 200 MB.
	CacheBytes int
}

// costs returns C_i for each of n samples.
func (o Options) costs(labels []bool, n int) ([]float64, error) {
	if len(labels) != n {
		return nil, fmt.Errorf("svm: %d samples have %d labels", n, len(labels))
	}
	for _, value := range []float64{o.C, o.PositiveWeight, o.NegativeWeight, o.Tolerance, float64(o.MaxIterations), float64(o.CacheBytes)} {
		if !(value >= 0 && finite(value)) {
			return nil, fmt.Errorf("svm: an option is %v, but must be finite and not negative", value)
		}
	}
	positives, negatives := count(labels)
	if positives == 0 || negatives == 0 {
		return nil, errors.New("svm: training needs samples of both classes")
	}
	positive, negative := cmp.Or(o.C, 1)*cmp.Or(o.PositiveWeight, 1), cmp.Or(o.C, 1)*cmp.Or(o.NegativeWeight, 1)
	if o.Balanced {
		positive *= float64(n) / (2 * positives)
		negative *= float64(n) / (2 * negatives)
	}
	costs := make([]float64, n)
	for i, label := range labels {
		if costs[i] = negative; label {
			costs[i] = positive
		}
	}
	return costs, nil
}

func count(labels []bool) (positives, negatives float64) {
	for _, label := range labels {
		if label {
			positives++
		}
	}
	return positives, float64(len(labels)) - positives
}

func sign(label bool) float64 {
	if label {
		return 1
	}
	return -1
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
