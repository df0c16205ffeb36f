package bggmm

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Samples is a set of vectors of one length.
type Samples struct {
	// Values holds them end to end: dimension d of sample i is Values[i*Dim+d].
	Values []float32
	Dim    int
}

// Len returns the number of samples.
func (s Samples) Len() int { return len(s.Values) / max(s.Dim, 1) }

// At returns sample i, without copying it.
func (s Samples) At(i int) []float32 { return s.Values[i*s.Dim : (i+1)*s.Dim] }

// Slice returns the samples in [from, to), without copying them.
func (s Samples) Slice(from, to int) Samples { return Samples{s.Values[from*s.Dim : to*s.Dim], s.Dim} }

// Pool returns about n samples to fit one mixture to many sets: an equal share of n,
// evenly spaced, from each set, or all of a set that has fewer.
func Pool(sets []Samples, n int) (pool Samples) {
	for _, set := range sets {
		share := min(set.Len(), 1+n/len(sets))
		for i := range share {
			pool = Samples{append(pool.Values, set.At((2*i+1)*set.Len()/(2*share))...), set.Dim}
		}
	}
	return pool
}

// Family says which parameters a mixture has.
type Family uint8

// The families, from the most general.
const (
	// BGGMM has bounds, and a shape for each component and dimension.
	BGGMM Family = iota
	// GGMM has no bounds.
	GGMM
	// GMM has no bounds and λ = 2: the Gaussian mixture with diagonal covariances.
	GMM
)

// Component is one term of a mixture.
type Component struct {
	Weight float64
	// Marginals has one distribution for each dimension.
	Marginals []Marginal
}

// Mixture is a weighted sum of components. It never changes, and is safe for
// concurrent use. Its methods panic on a sample of the wrong length.
type Mixture struct {
	family  Family
	weights []float64
	curves  [][]curve // by component, then dimension
	grid    grid
}

// New returns the mixture of the components, with weights scaled to a sum of 1.
// Its family is the narrowest that holds them.
func New(components []Component) (*Mixture, error) {
	m, err := assemble(components)
	if err != nil {
		return nil, err
	}
	m.family = GMM
	for _, c := range slices.Concat(m.curves...) {
		if c.Support != Unbounded() {
			m.family = BGGMM
		} else if c.Shape != 2 {
			m.family = min(m.family, GGMM)
		}
	}
	floats.Scale(1/floats.Sum(m.weights), m.weights)
	m.grid = gridAround(m.curves)
	return m, nil
}

// assemble checks the components, and returns a mixture that lacks a family and a grid.
func assemble(components []Component) (*Mixture, error) {
	if len(components) == 0 || len(components[0].Marginals) == 0 {
		return nil, errors.New("bggmm: a mixture needs a component and a dimension")
	}
	m := &Mixture{}
	for k, component := range components {
		if !positive(component.Weight) || len(component.Marginals) != len(components[0].Marginals) {
			return nil, fmt.Errorf("bggmm: component %d needs a positive weight and %d marginals", k, len(components[0].Marginals))
		}
		curves := make([]curve, len(component.Marginals))
		for d, marginal := range component.Marginals {
			if positive(marginal.Scale) && positive(marginal.Shape) && finite(marginal.Mean) && marginal.Support.Low < marginal.Support.High {
				curves[d] = marginal.prepare()
			}
			if !positive(curves[d].mass) || !finite(curves[d].logPeak) {
				return nil, fmt.Errorf("bggmm: component %d, dimension %d: %+v needs a positive scale and shape, and a support near its mean", k, d, marginal)
			}
		}
		m.weights, m.curves = append(m.weights, component.Weight), append(m.curves, curves)
	}
	return m, nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func positive(x float64) bool { return x > 0 && finite(x) }

// Family returns the family that the mixture was fitted in.
func (m *Mixture) Family() Family { return m.family }

// Dim returns the length of a sample.
func (m *Mixture) Dim() int { return len(m.grid) }

// Len returns the number of components.
func (m *Mixture) Len() int { return len(m.weights) }

// Components returns a copy of the parameters.
func (m *Mixture) Components() []Component {
	components := make([]Component, m.Len())
	for k, curves := range m.curves {
		components[k].Weight = m.weights[k]
		for _, c := range curves {
			components[k].Marginals = append(components[k].Marginals, c.Marginal)
		}
	}
	return components
}

func (m *Mixture) mustFit(dim int) {
	if dim != m.Dim() {
		panic(fmt.Sprintf("bggmm: samples have %d dimensions and the mixture has %d", dim, m.Dim()))
	}
}

// joint returns log(weight · density) for each component, at x as read moves it.
func (m *Mixture) joint(x []float32, read func(d int, value float64) float64) []float64 {
	m.mustFit(len(x))
	logs := make([]float64, m.Len())
	for k, weight := range m.weights {
		logs[k] = math.Log(weight)
	}
	for d, value := range x {
		at := read(d, float64(value))
		for k := range logs {
			logs[k] += m.curves[k][d].logDensity(at)
		}
	}
	return logs
}

// LogDensity returns log p(x). It is −Inf outside the bounds, and for NaN.
func (m *Mixture) LogDensity(x []float32) float64 {
	return floats.LogSumExp(m.joint(x, func(_ int, value float64) float64 { return value }))
}

// Responsibilities returns the probability of each component, given x. A value
// outside the bounds counts as the nearest one within them. If no component
// covers x even so, the weights are returned.
func (m *Mixture) Responsibilities(x []float32) []float64 {
	logs := m.joint(x, func(d int, value float64) float64 { return m.hull(d).clamp(value) })
	total := floats.LogSumExp(logs)
	if !finite(total) {
		return slices.Clone(m.weights)
	}
	for k := range logs {
		logs[k] = math.Exp(logs[k] - total)
	}
	return logs
}

// hull returns the least interval that holds every component's support in dimension d.
func (m *Mixture) hull(d int) Interval {
	hull := m.curves[0][d].Support
	for _, curves := range m.curves {
		hull = Interval{min(hull.Low, curves[d].Support.Low), max(hull.High, curves[d].Support.High)}
	}
	return hull
}

// Sample draws n samples.
func (m *Mixture) Sample(n int, source rand.Source) Samples {
	random, choice := rand.New(source), distuv.NewCategorical(m.weights, source)
	samples := Samples{make([]float32, 0, n*m.Dim()), m.Dim()}
	for range n {
		curves := m.curves[int(choice.Rand())]
		for d := range curves {
			samples.Values = append(samples.Values, roundWithin(curves[d].sample(random), curves[d].Support))
		}
	}
	return samples
}

// roundWithin returns the float32 nearest to x that does not leave the support.
func roundWithin(x float64, support Interval) float32 {
	rounded := float32(x)
	if !support.contains(float64(rounded)) {
		return math.Nextafter32(rounded, float32(math.Copysign(math.Inf(1), x-float64(rounded))))
	}
	return rounded
}
