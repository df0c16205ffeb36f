package patchfill

import (
	"context"
	"image"
	"math"
	"sync"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// mostIndexed is the number of patches up to which the index takes every third
	// one across and down. Beyond it takes fewer, as the pieces of large photos are larger.
	mostIndexed = 400_000
	// queriesAtOnce is the size of a band of queries.
	queriesAtOnce = 1 << 17
	// farAllowance, in per cent of the best cost nearby, is the most that a match from
	// further away may cost and still be worth trying on larger windows.
	farAllowance = 120
	// unmatched is the cost of no match.
	unmatched = math.MaxInt32
)

// match is what was found for one window: the offset at which it differs least,
// and the best of those that lead elsewhere.
type match struct {
	best, second     offset
	cost, secondCost int32
}

var noMatch = match{cost: unmatched, secondCost: unmatched}

func (m *match) offer(d offset, cost int32) {
	switch {
	case cost < m.cost && d.near(m.best):
		m.best, m.cost = d, cost
	case cost < m.cost:
		*m = match{d, m.best, cost, m.cost}
	case cost < m.secondCost && !d.near(m.best):
		m.second, m.secondCost = d, cost
	}
}

// field holds the matches of windows that overlap by half.
type field struct {
	side, w, h int
	matches    []match
}

func newField(side, w, h int) *field {
	f := &field{side: side, w: w, h: h, matches: make([]match, w*h)}
	for i := range f.matches {
		f.matches[i] = noMatch
	}
	return f
}

// at returns the match of the window (x, y), or of the nearest one that there is.
func (f *field) at(x, y int) *match {
	return &f.matches[min(max(y, 0), f.h-1)*f.w+min(max(x, 0), f.w-1)]
}

var queryIndexes = sync.Pool{New: func() any { return new(index) }}

// matchPatches finds matches anywhere in the image for the patches, of which
// (x, y) begins at (4x, 4y).
func (s *survey) matchPatches(ctx context.Context) *field {
	starts := s.patchStarts()
	f := newField(patchSide, (starts.Dx()+blockSide-1)/blockSide, (starts.Dy()+blockSide-1)/blockSide)
	queries := queryIndexes.Get().(*index)
	defer queryIndexes.Put(queries)
	// A band is no higher or wider than an offset can count.
	const mostSide = 1 << 14
	across := min(starts.Dx(), mostSide)
	down := min(blockSide*(queriesAtOnce*blockSide/across), mostSide)
	for top := 0; top < starts.Dy(); top += down {
		for left := 0; left < starts.Dx() && ctx.Err() == nil; left += across {
			// In the order of their keys, neighbouring queries read the same entries.
			queries.build(s.means, image.Rect(left, top, left+across, top+down).Intersect(starts), blockSide, s.focus)
			parallel.Ranges(len(queries.places), 2048, func(from, to int) { s.answer(f, queries, from, to) })
		}
	}
	return f
}

// answer offers the queries [from, to) their likest patches.
func (s *survey) answer(f *field, queries *index, from, to int) {
	var list simd.Shortlist
	var tried candidates
	for i := from; i < to; i++ {
		w := window{queries.area.Min.Add(queries.offsetTo(uint32(i), queries.area.Min).point()), patchSide}
		x, y := w.X/blockSide, w.Y/blockSide
		limit := int32(s.nearby.costs[s.nearby.index(x+1, y+1)]) * farAllowance / 100
		s.patches.lookUp(&list, &queries.sketches[i], w.Point)
		for _, listed := range finalists(&list) {
			// A sketch has a byte for every four pixels, and understates the difference.
			if listed != math.MaxUint32 && 4*int32(listed>>simd.EntryBits) <= limit {
				tried.add(s.planes, w, s.patches.offsetTo(listed, w.Point))
			}
		}
		m := noMatch
		if tried.offerTo(&m, s.planes, w); m.cost <= limit {
			*f.at(x, y) = m
		}
	}
}

// finalists returns the least of each half of the list, to be compared pixel by pixel.
func finalists(l *simd.Shortlist) [2]uint32 {
	return [2]uint32{min(l[0], l[2], l[4], l[6]), min(l[1], l[3], l[5], l[7])}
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
	parallel.Ranges(f.h, 8, func(top, bottom int) {
		var tried candidates
		for y := top; y < bottom && ctx.Err() == nil; y++ {
			squares := s.focus.squares(y * fine.side)
			for x := range f.w {
				if squares[uint(x*fine.side)/focusSide] == 0 {
					continue
				}
				w := s.window(f.side, x, y)
				span := 4
				if fine.side == patchSide {
					span = 3
				}
				for j := range span {
					row := fine.matches[min(max(2*y-1+j, 0), fine.h-1)*fine.w:][:fine.w]
					for i := range span {
						tried.add(s.planes, w, row[min(max(2*x-1+i, 0), len(row)-1)].best)
					}
				}
				if fine.side == patchSide {
					s.addLikeliest(&tried, w, x, y)
				}
				tried.offerTo(f.at(x, y), s.planes, w)
			}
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

// fields holds the matches of windows of 8, 16, 32 and 64 px.
type fields [4]*field
