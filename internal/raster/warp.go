package raster

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/simd"
)

// Points are places on a plane: the i-th is (X[i], Y[i]).
type Points struct{ X, Y []float32 }

// Grid returns w × h points, row by row, one unit apart and centred on the origin.
func Grid(w, h int) Points {
	grid := Points{make([]float32, w*h), make([]float32, w*h)}
	for i := range grid.X {
		grid.X[i], grid.Y[i] = float32(i%w)-float32(w-1)/2, float32(i/w)-float32(h-1)/2
	}
	return grid
}

// Padded returns the points, and the origin as often as fills the last vector of eight.
func (p Points) Padded() Points {
	padding := make([]float32, -len(p.X)&7)
	return Points{append(p.X, padding...), append(p.Y, padding...)}
}

// Sample sets dst[i] to src, interpolated bilinearly where m takes the i-th point.
// A place outside src takes the value of the nearest one inside.
func Sample(dst []float32, src Floats, points Points, m Affine) {
	k := [6]float32{float32(m[0]), float32(m[1]), float32(m[2]), float32(m[3]), float32(m[4]), float32(m[5])}
	simd.Sample(dst, src.Pix, src.W, src.H, points.X, points.Y, &k)
}

// Warp fills dst with src: each pixel is sampled where toSource takes it.
func Warp(dst, src Floats, toSource Affine) {
	row := Grid(dst.W, 1)
	eachStrip(dst.W, dst.H, func(from, to int) {
		for y := from; y < to; y++ {
			Sample(dst.Row(y), src, row, Shift(float64(dst.W-1)/2, float64(y)).Then(toSource))
		}
	})
}

// Resize returns src at w × h pixels, smoothed first where it shrinks.
func Resize(src Floats, w, h int) Floats {
	sx, sy := float64(src.W)/float64(w), float64(src.H)/float64(h)
	toSource := Affine{sx, 0, (sx - 1) / 2, 0, sy, (sy - 1) / 2}
	// blur is the smoothing that src has had, in its own pixels; a sharp image has 0.5.
	blur := 0.5
	for min(toSource[0], toSource[4]) >= 3 {
		src, toSource, blur = Halve(src), toSource.Then(Scale(0.5, 0.5)), math.Hypot(blur, 1)/2
	}
	if max(toSource[0], toSource[4]) > 1 {
		weights := func(step float64) []float32 { return Gaussian(math.Sqrt(max(step*step/4-blur*blur, 0))) }
		smooth := New[float32](src.W, src.H)
		Filter(smooth, src, weights(toSource[0]), weights(toSource[4]))
		src = smooth
	}
	dst := New[float32](w, h)
	Warp(dst, src, toSource)
	return dst
}

// Resize returns the image at w × h pixels.
func (m *Image) Resize(w, h int) *Image {
	resize := func(p Bytes) Bytes { return ToBytes(Resize(ToFloats(p), w, h)) }
	return &Image{Y: resize(m.Y), Cb: resize(m.Cb), Cr: resize(m.Cr)}
}

// Crop returns a copy of the pixels in r, which must lie within the image.
func (m *Image) Crop(r image.Rectangle) *Image {
	return &Image{Y: m.Y.Crop(r), Cb: m.Cb.Crop(r), Cr: m.Cr.Crop(r)}
}

// Cover returns the smallest rectangle that holds the pixels of r once m has mapped them.
func (m Affine) Cover(r image.Rectangle) image.Rectangle {
	x, y := m.Apply(float64(r.Min.X+r.Max.X-1)/2, float64(r.Min.Y+r.Max.Y-1)/2)
	w, h := float64(r.Dx())/2, float64(r.Dy())/2
	dx, dy := math.Abs(m[0])*w+math.Abs(m[1])*h, math.Abs(m[3])*w+math.Abs(m[4])*h
	return image.Rect(int(math.Floor(x-dx+0.5)), int(math.Floor(y-dy+0.5)), int(math.Ceil(x+dx+0.5)), int(math.Ceil(y+dy+0.5)))
}

// Mapped returns the pixels within bounds that m takes the region to.
func (r Region) Mapped(m Affine, bounds image.Rectangle) Region {
	box := m.Cover(r.Box).Intersect(bounds)
	out, back := Region{Box: box, Mask: New[uint8](box.Dx(), box.Dy())}, m.Inverse()
	for y := range out.Mask.H {
		u, v := back.Apply(float64(box.Min.X), float64(box.Min.Y+y))
		row := out.Mask.Row(y)
		for x := range row {
			if r.Contains(int(math.Floor(u+0.5)), int(math.Floor(v+0.5))) {
				row[x] = 255
			}
			u, v = u+back[0], v+back[3]
		}
	}
	return out.Trim()
}

// shapeTolerance is how far two pictures' proportions may differ and be the same:
// enough for the rounding of a thumbnail, too little for another crop.
const shapeTolerance = 0.02

// HasShape reports whether p could be a picture of w × h pixels at another size.
func (p Plane[T]) HasShape(w, h int) bool {
	return !p.Empty() && math.Abs(math.Log(float64(p.W*h)/float64(p.H*w))) <= shapeTolerance
}

// Stretched returns p at w × h pixels, each the nearest one of p. At p's own size
// it returns p.
func (p Plane[T]) Stretched(w, h int) Plane[T] {
	if p.W == w && p.H == h {
		return p
	}
	out := New[T](w, h)
	for y := range h {
		from, to := p.Row((2*y+1)*p.H/(2*h)), out.Row(y)
		for x := range to {
			to[x] = from[(2*x+1)*p.W/(2*w)]
		}
	}
	return out
}
