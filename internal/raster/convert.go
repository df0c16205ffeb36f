package raster

import (
	"image"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// taskPixels is the least work that is worth handing to another core.
const taskPixels = 1 << 17

// eachStrip calls body on strips of the rows of a w × h plane, side by side.
func eachStrip(w, h int, body func(from, to int)) {
	parallel.Ranges(h, max(taskPixels/max(w, 1), 1), body)
}

// ToFloats returns the same levels as floats.
func ToFloats(p Bytes) Floats { return CropFloats(p, p.Bounds()) }

// CropFloats returns the pixels in r, which must lie within p, as floats.
func CropFloats(p Bytes, r image.Rectangle) Floats {
	out := New[float32](r.Dx(), r.Dy())
	eachStrip(out.W, out.H, func(from, to int) {
		for y := from; y < to; y++ {
			simd.Widen(out.Row(y), p.Row(r.Min.Y + y)[r.Min.X:])
		}
	})
	return out
}

// ToBytes returns the levels rounded, and clamped to [0, 255].
func ToBytes(p Floats) Bytes {
	out := New[uint8](p.W, p.H)
	simd.Narrow(out.Pix, p.Pix, 1, 0)
	return out
}

// Reshape gives p a new size, in its old memory if that is large enough. The
// pixels are then undefined.
func (p *Plane[T]) Reshape(w, h int) {
	if cap(p.Pix) < w*h {
		p.Pix = make([]T, w*h)
	}
	p.Pix, p.W, p.H = p.Pix[:w*h], w, h
}
