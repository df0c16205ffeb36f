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
	full := Region{Box: image.Rectangle{corner, box.Max}, Mask: Above(smooth, cell, 255*level, box.Max.Sub(corner))}
	return full.Within(box).Trim()
}

// Above returns a mask of the given size that marks where values, one for each
// square cell and interpolated between their centres, exceed level.
func Above(values Floats, cell int, level float32, size image.Point) Bytes {
	mask, row, points := New[uint8](size.X, size.Y), make([]float32, size.X), Grid(size.X, 1)
	toCells := Shift(0.5, 0.5).Then(Scale(1/float64(cell), 1/float64(cell))).Then(Shift(-0.5, -0.5))
	for y := range size.Y {
		Sample(row, values, points, Shift(float64(size.X-1)/2, float64(y)).Then(toCells))
		for x, v := range row {
			if v > level {
				mask.Pix[y*size.X+x] = 255
			}
		}
	}
	return mask
}
