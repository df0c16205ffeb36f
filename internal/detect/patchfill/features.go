package patchfill

import (
	"context"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// A feature f is kept in a byte as featureZero + featureUnit·f.
const featureZero, featureUnit = 128, 24

// features describes each place of a grid in depth bytes. No feature has a direction,
// so the grid may be turned or mirrored.
type features struct {
	w, h, depth int
	values      []uint8
}

func newFeatures(w, h, depth int) features { return features{w, h, depth, make([]uint8, w*h*depth)} }

func (f features) row(y int) []uint8 { return f.values[y*f.w*f.depth:][:f.w*f.depth] }

// describe sets each row to what appendRow appends.
func (f features) describe(ctx context.Context, appendRow func(dst []float32, tried *candidates, y int) []float32) {
	const placesAtOnce = 512
	parallel.Ranges(f.h, placesAtOnce/f.w+1, func(top, bottom int) {
		row, tried := make([]float32, 0, f.w*f.depth), new(candidates)
		for y := top; y < bottom && ctx.Err() == nil; y++ {
			simd.Narrow(f.row(y), appendRow(row, tried, y), featureUnit, featureZero)
		}
	})
}

// basisFor scales a place's bytes to features, once their zero is taken off.
func basisFor(depth int) simd.Matrix {
	m := simd.NewMatrix(depth, depth)
	for i := range depth {
		m.Row(i)[i] = 1.0 / featureUnit
	}
	return m
}

var bases = map[int]simd.Matrix{glanceFeatures: basisFor(glanceFeatures), cellFeatures: basisFor(cellFeatures)}

// grid presents the features to a network.
func (f features) grid() cellnet.Grid {
	return cellnet.Grid{W: f.w, H: f.h, Basis: bases[f.depth], Read: func(dst simd.Matrix, y int) {
		row := dst.Data[:f.w*f.depth]
		simd.Widen(row, f.row(y))
		simd.Affine(row, row, 1, -featureZero)
	}}
}

// odds returns a network's log odds for each place.
func (f features) odds(ctx context.Context, net *cellnet.Net) (raster.Floats, error) {
	odds := raster.New[float32](f.w, f.h)
	scores, err := net.Score(ctx, f.grid())
	if err != nil {
		return odds, err
	}
	for i := range odds.Pix {
		odds.Pix[i] = scores[i*cellnet.Outputs]
	}
	return odds, nil
}
