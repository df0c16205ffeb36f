package imagefile

import (
	"image"
	"image/draw"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
)

// OpenMask reads a file as a Mask, and sets it upright.
func OpenMask(path string) (raster.Bytes, error) {
	data, err := ReadFile(path)
	if err != nil {
		return raster.Bytes{}, err
	}
	return DecodeMask(data)
}

// DecodeMask is OpenMask for a file's content.
func DecodeMask(data []byte) (raster.Bytes, error) {
	stored, err := decodeStored(data)
	if err != nil {
		return raster.Bytes{}, err
	}
	return stored.orientation.applyAll([]raster.Bytes{Mask(stored.picture)})[0], nil
}

// Mask returns 255 where a picture is marked and 0 elsewhere. Marks are strokes
// of any colour on a transparent layer, or else what is bright on black: more
// than half as bright as the brightest, so that labels 0 and 1 will do, and the
// ringing of a JPEG is no mark.
func Mask(m image.Image) raster.Bytes {
	var strength raster.Bytes
	if layer, ok := m.(interface{ Opaque() bool }); ok && !layer.Opaque() {
		alpha := image.NewAlpha(m.Bounds())
		draw.Draw(alpha, alpha.Rect, m, alpha.Rect.Min, draw.Src)
		strength = unpad(alpha.Pix, alpha.Stride, alpha.Rect)
	} else {
		planes := channels(m)
		strength = planes[0]
		for _, p := range planes[1:] {
			for i, v := range p.Pix {
				strength.Pix[i] = max(strength.Pix[i], v)
			}
		}
	}
	if strength.Empty() {
		return strength
	}
	half := slices.Max(strength.Pix) / 2
	for i, v := range strength.Pix {
		strength.Pix[i] = 0
		if v > half {
			strength.Pix[i] = 255
		}
	}
	return strength
}
