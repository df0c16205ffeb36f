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
}

func (c *candidates) add(p *planes, w window, d offset) {
	if !p.reaches(w, d) {
		return
	}
	for _, earlier := range c.offsets[:c.count] {
		if earlier == d {
			return
		}
	}
	c.offsets[c.count], c.shifts[c.count] = d, p.shift(d)
	c.count++
}

// offerTo tries the offsets and forgets them.
func (c *candidates) offerTo(m *match, p *planes, w window) {
	distances(c.costs[:], p.Y, w, c.shifts[:c.count])
	for i, d := range c.offsets[:c.count] {
		m.offer(d, c.costs[i])
	}
	c.count = 0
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
			for x := range f.w {
				if !s.focus.has(x*fine.side, y*fine.side) {
					continue
				}
				w := s.window(f.side, x, y)
				if fine.side == patchSide {
					for i := range 3 * 3 {
						tried.add(s.planes, w, fine.at(2*x-1+i%3, 2*y-1+i/3).best)
					}
					// The likeliest of each row and each column of the nine.
					var likeliest [6]likeness
					for i := range 3 * 3 {
						l := s.nearby.patches[s.nearby.index(2*x+i%3, 2*y+i/3)]
						for _, k := range [2]int{i % 3, 3 + i/3} {
							if l.surprise >= likeliest[k].surprise {
								likeliest[k] = l
							}
						}
					}
					for _, l := range likeliest {
						tried.add(s.planes, w, l.offset())
					}
				} else {
					for i := range 4 * 4 {
						tried.add(s.planes, w, fine.at(2*x-1+i%4, 2*y-1+i/4).best)
					}
				}
				tried.offerTo(f.at(x, y), s.planes, w)
			}
		}
	})
	return f
}

// fields holds the matches of windows of 8, 16, 32 and 64 px.
type fields [4]*field
