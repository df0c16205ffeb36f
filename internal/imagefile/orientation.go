package imagefile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// orientation is how a stored picture is set upright: transposed first, then flipped.
type orientation struct{ transposed, flipX, flipY bool }

// exifOrientations is indexed by the value of EXIF's Orientation tag.
var exifOrientations = [9]orientation{
	2: {flipX: true},
	3: {flipX: true, flipY: true},
	4: {flipY: true},
	5: {transposed: true},
	6: {transposed: true, flipX: true},
	7: {transposed: true, flipX: true, flipY: true},
	8: {transposed: true, flipY: true},
}

// readLayout returns how a file is to be shown, and how many frames follow the first.
func readLayout(data []byte, format Format) (o orientation, moreFrames int) {
	tags, frames := readEXIF(data, format, "Orientation")
	// The tag should be a 16-bit number, but some programs write a longer one.
	if value, err := strconv.Atoi(fmt.Sprint(tags["Orientation"])); err == nil && 0 <= value && value < len(exifOrientations) {
		o = exifOrientations[value]
	}
	switch format {
	case TIFF:
		frames = len(TIFFPages(data))
	case AVIF:
		o = readHEIF(data).orientation()
	case HEIC:
		// The decoder has already turned a picture that it was given whole.
		o = orientation{}
		if h := readHEIF(data); h.tiles(data) != nil {
			o = h.orientation()
		}
	}
	return o, max(frames-1, 0)
}

// applyAll sets planes upright. It reuses their memory.
func (o orientation) applyAll(planes []raster.Bytes) []raster.Bytes {
	var spare []uint8
	for i, p := range planes {
		if o.transposed {
			planes[i] = raster.Bytes{Pix: spare}
			planes[i].Reshape(p.H, p.W)
			o.turn(planes[i], p)
			spare = p.Pix
		} else {
			o.flip(p)
		}
	}
	return planes
}

func (o orientation) flip(p raster.Bytes) {
	if o.flipY {
		slices.Reverse(p.Pix)
	}
	if o.flipX != o.flipY {
		for y := range p.H {
			slices.Reverse(p.Row(y))
		}
	}
}

// turn fills dst with src transposed and flipped, as most upright photos from phones ask.
func (o orientation) turn(dst, src raster.Bytes) {
	// A band of this many columns stays in the cache while it is read.
	const band = 64
	start, step := 0, src.W
	if o.flipX {
		start, step = (src.H-1)*src.W, -src.W
	}
	parallel.Ranges(src.W, band, func(left, right int) {
		for top := 0; top < src.H; top += band {
			for x := left; x < right; x++ {
				y := x
				if o.flipY {
					y = dst.H - 1 - x
				}
				row, from := dst.Row(y)[top:min(top+band, dst.W)], start+top*step+x
				for i := range row {
					row[i] = src.Pix[from]
					from += step
				}
			}
		}
	})
}
