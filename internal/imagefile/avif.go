package imagefile

import (
	"bytes"
	"errors"
	"image"
	"slices"

	"github.com/gen2brain/avif"
)

// decodeAVIF mends what the decoder leaves out: it takes no notice of cropping, and
// reports success for coded data that it could not decode.
func decodeAVIF(data []byte) (image.Image, error) {
	decoded, err := avif.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	picture, h := decoded.(premultiplied), readHEIF(data)
	hasAlpha := slices.ContainsFunc(h.all, func(property box) bool { return property.name == "auxC" })
	if !picture.Opaque() && !couldBeWritten(picture, hasAlpha) {
		return nil, errors.New("its coded data is corrupt, or shows nothing")
	}
	return picture.SubImage(cleanAperture(h.property(h.primary, "clap"), picture.Bounds())), nil
}

// premultiplied is an image.RGBA or an image.RGBA64.
type premultiplied interface {
	image.RGBA64Image
	SubImage(image.Rectangle) image.Image
	Opaque() bool
}

// couldBeWritten tells a picture from the memory that the decoder returns when it has
// failed, which is empty but for scraps whose colours exceed their alpha.
func couldBeWritten(m premultiplied, hasAlpha bool) (shows bool) {
	for y := range m.Bounds().Dy() {
		for x := range m.Bounds().Dx() {
			c := m.RGBA64At(x, y)
			if (max(c.R, c.G, c.B) > c.A || !hasAlpha && c.A < 0xffff) && 4*(y*m.Bounds().Dx()+x) >= scribble {
				return false
			}
			shows = shows || c.A > 0
		}
	}
	return shows
}

// cleanAperture returns the part of a stored picture that is to be shown.
func cleanAperture(clap fields, whole image.Rectangle) image.Rectangle {
	fraction := func() float64 { return float64(int32(clap.next(4))) / float64(max(clap.next(4), 1)) }
	w, h, right, down := fraction(), fraction(), fraction(), fraction()
	// The offsets are those of the centre.
	x, y := int((float64(whole.Dx())-w)/2+right), int((float64(whole.Dy())-h)/2+down)
	if part := image.Rect(x, y, x+int(w), y+int(h)); !part.Empty() && part.In(whole) {
		return part
	}
	return whole
}
