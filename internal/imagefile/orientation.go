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
		o = heifOrientation(data)
	case HEIC:
		// Its decoder has already turned it.
		o = orientation{}
	}
	return o, max(frames-1, 0)
}

// applyAll sets planes upright. It reuses their memory.
func (o orientation) applyAll(planes []raster.Bytes) []raster.Bytes {
	if o != (orientation{}) {
		parallel.For(len(planes), func(i int) { planes[i] = o.apply(planes[i]) })
	}
	return planes
}

func (o orientation) apply(p raster.Bytes) raster.Bytes {
	if o.transposed {
		p = transpose(p)
	}
	if o.flipY {
		slices.Reverse(p.Pix)
	}
	if o.flipX != o.flipY {
		for y := range p.H {
			slices.Reverse(p.Row(y))
		}
	}
	return p
}

func transpose(p raster.Bytes) raster.Bytes {
	// A band of this many rows stays in the cache while its columns are read.
	const band = 64
	out := raster.New[uint8](p.H, p.W)
	for top := 0; top < p.H; top += band {
		rows := p.Pix[top*p.W:]
		for x := range p.W {
			column := out.Row(x)[top:min(top+band, p.H)]
			for y := range column {
				column[y] = rows[y*p.W+x]
			}
		}
	}
	return out
}
