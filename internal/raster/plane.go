// Package raster holds pixels as planes, and filters, warps and regions on them.
package raster

import "image"

// Level is what a plane can hold.
type Level interface {
	~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~float32
}

// Plane is one channel of an image. It is a view: copies share their pixels.
type Plane[T Level] struct {
	// Pix holds the rows without padding: (x, y) is Pix[y*W+x].
	Pix  []T
	W, H int
}

// Bytes is a plane of 8-bit levels, or a mask in which nonzero means marked.
type Bytes = Plane[uint8]

// Floats is a plane of levels on the same scale as Bytes, 0 to 255.
type Floats = Plane[float32]

// New returns a plane of zeros.
func New[T Level](w, h int) Plane[T] {
	return Plane[T]{Pix: make([]T, w*h), W: w, H: h}
}

// Row returns the pixels of row y.
func (p Plane[T]) Row(y int) []T { return p.Pix[y*p.W : (y+1)*p.W : (y+1)*p.W] }

// Bounds returns the rectangle from (0, 0) to (W, H).
func (p Plane[T]) Bounds() image.Rectangle { return image.Rect(0, 0, p.W, p.H) }

// Empty reports whether the plane has no pixels, as the zero value has none.
func (p Plane[T]) Empty() bool { return len(p.Pix) == 0 }

// Crop returns a copy of the pixels in r, which must lie within the plane.
func (p Plane[T]) Crop(r image.Rectangle) Plane[T] {
	out := New[T](r.Dx(), r.Dy())
	p.CropInto(out, r.Min)
	return out
}

// Gray returns p as a standard image that shares its pixels.
func Gray(p Bytes) *image.Gray {
	return &image.Gray{Pix: p.Pix, Stride: p.W, Rect: p.Bounds()}
}

// CropInto fills dst with the pixels of p from origin on.
func (p Plane[T]) CropInto(dst Plane[T], origin image.Point) {
	for y := range dst.H {
		copy(dst.Row(y), p.Row(origin.Y + y)[origin.X:])
	}
}

// Tiles cuts r into rectangles of about equal size, with sides of at most side.
func Tiles(r image.Rectangle, side int) []image.Rectangle {
	across, down := (r.Dx()+side-1)/side, (r.Dy()+side-1)/side
	tiles := make([]image.Rectangle, across*down)
	for i := range tiles {
		x, y := i%across, i/across
		tiles[i] = image.Rect(x*r.Dx()/across, y*r.Dy()/down, (x+1)*r.Dx()/across, (y+1)*r.Dy()/down).Add(r.Min)
	}
	return tiles
}
