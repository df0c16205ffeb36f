package bggmm

import (
	"fmt"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// defaultLevels is exact for pixels and 8-bit descriptors.
	defaultLevels = 256
	// maxLevels keeps a table within sixteen times its usual size.
	maxLevels = 4096
	// narrowScale is the σ, in levels, below which rounding adds over 2 % to a variance.
	narrowScale = 2
	// minScale is the floor under σ, in levels. A narrower component could sit on one
	// level and raise the likelihood without end.
	minScale = 0.5
)

// axis is the levels of one dimension: Origin, Origin + Step, and so on.
type axis struct {
	Origin, Step float64
	Levels       int32
	// Exact says that the samples lie on the levels, so that more would not help.
	Exact bool
}

func spanningAxis(span Interval, levels int) axis {
	return axis{Origin: span.Low, Step: (span.High - span.Low) / float64(levels-1), Levels: int32(levels)}
}

func (a axis) at(level int) float64 { return a.Origin + a.Step*float64(level) }

func (a axis) span() Interval { return Interval{a.Origin, a.at(int(a.Levels) - 1)} }

// extent returns the values that round to a level.
func (a axis) extent() Interval { return Interval{a.Origin - a.Step/2, a.span().High + a.Step/2} }

func (a axis) constant() bool { return a.Levels == 1 }

// covered returns the range [from, to) of the levels that some value of the support rounds to.
func (a axis) covered(support Interval) (from, to int) {
	level := func(x float64) int {
		return int(math.Round(Interval{0, float64(a.Levels - 1)}.clamp((x - a.Origin) / a.Step)))
	}
	return level(support.Low), level(support.High) + 1
}

// grid has an axis for each dimension. A table has a row for each of their levels in turn.
type grid []axis

// gridFor returns levels that span the samples, which it checks.
func gridFor(samples Samples, levels int) (grid, error) {
	low, high := slices.Clone(samples.At(0)), slices.Clone(samples.At(0))
	whole := slices.Repeat([]bool{true}, samples.Dim)
	for i := range samples.Len() {
		for d, v := range samples.At(i) {
			if !(v >= low[d] && v <= high[d]) || i == 0 {
				if !finite(float64(v)) {
					return nil, fmt.Errorf("bggmm: sample %d has %v in dimension %d: remove it or fill the value in", i, v, d)
				}
				low[d], high[d] = min(low[d], v), max(high[d], v)
			}
			whole[d] = whole[d] && v == float32(int32(v))
		}
	}
	g := make(grid, samples.Dim)
	for d := range g {
		span := Interval{float64(low[d]), float64(high[d])}
		if width := span.High - span.Low; width == 0 || whole[d] && width < float64(levels) {
			g[d] = axis{Origin: span.Low, Step: max(1, math.Abs(span.Low)*1e-9), Levels: int32(width) + 1, Exact: true}
		} else {
			g[d] = spanningAxis(span, levels)
		}
	}
	return g, nil
}

// gridAround returns levels for a mixture that was given, not fitted.
func gridAround(curves [][]curve) grid {
	const reach = 8 // standard deviations: Laplace's law has 1e-5 of its mass further out
	g := make(grid, len(curves[0]))
	for d := range g {
		span, narrowest := Interval{math.Inf(1), math.Inf(-1)}, math.Inf(1)
		for _, component := range curves {
			c := component[d]
			centre := c.Support.clamp(c.Mean)
			span.Low = min(span.Low, c.Support.clamp(centre-reach*c.Scale))
			span.High = max(span.High, c.Support.clamp(centre+reach*c.Scale))
			narrowest = min(narrowest, c.Scale)
		}
		g[d] = spanningAxis(span, int(Interval{defaultLevels, maxLevels}.clamp(reach*(span.High-span.Low)/narrowest)))
	}
	return g
}

// refined returns the grid with four times the levels wherever a component is
// narrow, and whether there was such a place.
func (g grid) refined(curves [][]curve) (grid, bool) {
	finer := slices.Clone(g)
	for d, a := range g {
		narrow := slices.ContainsFunc(curves, func(c []curve) bool { return c[d].Scale < narrowScale*a.Step })
		if narrow && !a.Exact && a.Levels < maxLevels {
			finer[d] = spanningAxis(a.span(), min(4*int(a.Levels), maxLevels))
		}
	}
	return finer, !slices.Equal(finer, g)
}

// spareRows lie unused after each dimension's. Without them, like levels of all the
// dimensions would be a power of two apart, and compete for the same cache sets.
const spareRows = 5

// quantiser returns the map from samples to rows, and the number of rows.
func (g grid) quantiser() (q simd.Quantiser, rows int) {
	for _, a := range g {
		q.Origin = append(q.Origin, float32(a.Origin))
		q.Scale = append(q.Scale, float32(1/a.Step))
		q.Top = append(q.Top, float32(a.Levels-1))
		q.First = append(q.First, int32(rows))
		rows += int(a.Levels) + spareRows
	}
	return q, rows
}
