package residual

import (
	"image"
	"sync"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// An image is worked through in tiles of so many cells, whose planes stay in the second cache.
	tileAcross, tileDown = 16, 6
	// reach is further than any filter looks, through all the planes before it.
	reach    = 8
	tileSpan = tileAcross*Cell + 2*reach
	// Steps run over whole blocks of samples, which the vector kernels take at once.
	// A plane has room for a last block that runs over.
	block     = 128
	planeSize = (tileDown*Cell+2*reach)*tileSpan + block
	// lead is room before the first plane, so that a step may begin above the tile's first row.
	lead = (reach + 1) * tileSpan
)

// start is the index, after the lead, of the plane's sample at the tile's first pixel.
func (p plane) start() int { return int(p)*planeSize + reach*tileSpan + reach }

type tile struct {
	samples []int16
	// rows holds the descriptors of two rows of cells.
	rows [2][]uint8
}

var tiles = sync.Pool{New: func() any {
	t := &tile{samples: make([]int16, lead+planeCount.start())}
	for i := range planeSize {
		t.samples[lead+int(ones)*planeSize+i] = 1
	}
	for i := range t.rows {
		t.rows[i] = make([]uint8, tileAcross*Full.Size())
	}
	return t
}}

// fill makes the planes that a bank needs for the pixels from corner on. Near the
// tile's edge they hold leftovers, which never come within reach of a cell.
func (t *tile) fill(b *Bank, img *raster.Image, corner, size image.Point) {
	for p, pixels := range img.Planes() {
		for y := -b.pixelRows[p]; y < size.Y+b.pixelRows[p]; y++ {
			dst := t.samples[lead+plane(p).start()+y*tileSpan-reach:][:size.X+2*reach]
			loadRow(dst, pixels.Row(mirror(corner.Y+y, pixels.H)), corner.X-reach)
		}
	}
	for _, s := range b.steps {
		first, n := -s.extraRows*tileSpan-reach, ((size.Y+2*s.extraRows)*tileSpan+block-1)/block*block
		part := func(p plane) []int16 { return t.samples[lead+p.start()+first:][:n] }
		if s.taps != nil {
			simd.Stencil(part(s.dst), t.samples[lead+first:], s.placed, s.shift)
		} else {
			simd.LeastMagnitude(part(s.dst), part(s.leastOf[0]), part(s.leastOf[1]))
		}
	}
}

// loadRow copies src from the index left on, mirrored at both its ends.
func loadRow(dst []int16, src []uint8, left int) {
	from, to := max(-left, 0), min(len(src)-left, len(dst))
	simd.Extend(dst[from:to], src[left+from:])
	for x := range from {
		dst[x] = int16(src[mirror(left+x, len(src))])
	}
	for x := to; x < len(dst); x++ {
		dst[x] = int16(src[mirror(left+x, len(src))])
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

// levels returns the descriptors of a row's first n cells, in one of the tile's two buffers.
func (t *tile) levels(b *Bank, buffer, row, n int) []uint8 {
	dst, first := t.rows[buffer], t.samples[lead+row*Cell*tileSpan:]
	for i, f := range b.filters {
		simd.CellLevels(dst[i*sumsPerFilter:], b.Size(), first, tileSpan, (n+1)&^1, f.taps, f.tight, looseOverTight*f.tight)
	}
	return dst[:n*b.Size()]
}
