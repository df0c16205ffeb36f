package outlier

import (
	"math"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// An arrangement is the mean features of blocks × blocks parts of a view.
	blocks = 4
	// arrangementRidge is the variance that is added in every direction, as a share of
	// what one image brings to the covariance.
	arrangementRidge = 0.1
)

// arrangements is a Gaussian over what lies roughly where. It tells a cup from a car
// where the cells of both are alike and no template fits either closely.
type arrangements struct {
	// Centre and Scales standardise an arrangement.
	Centre, Scales []float32
	// Explained has a row for each image, as there are fewer of them than dimensions.
	// The squared distance of x is in proportion to |x|² − |Explained·x|² (Woodbury).
	Explained simd.Matrix
}

func arrangementOf(v *view, g geometry) []float32 {
	means := make([]float32, depth*blocks*blocks)
	sums := make([]float32, g.Cols)
	for band := range depth * blocks {
		cells, top, bottom := v.features.Row(band/blocks), band%blocks*g.Rows/blocks, (band%blocks+1)*g.Rows/blocks
		clear(sums)
		for y := top; y < bottom; y++ {
			simd.Axpy(sums, 1/float32(bottom-top), cells[y*g.Cols:])
		}
		for x := range blocks {
			means[band*blocks+x] = mean(sums[x*g.Cols/blocks : (x+1)*g.Cols/blocks])
		}
	}
	return means
}

func fitArrangements(views []*view, g geometry) *arrangements {
	const length = depth * blocks * blocks
	a := &arrangements{Centre: make([]float32, length), Scales: make([]float32, length)}
	samples, share := simd.NewMatrix(len(views), length), 1/float32(len(views))
	for k, v := range views {
		copy(samples.Row(k), arrangementOf(v, g))
		simd.Axpy(a.Centre, share, samples.Row(k))
	}
	for d := range depth {
		centre, variance := mean(a.Centre[d*blocks*blocks:][:blocks*blocks]), float32(0)
		offsets := make([]float32, g.Cols*g.Rows)
		for _, v := range views {
			simd.Affine(offsets, v.features.Row(d), 1, -centre)
			variance += share * simd.Dot(offsets, offsets) / float32(len(offsets))
		}
		dense.Fill(a.Scales[d*blocks*blocks:][:blocks*blocks], 1/(float32(math.Sqrt(float64(variance)))+featureNoise))
	}
	for k := range views {
		a.standardise(samples.Row(k))
	}
	gram := dense.Product(samples, samples.T())
	ridge := arrangementRidge*share*dense.Trace(gram) + 1e-3
	for k := range views {
		gram.Row(k)[k] += ridge
	}
	a.Explained = dense.Product(dense.InvertLower(dense.Cholesky(gram)), samples)
	return a
}

func (a *arrangements) standardise(x []float32) {
	simd.Subtract(x, x, a.Centre)
	simd.Multiply(x, x, a.Scales)
}

// distance returns the logarithm of the Mahalanobis distance, up to a constant.
func (a *arrangements) distance(v *view, g geometry) float64 {
	const least = 0.1 // against rounding, and a collection that hardly varies
	x := arrangementOf(v, g)
	a.standardise(x)
	squares := simd.Dot(x, x)
	for k := range a.Explained.Rows {
		along := simd.Dot(x, a.Explained.Row(k))
		squares -= along * along
	}
	return math.Log(float64(max(squares, 0))+least) / 2
}
