package view

import (
	"image"

	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// DifferenceGain multiplies a difference, so that only what is nearly equal stays black.
	DifferenceGain = 4
	// margin is the share of a box's shorter side that is shown around it. The
	// surroundings differ, which is what makes the sameness of a copy show.
	margin = 0.25
	// beyond is the grey that stands for what lies outside the photo.
	beyond = 128
)

// Surroundings returns a box with a margin, kept within the photo.
func Surroundings(m *raster.Image, box image.Rectangle) image.Rectangle {
	return box.Inset(-int(margin * float64(min(box.Dx(), box.Dy())))).Intersect(m.Bounds())
}

// Aligned returns what an area of m would show if transform had copied all of it
// from elsewhere in m. The transform must have an inverse.
func Aligned(m *raster.Image, area image.Rectangle, transform raster.Affine) *raster.Image {
	out := raster.NewImage(area.Dx(), area.Dy())
	back := raster.Shift(float64(area.Min.X), float64(area.Min.Y)).Then(transform.Inverse())
	from := back.Cover(out.Bounds()).Inset(-1).Intersect(m.Bounds())
	if !from.Empty() {
		warped := raster.New[float32](area.Dx(), area.Dy())
		for i, plane := range m.Planes() {
			raster.Warp(warped, raster.CropFloats(plane, from), back.Then(raster.Shift(-float64(from.Min.X), -float64(from.Min.Y))))
			copy(out.Planes()[i].Pix, raster.ToBytes(warped).Pix)
		}
	}
	for i := range out.Y.Pix {
		if x, y := back.Apply(float64(i%out.Y.W), float64(i/out.Y.W)); !(x >= -0.5 && y >= -0.5 && x < float64(m.Y.W)-0.5 && y < float64(m.Y.H)-0.5) {
			out.Y.Pix[i], out.Cb.Pix[i], out.Cr.Pix[i] = beyond, beyond, beyond
		}
	}
	return out
}

// Difference is black where two pictures of one size are the same.
func Difference(a, b *raster.Image) *raster.Image {
	out := raster.New[uint8](a.Y.W, a.Y.H)
	for i := range out.Pix {
		apart := max(distance(a.Y.Pix[i], b.Y.Pix[i]), distance(a.Cb.Pix[i], b.Cb.Pix[i]), distance(a.Cr.Pix[i], b.Cr.Pix[i]))
		out.Pix[i] = uint8(min(DifferenceGain*int(apart), 255))
	}
	return grey(out)
}
