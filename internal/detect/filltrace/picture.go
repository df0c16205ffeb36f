package filltrace

import (
	"encoding/binary"
	"image"

	"github.com/pentimento/pentimento/internal/feature/residual"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// briefSpan is the side, in cells, of the square that a brief descriptor covers.
const briefSpan = 2

// picture is an image as the model sees it.
type picture struct {
	// cells is the grid of 8 × 8 px cells.
	cells image.Rectangle
	// brief is the scout's view of it all.
	brief view
	// describe returns the full descriptors of a window of cells, which cost several times more.
	describe func(window image.Rectangle) residual.Map
	// ignored is nonzero at the cells that are to be left out, or empty. ignoredBrief is the same on the scout's grid.
	ignored, ignoredBrief raster.Bytes
	// afar is a large image at a quarter of its size, or nil. It shows the fills
	// whose edges are too far apart to be seen together.
	afar *picture
}

func newPicture(img *raster.Image, ignore raster.Bytes) *picture {
	size := img.Bounds().Size()
	p := &picture{
		cells:        residual.Full.Grid(size),
		ignoredBrief: coverage(ignore, residual.Brief),
		describe:     func(window image.Rectangle) residual.Map { return residual.Full.Describe(img, window) },
		ignored:      coverage(ignore, residual.Full),
	}
	p.brief = newView(residual.Brief.Describe(img, residual.Brief.Grid(size)), p.ignoredBrief)
	if min(size.X, size.Y) >= reduction*leastReducedSide {
		var small raster.Image
		var ignoreSmall raster.Bytes
		parallel.Do(
			func() { small.Y = reduced(img.Y) }, func() { small.Cb = reduced(img.Cb) },
			func() { small.Cr = reduced(img.Cr) }, func() { ignoreSmall = reduced(ignore) },
		)
		p.afar = newPicture(&small, ignoreSmall)
	}
	return p
}

// fullView returns the examiner's view of a window of cells.
func (p *picture) fullView(window image.Rectangle) view {
	return newView(p.describe(window), cropUnlessEmpty(p.ignored, window))
}

// briefView returns the scout's view of a window of cells that begins on its grid.
func (p *picture) briefView(window image.Rectangle) view {
	window = inBlocks(window, briefSpan)
	return newView(p.brief.cells.Crop(window), cropUnlessEmpty(p.ignoredBrief, window))
}

func cropUnlessEmpty(mask raster.Bytes, window image.Rectangle) raster.Bytes {
	if mask.Empty() {
		return mask
	}
	return mask.Crop(window)
}

// keepDescriptors describes all cells once and for all, and lets go of the pixels.
func (p *picture) keepDescriptors() residual.Map {
	if p.afar != nil {
		p.afar.keepDescriptors()
	}
	all := p.describe(p.cells)
	p.describe = all.Crop
	return all
}

const reduction, leastReducedSide = 4, 256

// reduced returns the means of 4 × 4 pixels, without the last rows and columns that are too few.
func reduced(p raster.Bytes) raster.Bytes {
	out := raster.New[uint8](p.W/reduction, p.H/reduction)
	for y := range out.H {
		a, b, c, d := p.Row(4*y), p.Row(4*y+1), p.Row(4*y+2), p.Row(4*y+3)
		for x := range out.W {
			// Two sums of eight pixels each, side by side in one word.
			pairs := func(row []uint8) uint32 {
				four := binary.LittleEndian.Uint32(row[4*x:])
				return four&0xff00ff + four>>8&0xff00ff
			}
			sums := pairs(a) + pairs(b) + pairs(c) + pairs(d)
			out.Pix[y*out.W+x] = uint8((sums&0xffff + sums>>16 + 8) / 16)
		}
	}
	return out
}

// coverage returns 255 times the share that a mask marks of each square of a bank's grid.
func coverage(mask raster.Bytes, bank *residual.Bank) raster.Bytes {
	grid := bank.Grid(mask.Bounds().Size())
	out := raster.New[uint8](grid.Dx(), grid.Dy())
	for i, square := range raster.Tiles(mask.Bounds(), bank.Side()) {
		marked := 0
		for y := square.Min.Y; y < square.Max.Y; y++ {
			for _, v := range mask.Row(y)[square.Min.X:square.Max.X] {
				marked += int(min(v, 1))
			}
		}
		out.Pix[i] = uint8(255 * marked / (square.Dx() * square.Dy()))
	}
	return out
}
