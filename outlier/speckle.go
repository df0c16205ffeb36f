package outlier

import (
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// faintSpeckle, in levels, is added so that ratios mean nothing among smooth pictures.
const faintSpeckle = 4

// speckle returns how much neighbouring pixels differ throughout the surroundings of
// each cell. Patches of noise in many images vouch for each other before every learned
// model, and this needs none.
func speckle(y raster.Floats, g geometry) []float32 {
	cells := raster.New[float32](g.Cols, g.Rows)
	down, across, sums := make([]float32, y.W), make([]float32, y.W), make([]float32, y.W)
	for row := range g.Rows {
		clear(sums)
		for line := row * g.Cell; line < (row+1)*g.Cell-1; line++ {
			simd.Subtract(down, y.Row(line), y.Row(line+1))
			simd.Subtract(across[1:], down, down[1:])
			simd.AddProducts(sums, across, across)
		}
		for col := range g.Cols {
			cells.Row(row)[col] = mean(sums[col*g.Cell:][:g.Cell]) / float32(4*(g.Cell-1))
		}
	}
	// An opening takes out edges and lines, and keeps the extent of an area.
	out := extremes(extremes(cells, -1), 1).Pix
	simd.Roots(out, out, 0)
	simd.Affine(out, out, 1, faintSpeckle)
	return out
}

// extremes returns the greatest of the 3 × 3 values around each, or with a sign of −1 the least.
func extremes(p raster.Floats, sign float32) raster.Floats {
	out, column := raster.New[float32](p.W, p.H), make([]float32, p.W)
	for y := range p.H {
		above, row, below := p.Row(max(y-1, 0)), p.Row(y), p.Row(min(y+1, p.H-1))
		for x := range column {
			column[x] = max(sign*above[x], sign*row[x], sign*below[x])
		}
		for x := range column {
			out.Pix[y*p.W+x] = sign * max(column[max(x-1, 0)], column[x], column[min(x+1, p.W-1)])
		}
	}
	return out
}
