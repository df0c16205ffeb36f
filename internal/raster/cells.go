package raster

import (
	"image"
	"iter"
)

// Outline returns the length of the region's outline, in sides of a pixel.
func (r Region) Outline() int {
	sides := 0
	for y := r.Box.Min.Y; y < r.Box.Max.Y; y++ {
		for x := r.Box.Min.X; x < r.Box.Max.X; x++ {
			if !r.Contains(x, y) {
				continue
			}
			// Every run of pixels that begins also ends.
			if !r.Contains(x-1, y) {
				sides += 2
			}
			if !r.Contains(x, y-1) {
				sides += 2
			}
		}
	}
	return sides
}

// Points yields the region's pixels, row by row.
func (r Region) Points() iter.Seq2[int, int] {
	return func(yield func(x, y int) bool) {
		for y := range r.Mask.H {
			for x, v := range r.Mask.Row(y) {
				if v != 0 && !yield(r.Box.Min.X+x, r.Box.Min.Y+y) {
					return
				}
			}
		}
	}
}

// Grown returns the region dilated by radius, within bounds.
func (r Region) Grown(radius int, bounds image.Rectangle) Region {
	out := r.Within(r.Box.Inset(-radius).Intersect(bounds))
	out.Mask = Dilate(out.Mask, radius)
	return out
}

// Enlarged returns the pixels of a region of square cells, with its corners
// rounded. Cell (0, 0) begins at origin. A pixel belongs where more than the share
// level of the cells around it do, so a level above a half draws the outline in.
func (r Region) Enlarged(cell int, origin image.Point, level float32, bounds image.Rectangle) Region {
	padded := r.Within(r.Box.Inset(-2))
	smooth := Filtered(ToFloats(padded.Mask), []float32{0.15, 0.7, 0.15})
	corner := padded.Box.Min.Mul(cell).Add(origin)
	box := image.Rectangle{corner, padded.Box.Max.Mul(cell).Add(origin)}.Intersect(bounds)
	out := Region{Box: box, Mask: New[uint8](box.Dx(), box.Dy())}
	row, scale := New[float32](box.Dx(), 1), 1/float64(cell)
	for y := range out.Mask.H {
		toCells := Shift(float64(box.Min.X-corner.X)+0.5, float64(box.Min.Y-corner.Y+y)+0.5).Then(Scale(scale, scale))
		Warp(row, smooth, toCells.Then(Shift(-0.5, -0.5)))
		for x, v := range row.Pix {
			if v > 255*level {
				out.Mask.Pix[y*out.Mask.W+x] = 255
			}
		}
	}
	return out.Trim()
}
