package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pentimento/pentimento/bggmm"
)

const (
	seeds               = 10
	samplesPerComponent = 3000
)

// parameters are μ, σ and λ.
type parameters [3]float64

// dataSet is one of the paper's mixtures, with the paper's estimates. The paper gives
// no bounds: these cut into a component at each end, so that they matter.
type dataSet struct {
	name         string
	bounds       bggmm.Interval
	truth, paper []parameters
}

var dataSets = []dataSet{
	{"Table 1", bggmm.Interval{Low: 1, High: 4.2}, []parameters{{4, 0.1, 2}, {2, 0.5, 1}}, []parameters{{3.9, 0.08, 2.004}, {1.92, 0.44, 1.92}}},
	{"Table 2", bggmm.Interval{Low: -1.5, High: 3.5}, []parameters{{1, 0.3, 2}, {2, 0.5, 1}, {0.5, 1, 1.5}}, []parameters{{1.5, 0.19, 2.001}, {1.86, 0.67, 1.9}, {1.1, 1.02, 1.99}}},
}

func (d dataSet) mixture(of ...parameters) (*bggmm.Mixture, error) {
	var components []bggmm.Component
	for _, p := range of {
		components = append(components, bggmm.Component{Weight: 1, Marginals: []bggmm.Marginal{{Mean: p[0], Scale: p[1], Shape: p[2], Support: d.bounds}}})
	}
	return bggmm.New(components)
}

// trial fits fresh samples. It returns the estimates in the order of the truth, and
// by how much their exact log-likelihood exceeds the truth's.
func (d dataSet) trial(seed uint64) (estimates []parameters, gain float64, err error) {
	samples, source := bggmm.Samples{Dim: 1}, rand.NewPCG(seed, 0)
	for _, p := range d.truth {
		component, err := d.mixture(p)
		if err != nil {
			return nil, 0, err
		}
		samples.Values = append(samples.Values, component.Sample(samplesPerComponent, source).Values...)
	}
	truth, err := d.mixture(d.truth...)
	if err != nil {
		return nil, 0, err
	}
	// Components that overlap make EM slow, so it is given longer than by default.
	fitted, _, err := bggmm.Fit(samples, bggmm.Options{
		Components: len(d.truth), Bounds: []bggmm.Interval{d.bounds}, Restarts: 2, Tolerance: 1e-7, MaxIterations: 2000, Seed: seed,
	})
	if err != nil {
		return nil, 0, err
	}
	for i := range samples.Len() {
		gain += fitted.LogDensity(samples.At(i)) - truth.LogDensity(samples.At(i))
	}
	// Components are paired by the rank of their means.
	found := fitted.Components()
	slices.SortFunc(found, func(a, b bggmm.Component) int { return cmp.Compare(a.Marginals[0].Mean, b.Marginals[0].Mean) })
	for _, p := range d.truth {
		rank := len(slices.DeleteFunc(slices.Clone(d.truth), func(q parameters) bool { return q[0] >= p[0] }))
		m := found[rank].Marginals[0]
		estimates = append(estimates, parameters{m.Mean, m.Scale, m.Shape})
	}
	return estimates, gain, nil
}

func synthetic() error {
	for _, d := range dataSets {
		estimates, gains := make([][3][seeds]float64, len(d.truth)), make([]float64, seeds)
		for seed := range seeds {
			found, gain, err := d.trial(uint64(seed))
			if err != nil {
				return err
			}
			gains[seed] = gain
			for k, p := range found {
				estimates[k][0][seed], estimates[k][1][seed], estimates[k][2][seed] = p[0], p[1], p[2]
			}
		}
		fmt.Printf("%s, on [%g, %g]\n\n", d.name, d.bounds.Low, d.bounds.High)
		fmt.Println("| Component | | True | Paper | Here, mean ± s.d. | Error of the mean |\n| --- | --- | --: | --: | --: | --: |")
		for k, truth := range d.truth {
			for j, name := range []string{"μ", "σ", "λ"} {
				mean, deviation := stat.MeanStdDev(estimates[k][j][:], nil)
				fmt.Printf("| X%d | %s | %g | %g | %.3f ± %.3f | %.1f %% |\n", k+1, name, truth[j], d.paper[k][j], mean, deviation, 100*math.Abs(mean/truth[j]-1))
			}
		}
		fmt.Printf("\nThe fit's log-likelihood less the true parameters', over %d seeds: from %.1f to %.1f.\n\n", seeds, floats.Min(gains), floats.Max(gains))
	}
	return nil
}
