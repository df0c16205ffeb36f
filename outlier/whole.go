package outlier

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// The mixture has so many components, fitted on so many cells.
	mixtureSize, mixtureCells = 16, 6000
	// An image is compared with its nearest few, so that one twin cannot vouch for it.
	neighbours = 3
)

// vocabulary is a bounded generalised Gaussian mixture of cells, wherever they lie.
type vocabulary struct {
	Mixture *bggmm.Mixture
	table   *bggmm.Table
}

func fitVocabulary(views []*view) (*vocabulary, error) {
	rng, samples := rand.New(rand.NewPCG(1, 3)), bggmm.Samples{Dim: depth}
	for i := range mixtureCells {
		features := views[i%len(views)].features
		cell := rng.IntN(features.Cols)
		for d := range depth {
			// The noise keeps components from collapsing onto flat areas.
			samples.Values = append(samples.Values, features.At(d, cell)+0.03*float32(rng.NormFloat64()))
		}
	}
	mixture, _, err := bggmm.Fit(samples, bggmm.Options{Components: mixtureSize, MaxIterations: 12, Levels: 256})
	if err != nil {
		return nil, fmt.Errorf("fitting the mixture of cells: %w", err)
	}
	return &vocabulary{mixture, mixture.Table()}, nil
}

// fisher returns the Fisher vector of every second cell, as neighbours overlap.
func (v *vocabulary) fisher(features simd.Matrix, cols int) []float32 {
	cells := simd.NewMatrix(features.Cols, depth)
	cells.CopyFrom(features.T())
	count := 0
	for i := range cells.Rows {
		if (i/cols+i%cols)%2 == 0 {
			copy(cells.Row(count), cells.Row(i))
			count++
		}
	}
	vector := v.table.Fisher(nil, bggmm.Samples{Values: cells.Data[:count*depth], Dim: depth})
	bggmm.Normalise(vector)
	return vector
}

// whole compares an image with the others by statistics that ignore position.
type whole struct {
	// Centre and Whitener are a Gaussian over the mean features of images.
	Centre   []float32
	Whitener simd.Matrix
	Fishers  simd.Matrix
}

func meanFeatures(v *view) []float32 {
	means := make([]float32, depth)
	for d := range means {
		means[d] = mean(v.features.Row(d))
	}
	return means
}

func fitWhole(views []*view) *whole {
	w := &whole{Centre: make([]float32, depth), Fishers: simd.NewMatrix(len(views), len(views[0].fisher))}
	samples := simd.NewMatrix(len(views), depth)
	for k, v := range views {
		copy(samples.Row(k), meanFeatures(v))
		copy(w.Fishers.Row(k), v.fisher)
		simd.Axpy(w.Centre, 1/float32(len(views)), samples.Row(k))
	}
	for k := range views {
		simd.Axpy(samples.Row(k), -1, w.Centre)
	}
	covariance := dense.Product(samples.T(), samples)
	dense.Scale(covariance.Data, 1/float32(len(views)))
	for d := range depth {
		covariance.Row(d)[d] *= 1 + 1/float32(len(views))
	}
	w.Whitener = whitener(covariance, w.Centre)
	return w
}

// distance returns the mean of the logarithms of two distances: from the Gaussian,
// and from the nearest Fisher vectors.
func (w *whole) distance(v *view) float64 {
	offset, squares := meanFeatures(v), float32(1)
	simd.Axpy(offset, -1, w.Centre)
	for d := range depth {
		along := simd.Dot(offset, w.Whitener.Row(d))
		squares += along * along
	}
	apart, difference := make([]float32, w.Fishers.Rows), make([]float32, len(v.fisher))
	for k := range apart {
		simd.Subtract(difference, v.fisher, w.Fishers.Row(k))
		apart[k] = simd.Dot(difference, difference)
	}
	slices.Sort(apart)
	nearest := mean(apart[:min(neighbours, len(apart))]) + 0.01
	return math.Log(float64(squares)*float64(nearest)) / 4
}
