package jpeggrid

import (
	"image"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// minStepEvidence, in nats, is what the best of a few hundred trial steps
	// seldom reaches by chance.
	minStepEvidence = 10
	// minPurity is the least share of a frequency's coefficients that must lie on its lattice.
	minPurity = 0.3
	// A frequency's step is within this factor of those of the two below it, as in all usual tables.
	stepGrowth = 3
	// ampleEvidence from the first frequencies says that a small sample can measure all.
	ampleEvidence = 500
	// minFrequencies with a step of their own make a lattice.
	minFrequencies = 5
)

// compression is a JPEG compression that came after the one that is looked for.
type compression struct {
	origin image.Point
	// steps are in parts of a unit, and 0 where they are not known.
	steps [64]int
}

// lattice is the trace of one compression.
type lattice struct {
	origin image.Point
	combs  [64]comb
	// last is the compression that came later, or nil.
	last *compression
	// evidence is the sum of that of the frequencies that are tried first.
	evidence float64
	// sample holds the blocks that it was fitted to.
	sample []simd.Spectrum
}

// byBand lists the frequencies but the mean, from the lowest u + v to the highest.
var byBand = func() (order []int) {
	for k := 1; k < 64; k++ {
		order = append(order, k)
	}
	slices.SortStableFunc(order, func(a, b int) int { return a/side + a%side - b/side - b%side })
	return order
}()

// The frequencies that are tried first. If none of them has a step, the rest are not worth
// trying. Only low ones come through a later compression on another grid; otherwise the
// steps of a light compression may show only in the middle.
var (
	lowFrequencies    = byBand[:9]
	spreadFrequencies = []int{1, 8, 9, 3, 24, 18, 12, 33, 27, 6, 48, 29, 43}
)

// fitter is the memory for fitting one frequency after another.
type fitter struct {
	histogram
	tallies
}

// fitLattice estimates the lattice of the blocks at origin. The mean of a block
// is left out: flat blocks and any change of brightness would spoil it.
func fitLattice(luma raster.Bytes, origin image.Point, last *compression) *lattice {
	l, first := &lattice{origin: origin, last: last}, spreadFrequencies
	if last != nil && origin != last.origin {
		first = lowFrequencies
	}
	// A lattice that a small sample does not show at all could not tell blocks apart either.
	across, down := blockCounts(luma, origin)
	var f fitter
	for _, size := range [2]int{min(max(across*down/8, minSample), 2*minSample), maxSample} {
		l.sample, l.combs, l.evidence = sampleBlocks(luma, origin, size), [64]comb{}, 0
		for _, k := range first {
			l.combs[k] = l.fit(&f, k)
			l.evidence += l.combs[k].evidence
		}
		if l.evidence == 0 {
			return l
		}
		if l.evidence >= ampleEvidence {
			break
		}
	}
	for _, k := range byBand {
		if !slices.Contains(first, k) {
			l.combs[k] = l.fit(&f, k)
		}
	}
	return l
}

// fit returns the comb of frequency k, or none.
func (l *lattice) fit(f *fitter, k int) comb {
	c, least, most := comb{snap: 1}, 2*unit, maxStep
	if l.last != nil {
		later := l.last.steps[k]
		if later == 0 {
			return comb{}
		}
		least = later + unit
		if l.origin != l.last.origin {
			least = max(least, later*3/2/unit*unit)
		} else if later > unit {
			c.snap = later
		}
	}
	if below := l.stepBelow(k); below > 0 {
		most = min(most, stepGrowth*below+2*unit)
	}
	f.count(l.sample, k, c.snap)
	f.sum(&f.histogram, c.snap, most)
	if c.findStep(&f.tallies, least, most); c.evidence < minStepEvidence {
		return comb{}
	}
	if c.fitNoise(&f.histogram); c.strays > 1-minPurity {
		return comb{}
	}
	return c
}

// stepBelow returns the larger step of the two frequencies below k, or 0.
func (l *lattice) stepBelow(k int) (step int) {
	if k%side > 0 {
		step = l.combs[k-1].step
	}
	if k >= side {
		step = max(step, l.combs[k-side].step)
	}
	return step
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

// clarity is the evidence that one block gives.
func (l *lattice) clarity() float64 { return l.evidence / float64(len(l.sample)) }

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
func (l *lattice) refine() {
	// So far strays has counted the altered blocks too.
	hopeful := *l
	for k := range hopeful.combs {
		hopeful.combs[k].strays = max(l.combs[k].strays/4, minStrays)
	}
	table, before := newOddsTable(&hopeful, telling), len(l.sample)
	l.sample = slices.DeleteFunc(l.sample, func(s simd.Spectrum) bool { return table.offOdds(&s) > 0 })
	exact, altered := l.exact(), float64(before-len(l.sample)) > minStrays*float64(before)
	var counts histogram
	for k := 1; k < 64; k++ {
		c := &l.combs[k]
		if c.step > 0 && altered {
			counts.count(l.sample, k, c.snap)
			c.fitNoise(&counts)
		}
		if c.strays > 0.5 {
			*c = comb{}
		} else if c.step == 0 && exact {
			*c = l.emptied(k, &counts)
		}
	}
}

// emptied returns the comb of a frequency that has almost only zeros, or none. Its
// step cannot be seen, but is not much less than those of the frequencies below it.
func (l *lattice) emptied(k int, h *histogram) comb {
	c := comb{step: l.stepBelow(k), onlyZero: true, snap: 1, noise: roundingNoise}
	if l.last != nil {
		if c.snap = l.last.steps[k]; c.snap == 0 || l.origin != l.last.origin {
			return comb{}
		}
	}
	var strays int32
	from := max(c.snap/2, 3*unit/2)
	if c.step/2 < max(from, c.snap) {
		return comb{}
	}
	h.count(l.sample, k, c.snap)
	for v := from; v <= c.step/2; v++ {
		strays += int32(h.counts[v])
	}
	const mostStrays = 0.01
	if c.strays = max(minStrays, 2*float64(strays)/float64(len(l.sample)+1)); c.strays > mostStrays {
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
