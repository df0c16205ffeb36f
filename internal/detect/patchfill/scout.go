package patchfill

import (
	"context"
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/parallel"
)

// glanceFeatures is the number of features of a square.
const glanceFeatures = 32

// glance is what a quarter of the search's work shows of one square.
type glance struct {
	// patch is for the patch in its middle, and blocks for that patch's quarters.
	patch  likeness
	blocks [4]likeness
	// nearCost is that of the patch's best match nearby.
	nearCost int32
	// The square's quarters match elsewhere at these levels: at best, and on average.
	leastFar, allFar int32
	// whole is the best of all their offsets for the whole square.
	whole match
}

// scouting holds a glance at each whole square of the image.
type scouting struct {
	*planes
	w, h    int
	glances []glance
}

// scout describes every square, so that a network can tell which are worth a survey.
func (p *planes) scout(ctx context.Context) features {
	w, h := p.Y.W/squareSide, p.Y.H/squareSide
	s := scouting{p, w, h, make([]glance, w*h)}
	eachTile(ctx, p.Y, s.sweep)
	const rowsAtOnce = 4
	parallel.Ranges(h, rowsAtOnce, func(top, bottom int) {
		var tried candidates
		for i := top * w; i < bottom*w && ctx.Err() == nil; i++ {
			s.lookAfar(&tried, &s.glances[i], square(i%w, i/w))
		}
	})
	all := newFeatures(w, h, glanceFeatures)
	all.describe(ctx, func(dst []float32, tried *candidates, y int) []float32 {
		for x := range w {
			dst = s.appendSquare(dst, tried, x, y)
		}
		return dst
	})
	return all
}

func square(x, y int) window { return window{image.Pt(x, y).Mul(squareSide), squareSide} }

// sweep compares the middle of each of a tile's squares with everything nearby.
func (s *scouting) sweep(t *tile) {
	for y := t.blocks.Min.Y / blocksPerSquare; y < t.blocks.Max.Y/blocksPerSquare; y++ {
		for x := t.blocks.Min.X / blocksPerSquare; x < t.blocks.Max.X/blocksPerSquare; x++ {
			g := &s.glances[y*s.w+x]
			for k := range g.blocks {
				t.compare(x*blocksPerSquare+1+k&1, y*blocksPerSquare+1+k>>1, k&1)
				g.blocks[k] = t.block()
			}
			g.patch, g.nearCost = t.patch()
		}
	}
}

// lookAfar looks up a square's quarters in the index, and tries their offsets on all of it.
func (s *scouting) lookAfar(tried *candidates, g *glance, w window) {
	g.leastFar, g.whole = math.MaxInt32, noMatch
	for k := range 4 {
		at := w.Add(image.Pt(k&1, k>>1).Mul(patchSide))
		finalists := s.patches.lookUp(at)
		listed := min(finalists[0], finalists[1])
		level := patchLevel(leastCost(listed))
		if g.leastFar, g.allFar = min(g.leastFar, level), g.allFar+level/4; listed != unlisted {
			tried.add(s.planes, w, s.patches.offsetTo(listed, at))
		}
	}
	tried.add(s.planes, w, g.patch.offset())
	tried.offerTo(&g.whole, s.planes, w)
}

func (s *scouting) appendSquare(dst []float32, tried *candidates, x, y int) []float32 {
	g, w := &s.glances[y*s.w+x], square(x, y)
	// A piece that is larger than a square may have been found from a neighbour.
	m, around := g.whole, threeByThree(x-1, y-1, s.w, s.h)
	for k := 1; k < len(around); k += 2 {
		tried.add(s.planes, w, s.glances[around[k]].whole.best)
	}
	tried.offerTo(&m, s.planes, w)
	var votes, confirmed, agreeing int32
	for _, i := range &around {
		votes += count(s.glances[i].whole.best.near(m.best))
	}
	for k, beside := range [4]int{1, 3, 0, 2} {
		block := g.blocks[k]
		confirmed += count(block.offset().key() == g.patch.offset().key())
		agreeing += count(block.offset().key() == g.blocks[beside].offset().key())
	}

	own := s.textureOf(w)
	dst = own.appendTo(append(dst, s.compression[:]...))
	dst = appendSummary(dst, g.blocks[:], []int{0, 1, 2, 3})
	near, d := patchLevel(g.nearCost), g.patch.offset()
	dst = append(dst,
		float32(g.patch.closeness)/featureUnit, 2*float32(g.patch.surprise)/featureUnit, float32(g.patch.lopsidedness)/featureUnit-1,
		float32(d.length())/8-1, flag(d.onGrid()), flag(d.alongAxis()), float32(confirmed)/2, float32(agreeing)/2,
		own.roughness-octaves(g.nearCost, patchSide), float32(near-g.leastFar)/octave, float32(near-g.allFar)/octave, float32(votes)/2-1)
	if !m.found() {
		const ofTheMatch = 7
		return append(dst, make([]float32, ofTheMatch)...)
	}
	q := s.qualityOf(w, m, own.least)
	return append(dst, q.closeness, q.uniqueness, q.lopsidedness,
		2*(own.grain-octaves(s.distance(s.grain, w, m.best, 0), squareSide)),
		octaves(m.best.length()/4, 1)/2-1.5, flag(m.best.onGrid()), flag(m.best.alongAxis()))
}
