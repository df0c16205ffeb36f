package raster

import (
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/simd"
)

// Gaussian returns the weights of a Gaussian filter, cut off at three sigma.
func Gaussian(sigma float64) []float32 {
	radius := max(int(3*sigma+0.25), 1)
	weights := make([]float32, 2*radius+1)
	var sum float32
	for i := range weights {
		d := float64(i-radius) / max(sigma, 1e-3)
		weights[i] = float32(math.Exp(-d * d / 2))
		sum += weights[i]
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}

// Box returns the weights of a mean over 2·radius + 1 pixels.
func Box(radius int) []float32 {
	return slices.Repeat([]float32{1 / float32(2*radius+1)}, 2*radius+1)
}

// Blur returns src smoothed by a Gaussian.
func Blur(src Floats, sigma float64) Floats { return Filtered(src, Gaussian(sigma)) }

// BlurBytes is Blur for bytes, of which it holds only a few rows as floats at a time.
func BlurBytes(src Bytes, sigma float64) Floats {
	const bandRows = 32
	dst, weights := New[float32](src.W, src.H), Gaussian(sigma)
	eachStrip(src.W, src.H, func(from, to int) {
		rows := NewRowFilter(New[float32](src.W, min(bandRows, to-from)+len(weights)), weights, weights)
		for first := from; first < to; first += bandRows {
			last := min(first+bandRows, to)
			top, bottom := max(first-len(weights)/2, 0), min(last+len(weights)/2, src.H)
			rows.src.Reshape(src.W, bottom-top)
			simd.Widen(rows.src.Pix, src.Pix[top*src.W:])
			for y := first; y < last; y++ {
				rows.Row(dst.Row(y), y-top)
			}
		}
	})
	return dst
}

// Filtered returns src filtered with the same weights along both axes.
func Filtered(src Floats, weights []float32) Floats {
	dst := New[float32](src.W, src.H)
	Filter(dst, src, weights, weights)
	return dst
}

// Filter correlates src with weights of odd length, across and down, repeating
// the pixels at the border. dst has the size of src and does not overlap it.
func Filter(dst, src Floats, across, down []float32) {
	eachStrip(src.W, src.H, func(from, to int) {
		rows := NewRowFilter(src, across, down)
		for y := from; y < to; y++ {
			rows.Row(dst.Row(y), y)
		}
	})
}

// RowFilter makes the rows of a filtered plane one at a time. Filtering down
// first means that nothing but one row is held in between.
type RowFilter struct {
	src                  Floats
	across, down, folded []float32
	padded               []float32
}

// NewRowFilter returns a filter of src with the weights that Filter takes.
func NewRowFilter(src Floats, across, down []float32) RowFilter {
	buffer := make([]float32, len(down)+src.W+len(across)-1)
	return RowFilter{src, across, down, buffer[:len(down)], buffer[len(down):]}
}

// Row fills dst with row y of the filtered plane.
func (f RowFilter) Row(dst []float32, y int) {
	if len(dst) == 0 {
		return
	}
	weights, first := f.down, y-len(f.down)/2
	if last := first + len(weights) - 1; first < 0 || last >= f.src.H {
		top, bottom := max(first, 0), min(last, f.src.H-1)
		weights = f.folded[:bottom-top+1]
		clear(weights)
		for k, w := range f.down {
			weights[min(max(first+k, top), bottom)-top] += w
		}
		first = top
	}
	radius, w := len(f.across)/2, f.src.W
	simd.Convolve(f.padded[radius:radius+w], f.src.Pix[first*w:], w, weights)
	for i := range radius {
		f.padded[i], f.padded[radius+w+i] = f.padded[radius], f.padded[radius+w-1]
	}
	simd.Convolve(dst, f.padded, 1, f.across)
}

var binomial = []float32{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}

// Halve returns the next level of a pyramid: its pixel (x, y) is src, smoothed
// with a sigma of 1, at (2x, 2y).
func Halve(src Floats) Floats {
	dst := New[float32]((src.W+1)/2, (src.H+1)/2)
	eachStrip(2*src.W, dst.H, func(from, to int) {
		rows, full := NewRowFilter(src, binomial, binomial), make([]float32, src.W)
		for y := from; y < to; y++ {
			rows.Row(full, 2*y)
			simd.Evens(dst.Row(y), full)
		}
	})
	return dst
}
