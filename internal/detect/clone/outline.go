package clone

import (
	"image"
	"sync"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

var arenas = sync.Pool{New: func() any { return new(arena) }}

// cellMask returns a mask of box in which the pair's cells are marked, each grown by margin.
func (p *pair) cellMask(box image.Rectangle, margin int) raster.Bytes {
	mask := raster.New[uint8](box.Dx(), box.Dy())
	for _, c := range p.cells {
		part := p.cellBox(c).Inset(-margin).Intersect(box).Sub(box.Min)
		for y := part.Min.Y; y < part.Max.Y; y++ {
			row := mask.Row(y)[part.Min.X:part.Max.X]
			for x := range row {
				row[x] = 255
			}
		}
	}
	return mask
}

// reach is how far beyond its cells a copy may extend: thin parts fill no cell.
func (p *pair) reach() int { return p.cellSpan() + 6 }

// tidy turns the matching pixels of a box into whole shapes that hold cells of the pair.
func (s *scene) tidy(p *pair, matching raster.Region) raster.Region {
	box, mask := matching.Box, matching.Mask
	near := p.cellMask(box, p.reach())
	for y := range mask.H {
		row, allowed := mask.Row(y), near.Row(y)
		for x, v := range row {
			if v != 0 && (allowed[x] == 0 || !s.usable(point{float64(box.Min.X + x), float64(box.Min.Y + y)}.through(p.transform))) {
				row[x] = 0
			}
		}
	}
	// Clipped highlights and a JPEG's worst blocks leave holes.
	mask = raster.Open(raster.FillHoles(raster.Close(mask, 1), len(p.cells)*p.cellSpan()*p.cellSpan()/8), 1)
	kept, cells := raster.New[uint8](mask.W, mask.H), raster.Region{Box: mask.Bounds(), Mask: p.cellMask(box, 0)}
	for _, shape := range raster.Components(mask, cellSide*cellSide/2) {
		if shape.Overlap(cells) >= cellSide*cellSide/2 {
			shape.Paint(kept, 255)
		}
	}
	return raster.Region{Box: box, Mask: kept}
}

// outlineTile bounds the memory for outlining a large copy.
const outlineTile = 256

// outline returns the pixels of A.
func (s *scene) outline(p *pair, n noise) raster.Region {
	box := p.box.Inset(-p.reach()).Intersect(s.Image.Bounds())
	matching := raster.New[uint8](box.Dx(), box.Dy())
	tiles := raster.Tiles(box, outlineTile)
	parallel.For(len(tiles), func(i int) {
		ar := arenas.Get().(*arena)
		defer arenas.Put(ar)
		ar.reset()
		c := s.compare(ar, p.fit, tiles[i].Inset(-4-int(4*n.sigma)).Intersect(box))
		squares, detail := c.mismatch(n)
		mask := c.matching(n, squares, detail)
		for y := tiles[i].Min.Y; y < tiles[i].Max.Y; y++ {
			copy(matching.Row(y - box.Min.Y)[tiles[i].Min.X-box.Min.X:][:tiles[i].Dx()], mask.Row(y - c.box.Min.Y)[tiles[i].Min.X-c.box.Min.X:])
		}
	})
	region := s.withoutBlank(s.tidy(p, raster.Region{Box: box, Mask: matching}))
	if n.sigma > 0 {
		// Smoothing carries the mismatch outside the copy a little way in.
		region.Mask = raster.Dilate(region.Mask, 1)
	}
	return region.Trim()
}

// withoutBlank takes away the margin of a region that is all one level: it matches
// whether or not it was copied.
func (s *scene) withoutBlank(r raster.Region) raster.Region {
	const margin = 4
	luma := s.Image.Y.Crop(r.Box)
	varied := raster.New[uint8](luma.W, luma.H)
	for i := luma.W; i < len(luma.Pix)-1; i++ {
		varied.Pix[i] = r.Mask.Pix[i] & ((luma.Pix[i] ^ luma.Pix[i+1]) | (luma.Pix[i] ^ luma.Pix[i-luma.W]))
	}
	for y := range varied.H {
		varied.Row(y)[varied.W-1] = 0
	}
	near := raster.FillHoles(raster.Dilate(varied, margin), len(luma.Pix))
	for i, v := range near.Pix {
		r.Mask.Pix[i] &= v
	}
	return r
}
