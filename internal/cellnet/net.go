// Package cellnet is a small convolutional network that scores every cell of a
// grid from the features of that cell and of those around it.
//
// It has the shape of a U-Net (Ronneberger, Fischer and Brox, 2015). A stem mixes
// each cell's features; 3 × 3 convolutions then run on grids of 1, 1/2, 1/4 and
// 1/8 the size and back, each result being added to the one of its size on the
// way down. A cell's score depends on cells up to about 25 away.
package cellnet

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// Grid supplies the features of W × H cells. Those of a cell are its raw values
// times Basis. The network multiplies Basis into its first weights instead, so
// many features made from few values cost nothing per cell.
type Grid struct {
	W, H int
	// Basis has a row for each raw value and a column for each feature.
	Basis simd.Matrix
	// Read writes the raw values of row y, one cell to a row of dst. It may be
	// called from several goroutines.
	Read func(dst simd.Matrix, y int)
}

// Net holds the weights.
type Net struct {
	Features int
	// Weights holds, layer after layer, a matrix from inputs to outputs and a row of biases.
	Weights []float32
}

// The layers. Down and up are numbered by how often their grid was halved.
const (
	stem = iota
	down0
	down1
	down2
	down3
	up2
	up1
	up0
	head
	layerCount
)

const (
	// Outputs is the number of scores that each cell gets.
	Outputs = 2

	narrow, wide = 16, 32
	// stripRows is how many rows of the finest grid are in memory at once. It is even.
	stripRows = 32
	// The memory of a grid with up to pooledCells is kept for the next.
	pooledCells = 4096
)

type shape struct{ side, in, out int }

func (s shape) rows() int { return s.side * s.side * s.in }

func shapes(features int) [layerCount]shape {
	return [...]shape{
		stem: {1, features, wide}, down0: {3, wide, narrow}, down1: {3, narrow, wide}, down2: {3, wide, wide},
		down3: {3, wide, wide}, up2: {3, wide, wide}, up1: {3, wide, narrow}, up0: {3, narrow, narrow}, head: {1, narrow, Outputs},
	}
}

type layer struct {
	weights simd.Matrix
	bias    []float32
}

// layers cuts a net's weights, or their gradients, into its layers.
func layers(features int, values []float32) (all [layerCount]layer) {
	for i, s := range shapes(features) {
		n := s.rows() * s.out
		all[i], values = layer{simd.AsMatrix(values, s.rows(), s.out), values[n:][:s.out]}, values[n+s.out:]
	}
	return all
}

// band returns the weights of a 3 × 3 layer for the row dy, from -1 to 1.
func (l layer) band(dy int) simd.Matrix {
	n := l.weights.Rows / 3
	return l.weights.Slice((dy+1)*n, (dy+2)*n, 0, l.weights.Cols)
}

func weightCount(features int) (n int) {
	for _, s := range shapes(features) {
		n += (s.rows() + 1) * s.out
	}
	return n
}

// Blank returns a network whose weights are all zero, to be read from a file.
func Blank(features int) *Net {
	return &Net{Features: features, Weights: make([]float32, weightCount(features))}
}

// New returns an untrained network for features of about unit size.
func New(features int, rng *rand.Rand) *Net {
	n := Blank(features)
	for _, l := range layers(features, n.Weights) {
		for i := range l.weights.Data {
			l.weights.Data[i] = float32(rng.NormFloat64() / math.Sqrt(float64(l.weights.Rows)))
		}
	}
	return n
}

// Score returns each cell's Outputs log-odds, row by row. Apart from strips, it
// holds about 200 bytes a cell. It fails only when ctx ends.
func (n *Net) Score(ctx context.Context, grid Grid) ([]float32, error) {
	all := layers(n.Features, n.Weights)
	whole := &pass{layers: all}
	if grid.W*grid.H <= pooledCells {
		whole = borrowPass(all)
		defer passes.Put(whole)
	}
	first := whole.fold(grid.Basis)
	fine := whole.tensor(grid.W, grid.H, narrow)
	eachStrip(ctx, all, grid.H, func(p *pass, top, bottom int) {
		p.convolve(fine.rows(top, bottom), p.stem(grid, first, top, bottom), down0)
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// The grid is not used from here on, so whatever it reads from can be freed.
	whole.addContext(fine)
	scores := make([]float32, fine.w*fine.h*Outputs)
	eachStrip(ctx, all, fine.h, func(p *pass, top, bottom int) {
		out := p.head(fine.rows(top, bottom))
		for y := range out.h {
			copy(scores[(top+y)*fine.w*Outputs:], out.row(y))
		}
	})
	return scores, ctx.Err()
}

func eachStrip(ctx context.Context, all [layerCount]layer, rows int, body func(p *pass, top, bottom int)) {
	parallel.Ranges(rows, stripRows, func(top, bottom int) {
		if ctx.Err() == nil {
			p := borrowPass(all)
			defer passes.Put(p)
			body(p, top, bottom)
		}
	})
}
