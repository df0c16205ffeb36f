package bggmm

import (
	"math"
	"slices"
)

const (
	// minGain is the rise in mean log-density that float32 sums can still tell from nothing.
	minGain = 2e-7
	// maxStep limits a step in μ/σ, log σ or log λ to where the quadratic model holds.
	maxStep = 1
	// ridge keeps the information invertible where the bounds make two parameters act alike.
	ridge = 1e-4
	// maxScale is the ceiling over σ, in widths of the axis. Beyond it a bounded density is flat.
	maxScale = 4
)

// limits returns the ranges of μ, σ and λ. A mean outside the support would describe
// little that one on its edge cannot, and would leave Z to rounding.
func limits(c curve, a axis, family Family) [3]Interval {
	extent, shape := a.extent(), Interval{MinShape, MaxShape}
	if family == GMM {
		shape = Interval{2, 2}
	}
	return [3]Interval{
		{c.Support.clamp(extent.Low), c.Support.clamp(extent.High)},
		{minScale * a.Step, maxScale * (extent.High - extent.Low)},
		shape,
	}
}

// improve returns a marginal under which levels with the given shares are at least as
// likely as under c. It takes one step of Fisher scoring, shortened as needed.
func (p *profile) improve(c curve, a axis, family Family, shares []float32) curve {
	if a.constant() {
		return c
	}
	p.set(c, a)
	p.setScores()
	before, information := p.meanLogDensity(shares), p.information()
	var gradient [3]float64
	for i, score := range p.scores {
		gradient[i] = p.expect(score, shares)
	}
	ranges := limits(c, a, family)
	// For λ ≤ 1 the likelihood has a cusp in μ at every level, which can spoil a
	// step that is good for σ and λ. So the second attempt holds μ.
	for _, holdMean := range [...]bool{false, true} {
		step := scoringStep(information, gradient, [3]float64{c.Mean, c.Scale, c.Shape}, ranges, [3]bool{holdMean})
		gain := (step[0]*gradient[0] + step[1]*gradient[1] + step[2]*gradient[2]) / 2
		length := min(1, maxStep/max(math.Abs(step[0]), math.Abs(step[1]), math.Abs(step[2])))
		for tries := 0; tries < 3 && gain*length > minGain; tries++ {
			next := Marginal{
				Mean:    ranges[0].clamp(c.Mean + length*step[0]*c.Scale),
				Scale:   ranges[1].clamp(c.Scale * math.Exp(length*step[1])),
				Shape:   ranges[2].clamp(c.Shape * math.Exp(length*step[2])),
				Support: c.Support,
			}.prepare()
			if p.set(next, a); p.meanLogDensity(shares) > before {
				return next
			}
			length /= 3
		}
	}
	return c
}

// scoringStep solves information · step = gradient for the parameters that are not
// held, and holds also those that the step would push beyond their range.
func scoringStep(information [3][3]float64, gradient, values [3]float64, ranges [3]Interval, held [3]bool) [3]float64 {
	for {
		step, wasHeld := solveFree(information, gradient, held), held
		for i, v := range values {
			held[i] = held[i] || step[i] < 0 && v <= ranges[i].Low || step[i] > 0 && v >= ranges[i].High
		}
		if held == wasHeld {
			return step
		}
	}
}

// solveFree solves a·x = b by elimination, with x = 0 where held. A general solver
// would cost more than the rest of the step.
func solveFree(a [3][3]float64, b [3]float64, held [3]bool) (x [3]float64) {
	for i := range a {
		if held[i] {
			a[i], b[i] = [3]float64{}, 0
			a[0][i], a[1][i], a[2][i] = 0, 0, 0
		}
		a[i][i] += ridge
	}
	for i := range a {
		for j := i + 1; j < len(a); j++ {
			factor := a[j][i] / a[i][i]
			b[j] -= factor * b[i]
			for k := range a {
				a[j][k] -= factor * a[i][k]
			}
		}
	}
	for i, row := range slices.Backward(a[:]) {
		x[i] = (b[i] - row[1]*x[1] - row[2]*x[2]) / row[i]
	}
	return x
}
