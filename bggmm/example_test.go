package bggmm_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/pentimento/pentimento/bggmm"
)

// A Laplace distribution, cut off at 0 and 3, is recovered from its samples.
func ExampleFit() {
	bounds := bggmm.Interval{Low: 0, High: 3}
	truth, err := bggmm.New([]bggmm.Component{{Weight: 1, Marginals: []bggmm.Marginal{{Mean: 1, Scale: 0.5, Shape: 1, Support: bounds}}}})
	if err != nil {
		log.Fatal(err)
	}
	samples := truth.Sample(100_000, rand.NewPCG(1, 2))

	mixture, _, err := bggmm.Fit(samples, bggmm.Options{Components: 1, Bounds: []bggmm.Interval{bounds}})
	if err != nil {
		log.Fatal(err)
	}
	found := mixture.Components()[0].Marginals[0]
	fmt.Printf("μ %.1f, σ %.1f, λ %.1f\n", found.Mean, found.Scale, found.Shape)
	// Output: μ 1.0, σ 0.5, λ 1.0
}

// A Fisher vector describes a set of any size by how it departs from the mixture.
func ExampleTable_Fisher() {
	standard := bggmm.Marginal{Scale: 1, Shape: 2, Support: bggmm.Unbounded()}
	mixture, err := bggmm.New([]bggmm.Component{{Weight: 1, Marginals: []bggmm.Marginal{standard}}})
	if err != nil {
		log.Fatal(err)
	}
	vector := mixture.Table().Fisher(nil, bggmm.Samples{Values: []float32{1, 2, 3}, Dim: 1})
	fmt.Printf("the mean lies %.0f standard deviations higher\n", vector[1])
	// Output: the mean lies 2 standard deviations higher
}
