package imagefile

import (
	"bytes"
	"slices"

	"github.com/bep/imagemeta"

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

var metadataFormats = map[Format]imagemeta.ImageFormat{
	JPEG: imagemeta.JPEG, PNG: imagemeta.PNG, WebP: imagemeta.WebP, TIFF: imagemeta.TIFF,
	GIF: imagemeta.GIF, HEIC: imagemeta.HEIF, AVIF: imagemeta.AVIF,
}

// readLayout returns how a file is to be shown, and how many frames follow the first.
func readLayout(data []byte, format Format) (o orientation, moreFrames int) {
	// Broken metadata does not keep a viewer from showing the pixels either.
	result, _ := imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: metadataFormats[format], Sources: imagemeta.EXIF | imagemeta.CONFIG,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			if value, ok := tag.Value.(uint16); ok && int(value) < len(exifOrientations) {
				o = exifOrientations[value]
			}
			return nil
		},
	})
	frames := result.ImageConfig.FrameCount
	switch format {
	case TIFF:
		frames = len(TIFFPages(data))
	case HEIC:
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
