package bggmm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Options says what to fit. Only Components is needed.
type Options struct {
	Components int
	Family     Family
	// Bounds has the support of each dimension, for the family BGGMM. The default
	// is the range of the samples, widened by half a level.
	Bounds []Interval
	// Start, if not nil, replaces k-means, Components, Bounds and Restarts. Its
	// components keep their supports, which may differ from one to the next.
	Start *Mixture
	// Restarts is the number of further starts to try. The likeliest result is kept.
	Restarts int
	// MaxIterations is 100 by default.
	MaxIterations int
	// Tolerance is the gain in mean log-likelihood below which EM stops: 1e-4 for each
	// dimension by default. With −Inf it runs for MaxIterations.
	Tolerance float64
	// Levels fixes the number of levels of a dimension, from 2 to 4096. By default it
	// is 256, and is raised to as many as 4096 where a component turns out narrow.
	Levels int
	// Seed decides the starts.
	Seed uint64
}

// Report says how a fit went. Likelihoods are those of the samples as rounded to levels.
type Report struct {
	// LogLikelihood is the mean over the samples.
	LogLikelihood float64
	// History has the mean log-likelihood at the start and after each iteration, since
	// the number of levels last changed.
	History   []float64
	Converged bool
	// BIC is the Bayesian information criterion. Lower is better.
	BIC float64
}

// Fit estimates a mixture by EM. The result has fewer components than were asked
// for if some were left without samples.
func Fit(samples Samples, opts Options) (*Mixture, Report, error) {
	if opts.Start != nil {
		opts.Components, opts.Bounds, opts.Restarts = opts.Start.Len(), nil, 0
	}
	if err := opts.check(samples); err != nil {
		return nil, Report{}, err
	}
	opts.MaxIterations = cmp.Or(opts.MaxIterations, 100)
	opts.Tolerance = cmp.Or(opts.Tolerance, 1e-4*float64(samples.Dim))
	g, err := gridFor(samples, cmp.Or(opts.Levels, defaultLevels))
	if err != nil {
		return nil, Report{}, err
	}
	var (
		best       *Mixture
		bestReport Report
		s          stepper
	)
	for attempt := range opts.Restarts + 1 {
		m, err := start(samples, g, opts, rand.New(rand.NewPCG(opts.Seed, uint64(attempt))))
		if err != nil {
			return nil, Report{}, err
		}
		var report Report
		for again := true; again; {
			m, report = s.climb(m, samples, opts)
			if again = opts.Levels == 0; again {
				m.grid, again = m.grid.refined(m.curves)
			}
		}
		if best == nil || report.LogLikelihood > bestReport.LogLikelihood {
			best, bestReport = m, report
		}
	}
	n := float64(samples.Len())
	bestReport.BIC = float64(best.freeParameters())*math.Log(n) - 2*n*bestReport.LogLikelihood
	return best, bestReport, nil
}

// Select fits a mixture for each of the numbers of components, and returns the one
// with the lowest BIC.
func Select(samples Samples, components []int, opts Options) (best *Mixture, bestReport Report, err error) {
	if len(components) == 0 || opts.Start != nil {
		return nil, Report{}, errors.New("bggmm: Select needs numbers of components to choose from, and no Start")
	}
	for _, opts.Components = range components {
		m, report, err := Fit(samples, opts)
		if err != nil {
			return nil, Report{}, err
		}
		if best == nil || report.BIC < bestReport.BIC {
			best, bestReport = m, report
		}
	}
	return best, bestReport, nil
}

func (m *Mixture) freeParameters() int {
	each, count := 3, m.Len()-1
	if m.family == GMM {
		each = 2
	}
	for _, a := range m.grid {
		if !a.constant() {
			count += each * m.Len()
		}
	}
	return count
}

func (o Options) check(samples Samples) error {
	switch {
	case samples.Dim < 1 || len(samples.Values)%samples.Dim != 0:
		return fmt.Errorf("bggmm: %d values are not a whole number of samples of %d dimensions", len(samples.Values), samples.Dim)
	case o.Components < 1:
		return errors.New("bggmm: Components must be at least 1")
	case samples.Len() < 2*o.Components:
		return fmt.Errorf("bggmm: %d samples are too few for %d components: each needs two", samples.Len(), o.Components)
	case o.Family > GMM:
		return fmt.Errorf("bggmm: there is no family %d", o.Family)
	case o.Restarts < 0 || o.MaxIterations < 0:
		return errors.New("bggmm: Restarts and MaxIterations cannot be negative")
	case o.Levels != 0 && (o.Levels < 2 || o.Levels > maxLevels):
		return fmt.Errorf("bggmm: Levels must be from 2 to %d", maxLevels)
	case o.Bounds != nil && (o.Family != BGGMM || len(o.Bounds) != samples.Dim):
		return fmt.Errorf("bggmm: Bounds needs the family BGGMM, and an interval for each of the %d dimensions", samples.Dim)
	case o.Start != nil && (o.Start.Dim() != samples.Dim || o.Start.family < o.Family):
		return errors.New("bggmm: Start must have the samples' dimensions, and belong to the family that is fitted")
	case o.Start != nil && o.Start.family == BGGMM:
		return checkCovered(samples, o.Start.Components())
	case o.Bounds != nil:
		var box Component
		for d, bounds := range o.Bounds {
			if !(bounds.Low < bounds.High) {
				return fmt.Errorf("bggmm: the bounds of dimension %d, %v, hold nothing", d, bounds)
			}
			box.Marginals = append(box.Marginals, Marginal{Support: bounds})
		}
		return checkCovered(samples, []Component{box})
	}
	return nil
}

// checkCovered makes sure that each sample lies within some component's support.
func checkCovered(samples Samples, components []Component) error {
	for i := range samples.Len() {
		covers := func(c Component) bool {
			for d, v := range samples.At(i) {
				// The bounds are rounded as the samples were, so that 0.1 lies within [0, 0.1].
				if support := c.Marginals[d].Support; v < float32(support.Low) || v > float32(support.High) {
					return false
				}
			}
			return true
		}
		if !slices.ContainsFunc(components, covers) {
			return fmt.Errorf("bggmm: sample %d lies outside the bounds: widen them, or remove it", i)
		}
	}
	return nil
}
