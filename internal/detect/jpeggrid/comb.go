package jpeggrid

import (
	"math"

	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// unit is one level of a coefficient. Steps and noise are counted in its parts.
	unit = simd.SpectrumUnit
	// bins is the range of magnitudes that are examined.
	bins = 256 * unit
	// maxStep is the largest step that is looked for; it is reached near quality 40.
	maxStep = 150 * unit
	// roundingNoise is the deviation that rounding pixels to bytes gives a
	// coefficient, 0.29 levels, with a little more for the decoder's arithmetic.
	roundingNoise = 0.33 * unit
	// mostTeeth hold enough of the coefficients to show a step.
	mostTeeth = 16
	// minStrays is the least share of an untouched block's coefficients that is
	// allowed to lie anywhere.
	minStrays = 0.003
)

// comb is where the coefficients of one frequency lie.
type comb struct {
	// step is 0 if the frequency tells nothing.
	step int
	// onlyZero says that all coefficients were rounded to zero, so that step is a lower bound.
	onlyZero bool
	// snap is the step of a later compression on the same grid, or 1.
	snap int
	// noise is the deviation from a tooth, and strays the share that lies anywhere.
	noise, strays float64
	// evidence is the log likelihood ratio against there being no comb.
	evidence float64
}

// histogram counts magnitudes. The last bin takes all larger ones.
type histogram struct {
	counts [bins]uint16
	// No magnitude exceeds top.
	top int
}

// count makes h the histogram of frequency k, snapped to the multiples of step.
func (h *histogram) count(sample []simd.Spectrum, k, step int) {
	clear(h.counts[:h.top+1])
	var top uint16
	for i := range sample {
		v := min(sample[i][k&63], bins-1)
		h.counts[v]++
		top = max(top, v)
	}
	h.top = int(top)
	if step == 1 {
		return
	}
	last := min(h.top, bins-2)
	for from, tooth := 0, 0; from <= last; tooth += step {
		var n uint16
		for to := min(tooth+(step-1)/2, last); from <= to; from++ {
			n, h.counts[from] = n+h.counts[from], 0
		}
		h.counts[min(tooth, bins-1)] += n
		h.top = max(h.top, min(tooth, bins-1))
	}
}

// snapped returns the multiple of step that is nearest to v.
func snapped(v, step int) int { return (v + step/2) / step * step }

// tallies sums a histogram: below[v] counts the coefficients below v, and slots[v] the values open to them.
type tallies struct {
	below, slots [bins + 1]int32
	// top leaves out the few largest values, which cannot make a step stand out but would lengthen the search.
	top int
}

func (t *tallies) sum(h *histogram, snap, most int) {
	t.top = min(h.top, bins-2)
	for above := h.counts[t.top]; t.top > 0 && above < 3; above += h.counts[t.top] {
		t.top--
	}
	// No tooth that is tried reaches further.
	end := min(bins, t.top+min(most, t.top+unit)+2*snap+unit)
	var below, slots int32
	for v, nextSlot := 0, 0; v < end; v++ {
		if below += int32(h.counts[v]); v == nextSlot {
			slots, nextSlot = slots+1, v+snap
		}
		t.below[v+1], t.slots[v+1] = below, slots
	}
}

// findStep sets the step, from least to most, whose multiples stand out most from the
// values just below them. Without a lattice larger magnitudes are rarer, so that no step
// stands out, however steeply the counts fall.
func (c *comb) findStep(t *tallies, least, most int) {
	for step := least; step <= min(most, t.top+unit); step += unit {
		try := func(reach int) {
			if evidence := t.standsOut(step, reach, c.snap); evidence > c.evidence {
				c.step, c.evidence = step, evidence
			}
		}
		if c.snap > 1 {
			try(c.snap/2 + 1)
			continue
		}
		try(unit / 2)
		for _, reach := range [...]int{unit, step / 8, step / 4} {
			if reach > unit/2 && reach <= step/4 {
				try(reach)
			}
		}
	}
}

// standsOut returns the surprise of the coefficients within reach of a step's multiples.
func (t *tallies) standsOut(step, reach, snap int) float64 {
	var on, all int32
	var expected float32
	gap := max(step/2, min(reach+snap, step-reach-1))
	for tooth, last := step, min(t.top+gap, bins-2-reach, mostTeeth*step); tooth <= last; tooth += step {
		from, mid, to := tooth-gap, tooth-reach, tooth+reach+1
		n := t.below[to] - t.below[from]
		if n == 0 || t.slots[mid] == t.slots[from] {
			continue
		}
		on, all = on+t.below[to]-t.below[mid], all+n
		expected += float32(n*(t.slots[to]-t.slots[mid])) / float32(t.slots[to]-t.slots[from])
	}
	return surprise(float64(on), float64(all), float64(expected))
}

// surprise is Chernoff's bound, in nats, on so many hits where fewer were expected.
func surprise(hits, trials, expected float64) float64 {
	// Most trial steps are within three deviations, and need no logarithm.
	if excess := hits - expected; excess <= 0 || excess*excess*trials < 9*expected*(trials-expected) {
		return 0
	}
	nats := hits * math.Log(hits/expected)
	if misses := trials - hits; misses > 0 {
		nats += misses * math.Log(misses/(trials-expected))
	}
	return nats
}

// density returns how much likelier the distance from a tooth is on the comb than off it.
func (c *comb) density(distance int, noise float64) float64 {
	half, scale := float64(c.snap)/2, 1/(noise*math.Sqrt2)
	mass := 0.0
	for _, d := range [2]float64{float64(distance), float64(c.step - distance)} {
		switch {
		case (d-half)*scale > 3.5:
		case c.snap == 1:
			mass += math.Exp(-d*d*scale*scale) * scale / math.SqrtPi
		default:
			mass += (math.Erf((d+half)*scale) - math.Erf((d-half)*scale)) / 2
		}
	}
	return mass * float64(c.step) / float64(c.snap)
}

// distance returns how far v is from the nearest tooth.
func (c *comb) distance(v int) int {
	return max(v-snapped(v, c.step), snapped(v, c.step)-v)
}

// fitNoise estimates noise and strays, by expectation and maximisation, from the
// coefficients that were not rounded to zero.
func (c *comb) fitNoise(h *histogram) {
	folded := make([]float64, maxStep/2+1)[:c.step/2+1]
	for tooth, last := c.step, min(h.top, bins-2); tooth-c.step/2 <= last; tooth += c.step {
		for v := max(tooth-c.step/2, c.step/2+1); v <= min(tooth+(c.step-1)/2, last); v++ {
			folded[max(v-tooth, tooth-v)] += float64(h.counts[v])
		}
	}
	c.noise, c.strays = max(roundingNoise, float64(c.step)/8), 0.2
	if c.snap > 1 {
		c.noise = roundingNoise
	}
	const rounds, settled = 8, 0.03
	for range rounds {
		before := *c
		var all, on, squares float64
		for distance, n := range folded {
			if n > 0 {
				odds := (1 - c.strays) * c.density(distance, c.noise)
				share := n * odds / (odds + c.strays)
				all, on, squares = all+n, on+share, squares+share*float64(distance*distance)
			}
		}
		if on == 0 {
			c.strays = 1
			return
		}
		c.strays = max(1-on/all, minStrays)
		if c.snap == 1 {
			c.noise = max(roundingNoise, math.Sqrt(squares/on))
		}
		if math.Abs(c.noise/before.noise-1) < settled && math.Abs(c.strays-before.strays) < settled {
			return
		}
	}
}
