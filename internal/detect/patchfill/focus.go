package patchfill

import (
	"cmp"
	"image"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
)

// A large photo is first sampled in stripes. The tiles whose samples match best are
// then examined in full, and so are the surroundings of whatever is found there.
const (
	// wholeUpTo is the number of pixels up to which an image is examined in full at once.
	wholeUpTo = 1_500_000
	// focusSide is the size of a focus's squares and the height of a stripe.
	focusSide = 2 * cellSide
	// A stripe runs through the middle of each tile of tileSquares × tileSquares squares.
	tileSquares = 6
	// The tiles that are examined in full cover shortlisted pixels and one in every
	// shortlistedShare besides.
	shortlisted, shortlistedShare = 700_000, 20
	// growSquares is how far the focus reaches beyond a hole, and growRounds how often
	// it may follow one that reaches its edge.
	growSquares, growRounds = 16, 4
)

// focus marks the squares of the image that are examined.
type focus struct{ raster.Bytes }

func newFocus(bounds image.Rectangle) focus {
	return focus{raster.New[uint8]((bounds.Dx()+focusSide-1)/focusSide, (bounds.Dy()+focusSide-1)/focusSide)}
}

// has reports whether the pixel is examined. It may lie a little beyond the image.
func (f focus) has(x, y int) bool { return f.squares(y)[min(x/focusSide, f.W-1)] != 0 }

// squares returns the row of squares in which the pixels of row y lie.
func (f focus) squares(y int) []uint8 { return f.Row(min(y/focusSide, f.H-1)) }

// add marks the squares in box, and returns how many of them are new.
func (f focus) add(box image.Rectangle) (added int) {
	box = box.Intersect(f.Bounds())
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			added += int(1 - f.Row(y)[x])
			f.Row(y)[x] = 1
		}
	}
	return added
}

func everywhere(bounds image.Rectangle) focus {
	f := newFocus(bounds)
	f.add(f.Bounds())
	return f
}

func stripes(bounds image.Rectangle) focus {
	f := newFocus(bounds)
	for y := min(tileSquares, f.H) / 2; y < f.H; y += tileSquares {
		f.add(image.Rect(0, y, f.W, y+1))
	}
	return f
}

// shortlist returns the tiles around the samples that look most like a fill.
func (s *survey) shortlist(ignored func(x, y int) bool) focus {
	const tileCells = 2 * tileSquares
	cells := s.fields[1]
	promise := raster.New[float32]((cells.w+tileCells-1)/tileCells, (cells.h+tileCells-1)/tileCells)
	for y := range cells.h {
		for x := 0; x < cells.w && s.focus.has(0, y*cellSide); x++ {
			if !ignored(x*cellSide, y*cellSide) {
				promise.Row(y / tileCells)[x/tileCells] += s.promise(x, y)
			}
		}
	}
	// A hole that is larger than a tile shows in its neighbours too.
	promise = raster.Filtered(promise, []float32{0.2, 0.6, 0.2})
	order := make([]int, len(promise.Pix))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(promise.Pix[b], promise.Pix[a]) })
	f, left := newFocus(s.Bounds()), (shortlisted+len(s.Y.Pix)/shortlistedShare)/(focusSide*focusSide)
	for _, i := range order {
		if tile := image.Rect(0, 0, tileSquares, tileSquares); left > 0 {
			left -= f.add(tile.Add(image.Pt(i%promise.W, i/promise.W).Mul(tileSquares)).Inset(-tileSquares))
		}
	}
	return f
}

// promise says how much better than by chance a cell's windows match. A match
// counts for no more than it beats the window's neighbours and its opposite by.
func (s *survey) promise(x, y int) float32 {
	q := s.qualities[1][y*s.fields[1].w+x].unpack()
	sum := min(max(min(q.closeness+0.3, q.lopsidedness, 2*q.uniqueness), 0), 1.5)
	for k := range 4 {
		i := s.nearby.index(2*x+k%2, 2*y+k/2)
		for _, l := range [2]likeness{s.nearby.blocks[i], s.nearby.patches[i]} {
			const usualSurprise = featureUnit / 2
			excess := min(int(l.closeness), int(l.surprise)-usualSurprise, int(l.lopsidedness)-featureUnit)
			sum += float32(min(max(excess, 0), 2*featureUnit)) / (4 * featureUnit)
		}
	}
	return sum
}

// around returns the focus on the holes and their surroundings. It reports whether
// one of them comes so near the edge of f that it may go on beyond.
func (f focus) around(holes []hole) (next focus, cut bool) {
	next = focus{raster.New[uint8](f.W, f.H)}
	for _, h := range holes {
		next.add(image.Rectangle{h.cells.Box.Min.Div(2), h.cells.Box.Max.Div(2)}.Inset(-growSquares))
		for x, y := range h.cells.Grown(4, image.Rect(0, 0, 2*f.W, 2*f.H)).Points() {
			cut = cut || !f.has(x*cellSide, y*cellSide)
		}
		// Whether a match is a source or a target shows only when both ends are examined.
		for i := 0; i < len(h.links); i += len(h.links)/32 + 1 {
			source := h.links[i].at.Add(h.links[i].offset.point()).Div(focusSide)
			next.add(image.Rectangle{source, source}.Inset(-tileSquares / 2))
		}
	}
	return next, cut
}
