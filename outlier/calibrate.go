package outlier

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// leastSpreads keep a collection that hardly varies from making much of little.
// With them a flag takes at least about a quarter more distance in one place or half as
// much again as a whole, edges half as sharp, four times the noise, less than half the
// light, a blank fifth of the image, twice the speckle, or a box over a fortieth of it.
var leastSpreads = [tests]float64{
	localTest: 0.08, wholeTest: 0.15, misfitTest: 0.15,
	blurTest: 0.25, noiseTest: 0.55, darkTest: 0.3, paleTest: 0.3, blankTest: 0.07, speckleTest: 0.3, paintTest: 0.008,
}

// qualityCaution widens the spread of the tests of misfit and quality, so that they
// flag only what is blatant and need no share of the false flags. Their tails are
// long: a good collection has its foggy and its grainy photos.
const qualityCaution = 1.4

// unlabelledCautions widen the spreads of the other tests where suspects were left out,
// which costs a rare kind of good image its peers. Without them 2 % of good bottles
// were flagged at a rate of 0.5 %, and with more, strays among cows were missed.
var unlabelledCautions = [misfitTest]float64{localTest: 1.27, wholeTest: 1.1}

// norm is the usual value of a test, and its spread among good images.
type norm struct{ Usual, Spread float64 }

// calibration turns evidence into scores.
type calibration struct {
	// Tests has a norm for each test that there was when the model was made.
	Tests []norm
	// Norms is where format 1 kept them.
	Norms *[speckleTest]norm
	// Images is how many good images the norms rest on.
	Images int
}

func calibrate(found []evidence, trusted bool) calibration {
	c := calibration{Tests: make([]norm, tests), Images: len(found)}
	values := make([]float64, len(found))
	for t := range tests {
		for k := range found {
			values[k] = found[k].values[t]
		}
		slices.Sort(values)
		usual := values
		if (t < blurTest || t >= speckleTest) && !trusted {
			usual = lowerMode(values)
		}
		n := fitNorm(usual, leastSpreads[t], trusted)
		if t >= misfitTest {
			n.Spread *= qualityCaution
		} else if !trusted {
			n.Spread *= unlabelledCautions[t]
		}
		if n.Spread = max(n.Spread, leastSpreads[t]); !trusted {
			n = n.coveringTail(values)
		}
		c.Tests[t] = n
	}
	return c
}

// coveringTail widens a norm while too many values lie around the threshold. Outliers
// stand apart from the good images. Values that run on without a gap are the long
// tail of a varied collection, such as faces of which some are lit from the side.
func (n norm) coveringTail(sorted []float64) norm {
	// A normal distribution has 2 % between these scores, and the rest of the share is
	// left for faint defects.
	const low, high, share, spare = 2, 4, 0.06, 2
	below := func(score float64) int {
		count, _ := slices.BinarySearch(sorted, n.Usual+score*n.Spread)
		return count
	}
	for float64(below(high)-below(low)) > spare+share*float64(len(sorted)) {
		n.Spread *= 1.05
	}
	return n
}

// lowerMode returns sorted values without their upper group, if they fall into two.
// Many outliers would otherwise pass for a long tail. The cut is the one with the
// least error between two normal distributions (Kittler and Illingworth).
func lowerMode(sorted []float64) []float64 {
	// A group has leastGroup values, and lies apart times the two spreads from the other.
	const leastGroup, apart, leastSpread = 5, 2, 0.02
	n := float64(len(sorted))
	describe := func(group []float64) (usual, spread, cost float64) {
		usual, spread = stat.PopMeanStdDev(group, nil)
		size := float64(len(group))
		spread = max(spread, leastSpread)
		return usual, spread, size * math.Log(spread*n/size)
	}
	_, _, least := describe(sorted)
	least -= 1.5 * math.Log(n) // what three more parameters must earn
	lower := sorted
	for cut := int(n * (1 - maxSuspects)); cut <= len(sorted)-leastGroup; cut++ {
		low, lowSpread, lowCost := describe(sorted[:cut])
		high, highSpread, highCost := describe(sorted[cut:])
		if cost := lowCost + highCost; cost < least && high-low > apart*(lowSpread+min(highSpread, lowSpread)) {
			lower, least = sorted[:cut], cost
		}
	}
	return lower
}

// fitNorm fits a normal distribution to sorted values, of which the highest may be
// outliers. It starts from the lower half and takes in more for as long as they
// are plausible, so it does not break down until half are outliers.
func fitNorm(sorted []float64, leastSpread float64, trusted bool) norm {
	reach := 3.0 // in standard deviations
	count := min(max(len(sorted)/2+1, MinImages*4/5), len(sorted))
	if trusted {
		reach, count = 4, max(count, len(sorted)*9/10)
	}
	for {
		usual, spread := stat.MeanStdDev(sorted[:count], nil)
		next, _ := slices.BinarySearch(sorted, usual+reach*max(spread, leastSpread)*(1+4/float64(count)))
		if next <= count {
			// Only the upper side matters, and it is often the longer one.
			squares, above := 0.0, 0.0
			for _, v := range sorted[:count] {
				if v >= usual {
					squares, above = squares+(v-usual)*(v-usual), above+1
				}
			}
			return norm{usual, max(spread, math.Sqrt(squares/max(above, 1)))}
		}
		count = next
	}
}

// scores returns each test in standard deviations above the usual.
func (c *calibration) scores(found *evidence) (scores [tests]float64) {
	for t, n := range c.Tests {
		scores[t] = (found.values[t] - n.Usual) / n.Spread
	}
	return scores
}

// limit returns the level in a test's map at which it reaches a score.
func (c *calibration) limit(t test, score float64) float32 {
	return float32(math.Exp(c.Tests[t].Usual + score*c.Tests[t].Spread))
}

// threshold returns the score that a good image exceeds at the given rate, allowing
// for norms that were estimated from few images.
func (c *calibration) threshold(rate float64) float64 {
	n := float64(c.Images)
	return distuv.StudentsT{Sigma: math.Sqrt(1 + 1/n), Nu: n - 1}.Quantile(1 - max(rate, 1e-15))
}
