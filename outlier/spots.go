package outlier

import (
	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/feature/filterbank"
	"github.com/pentimento/pentimento/internal/simd"
)

// spotNoise, in levels, is what any spot may vary by.
const spotNoise = 0.2

// spots is a Gaussian over the spots of cells, wherever they lie. It finds the small
// marks in a texture that hardly move the means of a cell.
type spots struct {
	Centre   []float32
	Whitener simd.Matrix
}

func fitSpots(views []*view) *spots {
	const length = filterbank.SpotLength
	s, covariance := &spots{Centre: make([]float32, length)}, simd.NewMatrix(length, length)
	views = views[:min(len(views), memoryViews)]
	for _, v := range views {
		for d := range length {
			s.Centre[d] += mean(v.spots.Row(d)) / float32(len(views))
		}
	}
	for _, v := range views {
		offsets := s.offsets(v)
		simd.MulAdd(covariance, offsets, offsets.T())
	}
	dense.Scale(covariance.Data, 1/float32(len(views)*views[0].spots.Cols))
	for d := range length {
		covariance.Row(d)[d] += spotNoise * spotNoise
	}
	s.Whitener = dense.InvertLower(dense.Cholesky(covariance))
	return s
}

func (s *spots) offsets(v *view) simd.Matrix {
	offsets := simd.NewMatrix(v.spots.Rows, v.spots.Cols)
	for d, centre := range s.Centre {
		simd.Affine(offsets.Row(d), v.spots.Row(d), 1, -centre)
	}
	return offsets
}

// distances returns the Mahalanobis distance of each cell.
func (s *spots) distances(v *view) []float32 {
	whitened, squares := dense.Product(s.Whitener, s.offsets(v)), make([]float32, v.spots.Cols)
	for d := range whitened.Rows {
		simd.AddProducts(squares, whitened.Row(d), whitened.Row(d))
	}
	simd.Roots(squares, squares, 1)
	return squares
}
