package raster

import "image"

// Region is a set of an image's pixels. It stores only its bounding box, so its
// cost does not depend on the size of the image. The zero value is empty.
type Region struct {
	Box image.Rectangle
	// Mask is as large as Box, and nonzero at the pixels that belong.
	Mask Bytes
}

// Contains reports whether the image's pixel (x, y) belongs to the region.
func (r Region) Contains(x, y int) bool {
	return image.Pt(x, y).In(r.Box) && r.Mask.Pix[(y-r.Box.Min.Y)*r.Mask.W+x-r.Box.Min.X] != 0
}

// Area returns the number of pixels.
func (r Region) Area() int {
	area := 0
	for _, v := range r.Mask.Pix {
		area += int(min(v, 1))
	}
	return area
}

// within returns the part of the image's row y that lies in box, a part of r.Box.
func (r Region) within(box image.Rectangle, y int) []uint8 {
	return r.Mask.Row(y - r.Box.Min.Y)[box.Min.X-r.Box.Min.X:][:box.Dx()]
}

// Overlap returns the number of pixels that belong to both regions.
func (r Region) Overlap(other Region) int {
	box, shared := r.Box.Intersect(other.Box), 0
	for y := box.Min.Y; y < box.Max.Y; y++ {
		theirs := other.within(box, y)
		for x, v := range r.within(box, y) {
			shared += int(min(v, theirs[x], 1))
		}
	}
	return shared
}

// Paint raises the region's pixels in dst, a plane of the whole image, to at least level.
func (r Region) Paint(dst Bytes, level uint8) {
	r.paint(Region{Box: dst.Bounds(), Mask: dst}, level)
}

func (r Region) paint(dst Region, level uint8) {
	box := r.Box.Intersect(dst.Box)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		out := dst.within(box, y)
		for x, v := range r.within(box, y) {
			out[x] = max(out[x], min(v, 1)*level)
		}
	}
}

// Within returns a copy of the region that is cut or padded to box.
func (r Region) Within(box image.Rectangle) Region {
	out := Region{Box: box, Mask: New[uint8](box.Dx(), box.Dy())}
	r.paint(out, 255)
	return out
}

// Union returns the pixels that belong to either region.
func (r Region) Union(other Region) Region {
	out := r.Within(r.Box.Union(other.Box))
	other.paint(out, 255)
	return out
}

// Without returns the pixels of r that do not belong to other.
func (r Region) Without(other Region) Region {
	out := other.Within(r.Box)
	for i, v := range r.Mask.Pix {
		out.Mask.Pix[i] = min(v, 1) * ^out.Mask.Pix[i]
	}
	return out.Trim()
}

// Trim returns the same pixels in the smallest box.
func (r Region) Trim() Region {
	var box image.Rectangle
	for y := range r.Mask.H {
		row := r.Mask.Row(y)
		from, to := 0, len(row)
		for from < to && row[from] == 0 {
			from++
		}
		for from < to && row[to-1] == 0 {
			to--
		}
		box = box.Union(image.Rect(from, y, to, y+1))
	}
	if box.Empty() {
		return Region{}
	}
	return Region{Box: box.Add(r.Box.Min), Mask: r.Mask.Crop(box)}
}
