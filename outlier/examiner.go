package outlier

import (
	"context"
	"math"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/subspace"
)

// test is one number that is measured of each image, and rises with its oddness.
type test int

const (
	localTest test = iota
	wholeTest
	blurTest
	noiseTest
	darkTest
	paleTest
	blankTest
	tests
)

// evidence is what an examiner finds in a view.
type evidence struct {
	values [tests]float64
	// heat says how unusual each cell is, on the scale of exp(values[localTest]).
	heat raster.Floats
}

// examiner holds all that is learned from a set of good views. Parts that the
// layout or the method has no use for are nil.
type examiner struct {
	Cells, Areas *gaussians
	Memory       *memory
	LowRank      *lowRank
	Whole        *whole
	// Paper is the only part for the method L12DPPCA.
	Paper *subspace.Laplace
}

// fitExaminer leaves out the costly parts if it is only to find suspects.
func fitExaminer(ctx context.Context, c *camera, views []*view, rough bool) (e *examiner, err error) {
	e = &examiner{}
	if c.Method == L12DPPCA {
		e.Paper, err = fitThumbs(ctx, views, subspace.Options{Rows: paperRank, Cols: paperRank, Tolerance: 1e-3})
		return e, err
	}
	byPlace := c.Layout != Unrelated
	e.Cells = fitGaussians(views, func(v *view) simd.Matrix { return v.features }, byPlace)
	e.Areas = fitGaussians(views, func(v *view) simd.Matrix { return v.areas }, byPlace)
	if c.loose() {
		e.Whole = fitWhole(views)
	}
	if rough {
		return e, ctx.Err()
	}
	e.Memory = fitMemory(views, e.Cells, c.Geometry, !c.loose())
	if byPlace {
		e.LowRank, err = fitLowRank(ctx, views)
	}
	return e, err
}

func (e *examiner) examine(c *camera, v *view) evidence {
	if e.Paper != nil {
		seen := e.Paper.Infer(asMatrix(v.thumb))
		found := evidence{}
		found.values[localTest] = -math.Log(seen.MeanBeta())
		found.heat = raster.Blur(inverse(seen.Beta), 1)
		return found
	}
	q := v.quality
	found := evidence{
		values: [tests]float64{blurTest: q.blur, noiseTest: q.noise, darkTest: q.darkness, paleTest: q.paleness, blankTest: q.blankness},
		heat:   e.heat(c, v),
	}
	found.values[localTest] = math.Log(float64(peak(found.heat.Pix, int(4))))
	if e.Whole != nil {
		found.values[wholeTest] = e.Whole.distance(v)
	}
	return found
}

// heat returns a weighted geometric mean of the distances, so that a cell is hot
// only if the models agree, whatever the scale of each.
func (e *examiner) heat(c *camera, v *view) raster.Floats {
	heat := raster.New[float32](c.Geometry.Cols, c.Geometry.Rows)
	total := float32(0)
	for i, distances := range e.distances(c, v) {
		if distances != nil {
			weight := float32([]float64{0.35, 0.25, 0.3, 0.1}[i])
			for cell, d := range distances {
				heat.Pix[cell] += weight * float32(math.Log(float64(d)))
			}
			total += weight
		}
	}
	for cell, sum := range heat.Pix {
		if heat.Pix[cell] = float32(math.Exp(float64(sum / total))); !c.inView(v, cell) {
			heat.Pix[cell] /= 4
		}
	}
	return heat
}

func (e *examiner) distances(c *camera, v *view) (all [4][]float32) {
	g := c.Geometry
	whitened := e.Cells.whiten(v.features)
	all[0] = e.Cells.distances(v.features, whitened)
	areas := raster.Floats{Pix: e.Areas.distances(v.areas, e.Areas.whiten(v.areas)), W: g.Cols / 2, H: g.Rows / 2}
	all[1] = raster.Resize(areas, g.Cols, g.Rows).Pix
	if e.Memory != nil {
		all[2] = e.Memory.distances(whitened, g.Cols)
	}
	if e.LowRank != nil {
		all[3] = e.LowRank.distances(v.thumb)
	}
	return all
}

// peak returns the mean of the count greatest values.
func peak(values []float32, count int) float32 {
	values = append([]float32(nil), values...)
	dense.Quantile(values, 1-(float64(count)+0.5)/float64(len(values)))
	return mean(values[len(values)-count:])
}
