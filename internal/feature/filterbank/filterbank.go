// Package filterbank describes each cell of a picture by its colour and by the
// strength of its edges and spots at three scales.
//
// Positive and negative responses are pooled apart, so that a dark crack differs
// from a bright one, and under a tent two cells wide, so that a small shift changes
// little. A fourth root then makes the spread of a feature less dependent on its size.
package filterbank

import (
	"math"
	"sync"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	scales = 3
	// Luminance has four gradients and a difference of Gaussians at each scale, and
	// each chroma plane one difference of Gaussians.
	responses = 5*scales + 2
	colours   = 3

	// Length is the number of features: the means of Y, Cb and Cr, and then both
	// signs of each response.
	Length = colours + 2*responses

	// floor keeps the root from magnifying noise in flat areas.
	floor = 0.3
	// The gains give both kinds of feature about the same noise.
	colourGain, textureGain = 1.0 / 16, 2.5
)

var (
	// smoothing takes out what resampling and compression change most.
	smoothing = []float32{0.25, 0.5, 0.25}
	surround  = raster.Gaussian(1.6)
	// steps lead to the neighbour in each direction of a gradient.
	steps = [4][2]int{{1, 0}, {0, 1}, {1, 1}, {1, -1}}
)

// Bank describes pictures of one size. It is safe for concurrent use.
type Bank struct {
	cell, cols, rows int
	// across pools the columns of each scale into cells.
	across  [scales]simd.Matrix
	scratch sync.Pool
}

type scratch struct {
	centre, wide raster.Floats
	sums         []float32
	pooled       simd.Matrix
}

// New returns a bank for pictures of cols × rows cells, each cell pixels wide, which
// is a multiple of 4.
func New(cols, rows, cell int) *Bank {
	b := &Bank{cell: cell, cols: cols, rows: rows}
	for scale := range scales {
		width := cols * cell >> scale
		b.across[scale] = simd.NewMatrix(width, cols)
		for col := range cols {
			b.tent(col, scale, width, func(x int, weight float32) { b.across[scale].Row(x)[col] = weight })
		}
	}
	b.scratch.New = func() any {
		return &scratch{sums: make([]float32, 10*cols*cell), pooled: simd.NewMatrix(10, cols)}
	}
	return b
}

// tent visits the places, among length at a scale, that a cell is pooled over,
// with weights that sum to 1. The outermost places have no gradient and are left out.
func (b *Bank) tent(cell, scale, length int, visit func(place int, weight float32)) {
	radius := float64(b.cell >> scale)
	centre := (float64(cell*b.cell) + float64(b.cell-1)/2) / float64(int(1)<<scale)
	first, last := max(int(math.Floor(centre-radius))+1, 1), min(int(math.Ceil(centre+radius))-1, length-2)
	first = min(first, last)
	weight := func(place int) float64 { return max(radius-math.Abs(float64(place)-centre), 1e-3) }
	total := 0.0
	for place := first; place <= last; place++ {
		total += weight(place)
	}
	for place := first; place <= last; place++ {
		visit(place, float32(weight(place)/total))
	}
}

// Describe returns a matrix with a row for each feature and a column for each
// cell, row by row. The chroma planes are half as wide and as high as y.
func (b *Bank) Describe(y, cb, cr raster.Floats) simd.Matrix {
	s := b.scratch.Get().(*scratch)
	defer b.scratch.Put(s)
	out := simd.NewMatrix(Length, b.cols*b.rows)
	next := colours
	for scale := range scales {
		if scale > 0 {
			y = raster.Halve(y)
		}
		next += b.respond(out, next, s, y, scale, steps[:])
	}
	for i, chroma := range []raster.Floats{cb, cr} {
		chroma = raster.Halve(chroma)
		next += b.respond(out, next, s, chroma, scales-1, nil)
		b.mean(out.Row(1+i), s, chroma)
	}
	b.mean(out.Row(0), s, y)
	textures := out.Data[colours*out.Cols:]
	simd.Roots(textures, textures, floor)
	simd.Roots(textures, textures, 0)
	simd.Affine(textures, textures, textureGain, 0)
	return out
}

// respond pools the responses of one plane into the rows of out from first on, and
// returns how many rows that made.
func (b *Bank) respond(out simd.Matrix, first int, s *scratch, plane raster.Floats, scale int, gradients [][2]int) int {
	w := plane.W
	s.centre.Reshape(w, plane.H)
	s.wide.Reshape(w, plane.H)
	raster.Filter(s.centre, plane, smoothing, smoothing)
	raster.Filter(s.wide, plane, surround, surround)
	sums := simd.AsMatrix(s.sums, 2*len(gradients)+2, w)
	pooled := s.pooled.Slice(0, sums.Rows, 0, b.cols)
	for row := range b.rows {
		clear(sums.Data)
		b.tent(row, scale, plane.H, func(y int, weight float32) {
			simd.AddRectified(sums.Row(0), sums.Row(1), s.centre.Row(y), s.wide.Row(y), 2*weight)
			for i, step := range gradients {
				// Whole rows keep the kernel on whole vectors. The ends, where they wrap, have no weight.
				offset := step[1]*w + step[0]
				from, to := max(y*w, offset, -offset), min((y+1)*w, len(plane.Pix)-offset, len(plane.Pix)+offset)
				simd.AddRectified(sums.Row(2 + 2*i)[from-y*w:to-y*w], sums.Row(3 + 2*i)[from-y*w:],
					s.centre.Pix[from+offset:], s.centre.Pix[from-offset:], weight)
			}
		})
		simd.Mul(pooled, sums, b.across[scale])
		out.Slice(first, first+sums.Rows, row*b.cols, (row+1)*b.cols).CopyFrom(pooled)
	}
	return sums.Rows
}

// mean pools a plane of the coarsest scale.
func (b *Bank) mean(out []float32, s *scratch, plane raster.Floats) {
	sum := simd.AsMatrix(s.sums, 1, plane.W)
	for row := range b.rows {
		clear(sum.Data)
		b.tent(row, scales-1, plane.H, func(y int, weight float32) { simd.Axpy(sum.Data, colourGain*weight, plane.Row(y)) })
		simd.Mul(simd.AsMatrix(out[row*b.cols:], 1, b.cols), sum, b.across[scales-1])
	}
}

// Brightening sets dst to the change in a cell's features for each unit by which
// the logarithm of the light on it rises.
func Brightening(dst, features []float32) {
	const neutral = 128 * colourGain
	dst[0], dst[1], dst[2] = features[0], features[1]-neutral, features[2]-neutral
	for i := colours; i < Length; i++ {
		root := features[i] / textureGain
		dst[i] = features[i] / 4 * (1 - floor/max(root*root*root*root, floor))
	}
}
