package outlier

import (
	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/feature/filterbank"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	depth = filterbank.Length
	// cellBlock cells are gathered from the views at a time: a cache line of each feature.
	cellBlock = 16

	// A cell's covariance leans towards the mean of all cells', as if that had been
	// seen in priorImages images, and by leastShrinkage more.
	priorImages, leastShrinkage = 5, 0.05
	// Whatever the images show, each feature may vary by featureNoise, and the light
	// on a cell by the share lightSpread. Both were set on turned and relit parts.
	featureNoise, lightSpread = 0.03, 0.03
)

// gaussians model the features of each cell, or of any cell, as normal.
type gaussians struct {
	// Whitener takes features to a space where the usual variation is the same in
	// every direction, about Centre.
	Whitener simd.Matrix
	Centre   []float32
	// Means and Factors have a column for each cell, or none where place does not
	// count. Factors holds the lower triangle of a cell's own whitener, row by row.
	Means, Factors simd.Matrix
}

func fitGaussians(views []*view, byCell bool) *gaussians {
	cells := views[0].features.Cols
	means := simd.NewMatrix(depth, cells)
	for _, v := range views {
		simd.Axpy(means.Data, 1/float32(len(views)), v.features.Data)
	}
	g := &gaussians{Centre: make([]float32, depth)}
	for d := range depth {
		if g.Centre[d] = mean(means.Row(d)); !byCell {
			dense.Fill(means.Row(d), g.Centre[d])
		}
	}
	covariances := cellCovariances(views, means)
	pooled := simd.NewMatrix(depth, depth)
	for cell := range cells {
		simd.Axpy(pooled.Data, 1/float32(cells), covariances.Row(cell))
	}
	g.Whitener = whitener(simd.AsMatrix(append([]float32(nil), pooled.Data...), depth, depth), g.Centre)
	if !byCell {
		return g
	}
	shrinkage := leastShrinkage + priorImages/float32(len(views)+priorImages)
	g.Means, g.Factors = means, simd.NewMatrix(depth*(depth+1)/2, cells)
	parallel.Ranges(cells, cellBlock, func(from, to int) {
		centres, packed := simd.NewMatrix(to-from, depth), simd.NewMatrix(to-from, g.Factors.Rows)
		centres.CopyFrom(means.Slice(0, depth, from, to).T())
		for cell := from; cell < to; cell++ {
			covariance := simd.AsMatrix(covariances.Row(cell), depth, depth)
			dense.Scale(covariance.Data, 1-shrinkage)
			simd.Axpy(covariance.Data, shrinkage, pooled.Data)
			own, out := whitener(covariance, centres.Row(cell-from)), packed.Row(cell-from)
			for d := range depth {
				out = out[copy(out, own.Row(d)[:d+1]):]
			}
		}
		g.Factors.Slice(0, g.Factors.Rows, from, to).CopyFrom(packed.T())
	})
	return g
}

// cellCovariances returns the covariance of each cell about means, as a row.
func cellCovariances(views []*view, means simd.Matrix) simd.Matrix {
	covariances := simd.NewMatrix(means.Cols, depth*depth)
	parallel.Ranges(means.Cols, 8*cellBlock, func(first, last int) {
		gathered, centres := simd.NewMatrix(cellBlock, len(views)*depth), simd.NewMatrix(cellBlock, depth)
		for from := first; from < last; from += cellBlock {
			to := min(from+cellBlock, last)
			centres.Slice(0, to-from, 0, depth).CopyFrom(means.Slice(0, depth, from, to).T())
			for k, v := range views {
				block := gathered.Slice(0, to-from, k*depth, (k+1)*depth)
				block.CopyFrom(v.features.Slice(0, depth, from, to).T())
				for i := range block.Rows {
					simd.Subtract(block.Row(i), block.Row(i), centres.Row(i))
				}
			}
			for cell := from; cell < to; cell++ {
				samples := simd.AsMatrix(gathered.Row(cell-from), len(views), depth)
				simd.Mul(simd.AsMatrix(covariances.Row(cell), depth, depth), samples.T(), samples)
			}
		}
	})
	dense.Scale(covariances.Data, 1/float32(len(views)))
	return covariances
}

// whitener overwrites a covariance, to which it adds some noise and a change of
// light on features such as centre.
func whitener(covariance simd.Matrix, centre []float32) simd.Matrix {
	var light [depth]float32
	filterbank.Brightening(light[:], centre)
	dense.Scale(light[:], lightSpread)
	simd.AddOuter(covariance.Data, light[:], light[:])
	for d := range depth {
		covariance.Row(d)[d] += featureNoise * featureNoise
	}
	return dense.InvertLower(dense.Cholesky(covariance))
}

// whiten returns features in the space of Whitener, above a row of ones.
func (g *gaussians) whiten(features simd.Matrix) simd.Matrix {
	out := simd.NewMatrix(depth+1, features.Cols)
	for d := range depth {
		dense.Fill(out.Row(d), -simd.Dot(g.Centre, g.Whitener.Row(d)))
	}
	dense.Fill(out.Row(depth), 1)
	simd.MulAdd(out.Slice(0, depth, 0, out.Cols), g.Whitener, features)
	return out
}

// distances returns the Mahalanobis distance of each cell.
func (g *gaussians) distances(features, whitened simd.Matrix) []float32 {
	if g.Means.Cols == 0 {
		squares := squaredLengths(whitened)
		simd.Roots(squares, squares, 1)
		return squares
	}
	offsets := simd.NewMatrix(depth, features.Cols)
	simd.Subtract(offsets.Data, features.Data, g.Means.Data)
	squares, sum, factor := make([]float32, features.Cols), make([]float32, features.Cols), 0
	for d := range depth {
		clear(sum)
		for other := range d + 1 {
			simd.AddProducts(sum, g.Factors.Row(factor), offsets.Row(other))
			factor++
		}
		simd.AddProducts(squares, sum, sum)
	}
	simd.Roots(squares, squares, 1)
	return squares
}

func squaredLengths(whitened simd.Matrix) []float32 {
	squares := make([]float32, whitened.Cols)
	for d := range depth {
		simd.AddProducts(squares, whitened.Row(d), whitened.Row(d))
	}
	return squares
}
