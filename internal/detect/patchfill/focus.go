package patchfill

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// squareSide is the size of the squares that the scout judges and a focus is made of.
	squareSide = 2 * cellSide
	// worthALook is the scout's log odds from which a square is examined in full. That
	// clears over nine tenths of an untouched photo, and loses one in fifty of the fills
	// that a survey of everything would find.
	worthALook = -2
	// A focus covers at most mostFocused pixels, and one in every focusedShare besides.
	mostFocused, focusedShare = 50_000, 12
	// growRounds is how often the focus may follow a hole that reaches its edge.
	growRounds = 3
)

// focus marks the squares of the image that are examined in full.
type focus struct{ raster.Bytes }

func newFocus(bounds image.Rectangle) focus {
	return focus{raster.New[uint8]((bounds.Dx()+squareSide-1)/squareSide, (bounds.Dy()+squareSide-1)/squareSide)}
}

// has reports whether the pixel is examined. It may lie a little beyond the image.
func (f focus) has(x, y int) bool { return f.squares(y)[min(x/squareSide, f.W-1)] != 0 }

// squares returns the row of squares in which the pixels of row y lie.
func (f focus) squares(y int) []uint8 { return f.Row(min(y/squareSide, f.H-1)) }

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

// each visits the places of a field that touch the focus, some rows at once.
func (f focus) each(ctx context.Context, places *field, visit func(tried *candidates, x, y int)) {
	step := places.side / 2
	parallel.Ranges(places.h, 4*squareSide/step, func(top, bottom int) {
		var tried *candidates
		for y := top; y < bottom && ctx.Err() == nil; y++ {
			upper, lower := f.squares(y*step), f.squares((y+1)*step-1)
			if bytes.IndexByte(upper, 1) < 0 && bytes.IndexByte(lower, 1) < 0 {
				continue
			}
			if tried == nil {
				tried = new(candidates)
			}
			for x := range places.w {
				left, right := uint(x*step)/squareSide, min(uint((x+1)*step-1)/squareSide, uint(f.W-1))
				if upper[left]|upper[right]|lower[left]|lower[right] != 0 {
					visit(tried, x, y)
				}
			}
		}
	})
}

// shortlist returns the focus on the squares whose hunches exceed least, the strongest
// first, and on margin squares around them.
func shortlist(bounds image.Rectangle, hunches raster.Floats, least float32, margin int) focus {
	var order []int
	for i, hunch := range hunches.Pix {
		if hunch > least {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(hunches.Pix[b], hunches.Pix[a]), a-b) })
	f, left := newFocus(bounds), (mostFocused+bounds.Dx()*bounds.Dy()/focusedShare)/(squareSide*squareSide)
	for _, i := range order {
		if left -= f.add(image.Rect(0, 0, 1, 1).Add(image.Pt(i%hunches.W, i/hunches.W)).Inset(-margin)); left <= 0 {
			break
		}
	}
	return f
}

// around returns the focus on the holes and their surroundings. It reports whether
// an eighth of the outline of a likely mosaic lies on the edge of f, so that it may go on beyond.
func (f focus) around(holes []hole) (next focus, cut bool) {
	next = focus{raster.New[uint8](f.W, f.H)}
	for _, h := range holes {
		squares := image.Rectangle{h.cells.Box.Min.Div(2), h.cells.Box.Max.Add(image.Pt(1, 1)).Div(2)}
		next.add(squares.Inset(-1 - max(squares.Dx(), squares.Dy())/4))
		outside := 0
		for x, y := range h.cells.Grown(1, image.Rect(0, 0, 2*f.W, 2*f.H)).Points() {
			outside += int(count(!f.has(x*cellSide, y*cellSide)))
		}
		cut = cut || h.evidence >= scale.Weak && !h.isPlainCopy() && 8*outside > h.cells.Outline()
	}
	return next, cut
}
