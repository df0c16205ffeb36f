package jpeggrid

import (
	"image"
	"math"
	"slices"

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
	// minStepEvidence, in nats, is what the best of a few hundred trial steps
	// seldom reaches by chance.
	minStepEvidence = 10
	// minPurity is the least share of a frequency's coefficients that must lie on its lattice.
	minPurity = 0.3
	// screened is how many low frequencies must show something of a lattice that
	// has come through a later compression on another grid, for the others to be worth trying.
	screened = 14
	// minFrequencies with a step of their own make a lattice.
	minFrequencies = 5
	// minStrays is the least share of an untouched block's coefficients that is
	// allowed to lie anywhere.
	minStrays = 0.003
)

// compression is a JPEG compression that came after the one that is looked for.
type compression struct {
	origin image.Point
	// steps are in parts of a unit, and 0 where they are not known.
	steps [64]int
}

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

// lattice is the trace of one compression.
type lattice struct {
	origin image.Point
	combs  [64]comb
	// last is the compression that came later, or nil.
	last *compression
}

// histogram counts magnitudes. The last bin takes all larger ones.
type histogram [bins]uint16

// count makes h the histogram of frequency k, snapped to the multiples of step.
func (h *histogram) count(sample []simd.Spectrum, k, step int) {
	clear(h[:])
	for i := range sample {
		h[min(sample[i][k&63], bins-1)]++
	}
	for v, n := range h[:bins-1] {
		if n != 0 && step > 1 {
			h[v] = 0
			h[min(snapped(v, step), bins-1)] += n
		}
	}
}

// byBand lists the frequencies but the mean, from the lowest u + v to the highest.
var byBand = func() (order []int) {
	for k := 1; k < 64; k++ {
		order = append(order, k)
	}
	slices.SortStableFunc(order, func(a, b int) int { return a/side + a%side - b/side - b%side })
	return order
}()

// fitLattice estimates the lattice of the blocks at origin. The mean of a block
// is left out: flat blocks and any change of brightness would spoil it.
func fitLattice(sample []simd.Spectrum, origin image.Point, last *compression) *lattice {
	l := &lattice{origin: origin, last: last}
	var counts histogram
	for i, k := range byBand {
		if last != nil && origin != last.origin && i == screened && l.evidence() < 2*minStepEvidence {
			break
		}
		c, least := comb{snap: 1}, 2*unit
		if last != nil {
			if last.steps[k] == 0 {
				continue
			}
			least = last.steps[k] + unit
			if origin != last.origin {
				least = max(least, last.steps[k]*3/2/unit*unit)
			} else if last.steps[k] > unit {
				c.snap = last.steps[k]
			}
		}
		counts.count(sample, k, c.snap)
		if c.findStep(&counts, least); c.evidence >= minStepEvidence {
			if c.fitNoise(&counts); c.strays <= 1-minPurity {
				l.combs[k] = c
			}
		}
	}
	return l
}

// snapped returns the multiple of step that is nearest to v.
func snapped(v, step int) int { return (v + step/2) / step * step }

// findStep sets the step whose multiples stand out most from the values just below
// them. Without a lattice larger magnitudes are rarer, so that no step stands out,
// however steeply the counts fall.
func (c *comb) findStep(h *histogram, least int) {
	// The few largest values cannot make a step stand out, but would lengthen the search.
	top := bins - 2
	for above := h[top]; top > 0 && above < 3; above += h[top] {
		top--
	}
	// counts[v] and slots[v] sum the coefficients, and the values open to them, below v.
	var counts, slots [bins + 1]int32
	for v, nextSlot := 0, 0; v < min(bins, 3*(top+unit)+c.snap); v++ {
		counts[v+1], slots[v+1] = counts[v]+int32(h[v]), slots[v]
		if v == nextSlot {
			slots[v+1], nextSlot = slots[v]+1, v+c.snap
		}
	}
	for step := least; step <= min(maxStep, top+unit); step += unit {
		reaches := []int{unit / 2, unit, step / 8, step / 4}
		if c.snap > 1 {
			reaches = []int{c.snap/2 + 1}
		}
		for i, reach := range reaches {
			if i > 0 && (reach <= unit/2 || reach > step/4) {
				continue
			}
			var on, all int32
			var expected float32
			gap := max(step/2, min(reach+c.snap, step-reach-1))
			for tooth := step; tooth-gap <= top && tooth+reach < bins-1; tooth += step {
				from, mid, to := tooth-gap, tooth-reach, tooth+reach+1
				n := counts[to] - counts[from]
				if n == 0 || slots[mid] == slots[from] {
					continue
				}
				on, all = on+counts[to]-counts[mid], all+n
				expected += float32(n*(slots[to]-slots[mid])) / float32(slots[to]-slots[from])
			}
			if evidence := surprise(float64(on), float64(all), float64(expected)); evidence > c.evidence {
				c.step, c.evidence = step, evidence
			}
		}
	}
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
	folded := make([]float64, c.step/2+1)
	for v := c.step/2 + 1; v < bins-1; v++ {
		if h[v] != 0 {
			folded[c.distance(v)] += float64(h[v])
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

// found reports whether enough frequencies have a step.
func (l *lattice) found() bool {
	count := 0
	for _, c := range l.combs {
		if c.step > 0 && !c.onlyZero {
			count++
		}
	}
	return count >= minFrequencies
}

func (l *lattice) evidence() (nats float64) {
	for _, c := range l.combs {
		nats += c.evidence
	}
	return nats
}

// exact reports whether nothing but rounding and snapping has blurred the lattice.
func (l *lattice) exact() bool {
	var noises []float64
	for _, c := range l.combs {
		if c.step > 0 && !c.onlyZero {
			noises = append(noises, c.noise)
		}
	}
	slices.Sort(noises)
	return noises[len(noises)/2] < 1.5*roundingNoise
}

// refine estimates the noise again without the blocks that are off the lattice,
// and adds the frequencies that the compression emptied.
func (l *lattice) refine(sample []simd.Spectrum) {
	// So far strays has counted the altered blocks too.
	for k := range l.combs {
		l.combs[k].strays = max(l.combs[k].strays/4, minStrays)
	}
	table := newOddsTable(l)
	sample = slices.DeleteFunc(sample, func(s simd.Spectrum) bool { return table.offOdds(&s) > 0 })
	exact := l.exact()
	var counts histogram
	for k := 1; k < 64; k++ {
		c := &l.combs[k]
		counts.count(sample, k, c.snap)
		if c.step > 0 {
			if c.fitNoise(&counts); c.strays > 0.5 {
				*c = comb{}
			}
		} else if exact {
			*c = l.emptied(k, &counts, len(sample))
		}
	}
}

// emptied returns the comb of a frequency that has almost only zeros, or none. Its
// step cannot be seen, but is not much less than those of the frequencies below it.
func (l *lattice) emptied(k int, h *histogram, blocks int) comb {
	c := comb{onlyZero: true, snap: 1, noise: roundingNoise}
	if k%side > 0 {
		c.step = l.combs[k-1].step
	}
	if k >= side {
		c.step = max(c.step, l.combs[k-side].step)
	}
	if l.last != nil {
		if c.snap = l.last.steps[k]; c.snap == 0 || l.origin != l.last.origin {
			return comb{}
		}
	}
	var strays int32
	from := max(c.snap/2, 3*unit/2)
	for v := from; v <= c.step/2; v++ {
		strays += int32(h[v])
	}
	const mostStrays = 0.01
	if c.strays = max(minStrays, 2*float64(strays)/float64(blocks+1)); c.step/2 < max(from, c.snap) || c.strays > mostStrays {
		return comb{}
	}
	return c
}

// asLast returns the lattice as a compression under which to look for an older one.
func (l *lattice) asLast() *compression {
	last := &compression{origin: l.origin}
	for k, c := range l.combs {
		if !c.onlyZero {
			last.steps[k] = c.step
		}
	}
	return last
}
