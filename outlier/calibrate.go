package outlier

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// leastSpreads keep a collection that hardly varies from making much of little.
// With them a flag takes at least about 15 % more distance, edges half as sharp,
// twice the noise, less than half the light, or a blank fifth of the image.
var leastSpreads = [tests]float64{
	localTest: 0.05, wholeTest: 0.05, blurTest: 0.25, noiseTest: 0.25, darkTest: 0.3, paleTest: 0.3, blankTest: 0.07,
}

// qualityCaution widens the spread of the tests of quality, whose tails are long:
// a good collection has its foggy and its grainy photos.
const qualityCaution = 1.5

// norm is the usual value of a test, and its spread among good images.
type norm struct{ Usual, Spread float64 }

// calibration turns evidence into scores.
type calibration struct {
	Norms [tests]norm
	// Images is how many good images the norms rest on.
	Images int
}

func calibrate(found []evidence, trusted bool) calibration {
	c := calibration{Images: len(found)}
	values := make([]float64, len(found))
	for t := range tests {
		for k := range found {
			values[k] = found[k].values[t]
		}
		slices.Sort(values)
		n := fitNorm(values, leastSpreads[t], trusted)
		if t >= blurTest {
			n.Spread *= qualityCaution
		}
		c.Norms[t] = norm{n.Usual, max(n.Spread, leastSpreads[t])}
	}
	return c
}

// fitNorm fits a normal distribution to sorted values, of which the highest may be
// outliers. It starts from the lower half and takes in more for as long as they
// are plausible, so it does not break down until half are outliers.
func fitNorm(sorted []float64, leastSpread float64, trusted bool) norm {
	reach := 3.0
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
	for t, n := range c.Norms {
		scores[t] = (found.values[t] - n.Usual) / n.Spread
	}
	return scores
}

// threshold returns the score that a good image exceeds at the given rate, allowing
// for norms that were estimated from few images.
func (c *calibration) threshold(rate float64) float64 {
	n := float64(c.Images)
	return distuv.StudentsT{Sigma: math.Sqrt(1 + 1/n), Nu: n - 1}.Quantile(1 - max(rate, 1e-15))
}
