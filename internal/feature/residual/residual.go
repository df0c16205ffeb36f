// Package residual describes the noise and fine detail of each 8 × 8 cell of an
// image: how strongly it responds to a bank of high-pass and band-pass filters on
// luminance and colour. The arithmetic is on integers, and exact on any processor.
//
// A filter's response is summed up in four ways. The plain sum of its magnitude
// follows edges. Two capped sums follow the noise between the edges, and the sum
// over the cell's middle, beside the whole, shows seams and block boundaries.
package residual

import (
	"sync"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// Cell is the side of a cell in pixels.
	Cell = 8
	// Size is the number of bytes in a descriptor.
	Size = sumsPerFilter * len(bank)

	sumsPerFilter = 4
	// An image is worked through in tiles whose planes stay in the second cache.
	tileCells = 16
	// reach is further than any filter looks, through all the planes before it.
	reach    = 8
	tileSpan = tileCells*Cell + 2*reach
	margin   = reach * (tileSpan + 1)
)

// Descriptor holds logarithmic levels, 16 to the octave, with 0 for no response.
type Descriptor [Size]uint8

// Level returns the level of the filter's plain sum.
func (d *Descriptor) Level(f Filter) uint8 { return d[sumsPerFilter*f] }

// Map holds the descriptors of an image's cells. The image is mirrored at its
// border to fill the last cells of a row or column.
type Map struct {
	// Levels holds the descriptor of cell (x, y) from Levels[(y*W+x)*Size].
	Levels []uint8
	W, H   int
}

// At returns the descriptor of cell (x, y).
func (m Map) At(x, y int) *Descriptor { return (*Descriptor)(m.Levels[(y*m.W+x)*Size:]) }

// Cells returns how many cells cover a length in pixels.
func Cells(pixels int) int { return (pixels + Cell - 1) / Cell }

// Describe returns the descriptors of all the image's cells.
func Describe(img *raster.Image) Map {
	m := Map{W: Cells(img.Y.W), H: Cells(img.Y.H)}
	m.Levels = make([]uint8, m.W*m.H*Size)
	parallel.Ranges(m.H, tileCells, func(top, bottom int) {
		t := tiles.Get().(*tile)
		defer tiles.Put(t)
		for left := 0; left < m.W; left += tileCells {
			t.load(img, left*Cell-reach, top*Cell-reach, (bottom-top)*Cell+2*reach)
			t.derive()
			for y := top; y < bottom; y++ {
				t.describeRow(m.Levels[(y*m.W+left)*Size:][:min(tileCells, m.W-left)*Size], y-top)
			}
		}
	})
	return m
}

type tile struct {
	samples []int16
	rows    int
	levels  [tileCells * Size]uint8
}

var tiles = sync.Pool{New: func() any {
	t := &tile{samples: make([]int16, planeCount.start()+margin), rows: tileSpan}
	for i := range t.plane(ones) {
		t.plane(ones)[i] = 1
	}
	return t
}}

func (t *tile) plane(p plane) []int16 { return t.samples[p.start():][:t.rows*tileSpan] }

func (t *tile) load(img *raster.Image, left, top, rows int) {
	t.rows = rows
	from, to := max(-left, 0), min(img.Y.W-left, tileSpan)
	for p, pixels := range img.Planes() {
		for y := range rows {
			dst, src := t.plane(plane(p))[y*tileSpan:][:tileSpan], pixels.Row(mirror(top+y, pixels.H))
			simd.Extend(dst[from:to], src[left+from:])
			for x := range from {
				dst[x] = int16(src[mirror(left+x, len(src))])
			}
			for x := to; x < min(to+Cell+reach, tileSpan); x++ {
				dst[x] = int16(src[mirror(left+x, len(src))])
			}
		}
	}
}

// mirror folds i into [0, n) about the first and last pixel.
func mirror(i, n int) int {
	if i < 0 {
		i = -i
	}
	if i >= n {
		i = max(2*n-2-i, 0)
	}
	return i
}

// derive fills the other planes. Near the tile's edge they hold leftovers, which
// never come within reach of a cell.
func (t *tile) derive() {
	for _, group := range steps {
		for _, s := range group {
			if s.taps != nil {
				simd.Stencil(t.plane(s.dst), t.samples, s.taps, s.shift)
			} else {
				simd.LeastMagnitude(t.plane(s.dst), t.plane(s.leastOf[0]), t.plane(s.leastOf[1]))
			}
		}
	}
}

func (t *tile) describeRow(dst []uint8, row int) {
	cells, first := (len(dst)/Size+1)&^1, t.samples[(row*Cell+reach)*tileSpan+reach:]
	for i, f := range &bank {
		simd.CellLevels(t.levels[i*sumsPerFilter:], Size, first, tileSpan, cells, f.taps, f.tight, looseOverTight*f.tight)
	}
	copy(dst, t.levels[:])
}
