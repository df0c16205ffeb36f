package bggmm

import (
	"math"
	"runtime"
	"slices"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// emptyCount is the sum of responsibilities below which a component is dropped.
const emptyCount = 1e-6

// stepper holds the memory that the steps of EM share.
type stepper struct {
	// counts is the histogram of responsibilities, laid out as a table's logarithms are.
	counts []float32
	// parts has the histograms of the shards that are being worked on.
	parts [][]float32
}

// expect fills the histogram, and returns the samples' mean log-density.
func (s *stepper) expect(t *Table, samples Samples) float64 {
	const size = 4 * shardSize // large enough to pay for clearing and adding a histogram
	s.counts = resized(s.counts, len(t.logs))
	clear(s.counts)
	logs := make([]float64, (samples.Len()+size-1)/size)
	s.parts = resized(s.parts, min(len(logs), runtime.GOMAXPROCS(0)))
	for wave := 0; wave < len(logs); wave += len(s.parts) {
		parts := s.parts[:min(len(s.parts), len(logs)-wave)]
		parallel.For(len(parts), func(i int) {
			shard := wave + i
			parts[i] = resized(parts[i], len(t.logs))
			clear(parts[i])
			t.eachBatch(samples, shard*size, min((shard+1)*size, samples.Len()), func(b *batch) {
				simd.AddToRows(parts[i], b.shares, b.rows, t.width, samples.Dim)
				logs[shard] += float64(vek32.Sum(b.logDensities()))
			})
		})
		for _, part := range parts {
			vek32.Add_Inplace(s.counts, part)
		}
	}
	return floats.Sum(logs) / float64(samples.Len())
}

// maximise returns a mixture that explains the histogram at least as well as the
// table's, after the given number of steps for each marginal. Every component is
// credited with prior further samples that follow it exactly.
func (s *stepper) maximise(t *Table, prior float64, steps int) *Mixture {
	old := t.mixture
	next := &Mixture{family: old.family, grid: old.grid}
	var kept []int
	for k := range old.weights {
		var count float64
		for row := range int(old.grid[0].Levels) {
			count += float64(s.counts[row*t.width+k])
		}
		if count+prior > emptyCount {
			kept = append(kept, k)
			next.weights = append(next.weights, count+prior*float64(old.Len())*old.weights[k])
			next.curves = append(next.curves, slices.Clone(old.curves[k]))
		}
	}
	floats.Scale(1/floats.Sum(next.weights), next.weights)
	t.eachAxis(func(p *profile, d, first int) {
		a := old.grid[d]
		shares := make([]float32, a.Levels)
		for i, k := range kept {
			for level := range shares {
				shares[level] = s.counts[(first+level)*t.width+k]
			}
			c := &next.curves[i][d]
			if prior > 0 {
				p.set(*c, a)
				p.setMass()
				vek32.MulNumber_Inplace(p.mass, float32(prior))
				vek32.Add_Inplace(shares[p.from:p.to], p.mass)
			}
			vek32.MulNumber_Inplace(shares, 1/vek32.Sum(shares))
			for range steps {
				*c = p.improve(*c, a, old.family, shares)
			}
		}
	})
	return next
}

// climb runs EM from m until it gains less than the tolerance.
func (s *stepper) climb(m *Mixture, samples Samples, opts Options) (*Mixture, Report) {
	var report Report
	table, last := m.Table(), math.Inf(-1)
	for {
		report.LogLikelihood = s.expect(table, samples)
		report.History = append(report.History, report.LogLikelihood)
		report.Converged = report.LogLikelihood-last < opts.Tolerance
		if report.Converged || len(report.History) > opts.MaxIterations {
			return table.mixture, report
		}
		table, last = s.maximise(table, 0, 1).tableIn(table.logs), report.LogLikelihood
	}
}

// Adapt returns the mixture moved towards a few samples, as a maximum a posteriori
// estimate: each component counts as relevance samples of its own, so 16 or so
// keeps those that the samples hardly reach where they are. Relevance must be positive.
func (t *Table) Adapt(samples Samples, relevance float64) *Mixture {
	const steps = 2 // the start is near, and scoring converges fast
	if !positive(relevance) {
		panic("bggmm: relevance must be positive")
	}
	if samples.Len() == 0 {
		return t.mixture
	}
	t.mixture.mustFit(samples.Dim)
	var s stepper
	s.expect(t, samples)
	return s.maximise(t, relevance, steps)
}
