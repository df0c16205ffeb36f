package patchfill

import (
	"context"
	"image"
	"math"
)

const (
	// farAllowance, in per cent of the best cost nearby, is the most that a match from
	// further away may cost and still be worth trying on larger windows.
	farAllowance = 120
	// unmatched is the cost of no match.
	unmatched = math.MaxInt32
)

// match is what was found for one window: the offset at which it differs least,
// and the least that it differs at those that lead elsewhere. The zero value is none.
type match struct {
	best             offset
	cost, secondCost int32
}

// noMatch is where a search begins.
var noMatch = match{cost: unmatched, secondCost: unmatched}

func (m *match) found() bool { return m.best != offset{} }

func (m *match) offer(d offset, cost int32) {
	switch {
	case cost < m.cost && d.near(m.best):
		m.best, m.cost = d, cost
	case cost < m.cost:
		*m = match{d, cost, m.cost}
	case cost < m.secondCost && !d.near(m.best):
		m.secondCost = cost
	}
}

// field holds the matches of windows that overlap by half.
type field struct {
	side, w, h int
	matches    []match
	// qualities are those of the matches, in all but the smallest windows.
	qualities []packed
}

func newField(side, w, h int) *field {
	return &field{side: side, w: w, h: h, matches: make([]match, w*h)}
}

// at returns the match of the window (x, y), or of the nearest one that there is.
func (f *field) at(x, y int) *match {
	return &f.matches[min(max(y, 0), f.h-1)*f.w+min(max(x, 0), f.w-1)]
}

// matchPatches finds matches anywhere in the image for the patches, of which
// (x, y) begins at (4x, 4y).
func (s *survey) matchPatches(ctx context.Context) *field {
	f := newField(patchSide, (s.Y.W-patchSide)/blockSide+1, (s.Y.H-patchSide)/blockSide+1)
	s.focus.each(ctx, f, func(_ *candidates, x, y int) {
		limit := int32(s.nearby.costs[s.nearby.index(x+1, y+1)]) * farAllowance / 100
		w, m := window{image.Pt(x, y).Mul(blockSide), patchSide}, &f.matches[y*f.w+x]
		for _, listed := range s.patches.lookUp(w.Point) {
			if listed == unlisted || leastCost(listed) > limit {
				continue
			}
			d := s.patches.offsetTo(listed, w.Point)
			if cost := s.distance(s.Y, w, d, unmatched); cost <= limit {
				m.best, m.cost, limit = d, cost, cost-1
			}
		}
	})
	return f
}

// candidates are the distinct offsets that wait to be tried on one window.
type candidates struct {
	count   int
	offsets [32]offset
	shifts  [32]int
	costs   [32]int32
	// seen is a hash table of the offsets' keys, each with the round in which it was
	// added in its upper half. A collision only has an offset tried twice.
	seen  [512]uint64
	round uint64
}

// add has no branch on d, since the processor could not foresee one.
func (c *candidates) add(p *planes, w window, d offset) {
	x, y := w.X+int(d.x), w.Y+int(d.y)
	inside := 1 + (x|y|(p.Y.W-w.side-x)|(p.Y.H-w.side-y))>>63
	mark, slot := c.round|uint64(d.key()), &c.seen[d.key()*0x9e3779b1>>23]
	c.offsets[c.count&31], c.shifts[c.count&31] = d, p.shift(d)
	c.count += inside & int(count(*slot != mark)&count(d.key() != 0))
	*slot = mark
}

// offerTo tries the offsets and forgets them.
func (c *candidates) offerTo(m *match, p *planes, w window) {
	distances(c.costs[:], p.Y, w, c.shifts[:c.count])
	for i, d := range c.offsets[:c.count] {
		m.offer(d, c.costs[i])
	}
	c.count, c.round = 0, c.round+1<<32
}

// window returns the window (x, y) of a field above the smallest. It is centred on
// the square (x, y) of half its side.
func (p *planes) window(side, x, y int) window {
	return p.centred(side/2*x+side/4, side/2*y+side/4, side)
}

// merged returns the matches of windows of twice the side. Each tries the offsets
// of the windows within it, of which those that a whole piece shares win.
func (s *survey) merged(ctx context.Context, fine *field) *field {
	f := newField(2*fine.side, (s.Y.W+fine.side-1)/fine.side, (s.Y.H+fine.side-1)/fine.side)
	f.qualities = make([]packed, len(f.matches))
	span := 4
	if fine.side == patchSide {
		span = 3
	}
	s.focus.each(ctx, f, func(tried *candidates, x, y int) {
		w, m := s.window(f.side, x, y), noMatch
		for j := range span {
			row := fine.matches[min(max(2*y-1+j, 0), fine.h-1)*fine.w:][:fine.w]
			for i := range span {
				tried.add(s.planes, w, row[min(max(2*x-1+i, 0), len(row)-1)].best)
			}
		}
		if fine.side == patchSide {
			s.addLikeliest(tried, w, x, y)
		}
		if tried.offerTo(&m, s.planes, w); m.found() {
			least, _ := s.roughness(s.Y, w)
			f.matches[y*f.w+x], f.qualities[y*f.w+x] = m, s.qualityOf(w, m, least).pack()
		}
	})
	return f
}

// addLikeliest adds the likeliest nearby match of each column and each row of the
// nine patches that overlap a cell.
func (s *survey) addLikeliest(tried *candidates, w window, x, y int) {
	places := s.nearby.around(x, y)
	// Each rank has the surprise above the patch's number, so the last of equals wins.
	var ranks [9]int
	for k, i := range &places {
		ranks[k] = int(s.nearby.patches[i].surprise)<<4 | k
	}
	for _, rank := range &[...]int{
		max(ranks[0], ranks[3], ranks[6]), max(ranks[1], ranks[4], ranks[7]), max(ranks[2], ranks[5], ranks[8]),
		max(ranks[0], ranks[1], ranks[2]), max(ranks[3], ranks[4], ranks[5]), max(ranks[6], ranks[7], ranks[8]),
	} {
		if rank >= 0 {
			tried.add(s.planes, w, s.nearby.patches[places[rank&15]].offset())
		}
	}
}
