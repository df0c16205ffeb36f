package jpeggrid

import (
	"context"
	"image"
	"sync"
	"sync/atomic"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// decided is the log odds from which a block counts as on or off the lattice.
	decided = 1.5
	// emptyOdds is as much as the zeros of an empty block speak for the lattice.
	emptyOdds = 0.7
	// bandRows is the least height, in blocks, of an area that is sure to be noticed.
	bandRows = 3
	// negligible odds are not worth the test for clipping.
	negligible = 0.25
	// flatTrust discounts the odds of a flat block, whose rounding errors go together.
	flatTrust = 0.5
	// A colour within so many levels of black or white may have been clipped: after
	// conversion to Y'CbCr alone, and after another compression.
	clipMargin, clipMarginCompressed = 1, 4
)

// blockMap is what each block of a lattice's grid says.
type blockMap struct {
	picture *raster.Image
	lattice *lattice
	table   oddsTable
	// clipMargin is the one that suits the image's history.
	clipMargin int
	// odds are the log odds for "off the lattice", and 0 for a block that cannot tell.
	odds raster.Floats
	// wholeOutline returns the outlines without regard to the lattice's extent.
	wholeOutline func() []raster.Region
}

func mapBlocks(ctx context.Context, subject *detect.Subject, l *lattice) *blockMap {
	luma := subject.Image.Y
	across, down := blockCounts(luma, l.origin)
	m := &blockMap{picture: subject.Image, lattice: l, table: newOddsTable(l, len(byBand)), odds: raster.New[float32](across, down)}
	m.wholeOutline = sync.OnceValue(func() []raster.Region { return m.outline(m.odds.Bounds()) })
	if m.clipMargin = clipMargin; l.last != nil || !l.exact() {
		m.clipMargin = clipMarginCompressed
	}
	// Most photos have nothing to outline, and a share of the rows is enough to show that.
	var anyOff atomic.Bool
	m.eachBand(ctx, func(spectra []simd.Spectrum, top, bottom int) {
		row := m.measure(subject, spectra, top)
		for x := 1; x < across; x++ {
			if mayBeOutlined(row[x-1], row[x]) {
				anyOff.Store(true)
			}
		}
		for y := top + 1; y < bottom; y++ {
			copy(m.odds.Row(y), row)
		}
	})
	if anyOff.Load() {
		m.eachBand(ctx, func(spectra []simd.Spectrum, top, bottom int) {
			for y := top + 1; y < bottom; y++ {
				m.measure(subject, spectra, y)
			}
		})
	}
	return m
}

// eachBand visits the rows of blocks, bandRows at a time, with room for a row's spectra.
func (m *blockMap) eachBand(ctx context.Context, visit func(spectra []simd.Spectrum, top, bottom int)) {
	parallel.Ranges(m.odds.H, 8*bandRows, func(from, to int) {
		spectra := make([]simd.Spectrum, m.odds.W)
		for top := from; top < to && ctx.Err() == nil; top += bandRows {
			visit(spectra, top, min(top+bandRows, to))
		}
	})
}

// measure sets the odds of one row of blocks, and returns them.
func (m *blockMap) measure(subject *detect.Subject, spectra []simd.Spectrum, y int) []float32 {
	luma, origin, row := m.picture.Y, m.lattice.origin, m.odds.Row(y)
	simd.Spectra(spectra, luma.Pix[(origin.Y+side*y)*luma.W+origin.X:], luma.W, side)
	for x := range spectra {
		odds := m.table.offOdds(&spectra[x])
		if odds < negligible {
			row[x] = min(odds+emptyOdds, 0)
		} else if box := m.pixels(image.Rect(x, y, x+1, y+1)); clipped(m.picture, box, m.clipMargin) || touchesIgnored(subject, box) {
			row[x] = 0
		} else if row[x] = odds; flat(&spectra[x]) {
			row[x] *= flatTrust
		}
	}
	return row
}

// pixels returns the pixels of a rectangle of blocks.
func (m *blockMap) pixels(blocks image.Rectangle) image.Rectangle {
	return image.Rectangle{blocks.Min.Mul(side), blocks.Max.Mul(side)}.Add(m.lattice.origin)
}

// clipped reports whether a pixel in box is at the edge of the RGB cube. The
// decoder may have cut it off there, which moves the whole block off the lattice.
func clipped(m *raster.Image, box image.Rectangle, margin int) bool {
	const one = 1 << 16
	low, high := margin*one+one/2, (255-margin)*one-one/2
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for i := y*m.Y.W + box.Min.X; i < y*m.Y.W+box.Max.X; i++ {
			luma, cb, cr := int(m.Y.Pix[i])*one, int(m.Cb.Pix[i])-128, int(m.Cr.Pix[i])-128
			r, g, b := luma+91881*cr, luma-22554*cb-46802*cr, luma+116130*cb
			if min(r, g, b) < low || max(r, g, b) > high {
				return true
			}
		}
	}
	return false
}

func touchesIgnored(subject *detect.Subject, box image.Rectangle) bool {
	for y := box.Min.Y; y < box.Max.Y && !subject.Ignore.Empty(); y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if subject.Ignored(x, y) {
				return true
			}
		}
	}
	return false
}

// extent returns the box of the blocks that are on the lattice together with
// three neighbours. It leaves out a frame or a page around the photo.
func (m *blockMap) extent() (box image.Rectangle) {
	for y := 1; y < m.odds.H; y++ {
		above, row := m.odds.Row(y-1), m.odds.Row(y)
		together := func(x int) bool { return max(row[x], row[x-1], above[x], above[x-1]) < -decided }
		first, last := 1, len(row)-1
		for first <= last && !together(first) {
			first++
		}
		for first < last && !together(last) {
			last--
		}
		if first <= last {
			box = box.Union(image.Rect(first-1, y-1, last+1, y+1))
		}
	}
	return box
}
