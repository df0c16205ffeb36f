package jpeggrid

import (
	"context"
	"image"
	"sync"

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
	// odds are the log odds for "off the lattice", and 0 for a block that cannot tell.
	odds raster.Floats
	// wholeOutline returns the outlines without regard to the lattice's extent.
	wholeOutline func() []raster.Region
}

func mapBlocks(ctx context.Context, subject *detect.Subject, l *lattice) *blockMap {
	luma := subject.Image.Y
	across, down := blockCounts(luma, l.origin)
	m := &blockMap{picture: subject.Image, lattice: l, table: newOddsTable(l), odds: raster.New[float32](across, down)}
	m.wholeOutline = sync.OnceValue(func() []raster.Region { return m.outline(m.odds.Bounds()) })
	margin := clipMargin
	if l.last != nil || !l.exact() {
		margin = clipMarginCompressed
	}
	parallel.Ranges(down, 8, func(from, to int) {
		spectra := make([]simd.Spectrum, across)
		for y := from; y < to && ctx.Err() == nil; y++ {
			simd.Spectra(spectra, luma.Pix[(l.origin.Y+side*y)*luma.W+l.origin.X:], luma.W, side)
			for x := range spectra {
				s, box := &spectra[x], m.pixels(image.Rect(x, y, x+1, y+1))
				odds := m.table.offOdds(s)
				if odds < 0 {
					odds = min(odds+emptyOdds, 0)
				} else if clipped(subject.Image, box, margin) || touchesIgnored(subject, box) {
					odds = 0
				} else if flat(s) {
					odds *= flatTrust
				}
				m.odds.Pix[y*across+x] = odds
			}
		}
	})
	return m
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
		for x := 1; x < len(row); x++ {
			if row[x] < -decided && row[x-1] < -decided && above[x] < -decided && above[x-1] < -decided {
				box = box.Union(image.Rect(x-1, y-1, x+1, y+1))
			}
		}
	}
	return box
}
