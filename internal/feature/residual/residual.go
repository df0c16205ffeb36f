// Package residual describes the noise and fine detail of each 8 × 8 cell of an
// image: how strongly it responds to a bank of high-pass and band-pass filters on
// luminance and colour. The arithmetic is on integers, and exact on any processor.
//
// A filter's response is summed up in four ways. The plain sum of its magnitude
// follows edges. Two capped sums follow the noise between the edges, and the sum
// over the cell's middle, beside the whole, shows seams and block boundaries.
package residual

import (
	"encoding/binary"
	"image"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// Cell is the side of a cell in pixels.
	Cell = 8

	sumsPerFilter = 4
)

// Descriptor holds logarithmic levels, 16 to the octave, with 0 for no response.
type Descriptor []uint8

// Level returns the level of the filter's plain sum.
func (d Descriptor) Level(f Filter) uint8 { return d[sumsPerFilter*f] }

// Map holds a grid of descriptors of Size bytes each.
type Map struct {
	// Levels holds descriptor (x, y) from Levels[(y*W+x)*Size].
	Levels     []uint8
	W, H, Size int
}

func newMap(size image.Point, depth int) Map {
	return Map{make([]uint8, size.X*size.Y*depth), size.X, size.Y, depth}
}

// At returns descriptor (x, y).
func (m Map) At(x, y int) Descriptor { return m.run(x, y, 1) }

// run returns n descriptors from (x, y) to the right.
func (m Map) run(x, y, n int) []uint8 { return m.Levels[(y*m.W+x)*m.Size:][:n*m.Size] }

// Bounds returns the grid's rectangle.
func (m Map) Bounds() image.Rectangle { return image.Rect(0, 0, m.W, m.H) }

// Crop returns a copy of a part of the grid.
func (m Map) Crop(window image.Rectangle) Map {
	out := newMap(window.Size(), m.Size)
	for y := range out.H {
		copy(out.run(0, y, out.W), m.run(window.Min.X, window.Min.Y+y, out.W))
	}
	return out
}

// Size returns the number of bytes in the bank's descriptors.
func (b *Bank) Size() int { return sumsPerFilter * len(b.filters) }

// Side returns the side in pixels of the square that one descriptor covers.
func (b *Bank) Side() int { return b.span * Cell }

// Grid returns the descriptors' grid for an image of the given size. The image is
// mirrored at its border to fill the last of a row or column.
func (b *Bank) Grid(size image.Point) image.Rectangle {
	return image.Rectangle{Max: size.Add(image.Pt(b.Side()-1, b.Side()-1)).Div(b.Side())}
}

// Describe returns the descriptors in a window of the image's Grid.
func (b *Bank) Describe(img *raster.Image, window image.Rectangle) Map {
	m := newMap(window.Size(), b.Size())
	across, down := tileAcross/b.span, tileDown/b.span
	parallel.Ranges(m.H, down, func(top, bottom int) {
		t := tiles.Get().(*tile)
		defer tiles.Put(t)
		for left := 0; left < m.W; left += across {
			n := min(across, m.W-left)
			t.fill(b, img, window.Min.Add(image.Pt(left, top)).Mul(b.Side()), image.Pt(n, bottom-top).Mul(b.Side()))
			for y := top; y < bottom; y++ {
				if dst, row := m.run(left, y, n), (y-top)*b.span; b.span == 1 {
					copy(dst, t.levels(b, 0, row, n))
				} else {
					meanOfFour(dst, t.levels(b, 0, row, 2*n), t.levels(b, 1, row+1, 2*n), m.Size)
				}
			}
		}
	})
	return m
}

// meanOfFour averages two rows of descriptors, whose size is a multiple of 8, two by two.
func meanOfFour(dst, upper, lower []uint8, size int) {
	const even, half = 0x00ff00ff00ff00ff, 0x0002000200020002
	word := binary.LittleEndian.Uint64
	for from := 0; from < len(dst); from += size {
		for i := range size / 8 {
			at := 2*from + 8*i
			a, b, c, d := word(upper[at:]), word(upper[at+size:]), word(lower[at:]), word(lower[at+size:])
			evens := a&even + b&even + c&even + d&even + half
			odds := a>>8&even + b>>8&even + c>>8&even + d>>8&even + half
			binary.LittleEndian.PutUint64(dst[from+8*i:], evens>>2&even|odds>>2&even<<8)
		}
	}
}
