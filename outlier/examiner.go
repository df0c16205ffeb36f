package outlier

import (
	"cmp"
	"context"
	"math"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/subspace"
)

const (
	// madeUpHeat damps cells that a warp has filled from the picture's edge. That draws
	// streaks, which count even where they are a small part of a cell.
	madeUpHeat = 0.25
	// borderHeat damps the outermost cells, which are pooled over fewer pixels and so vary more.
	borderHeat = 0.85
	// Heat is smoothed over heatBlur cells, and the local test is the mean of the
	// peakCells hottest. Both suit defects from about a thirtieth of the image's side.
	heatBlur, peakCells = 0.6, 3
	// The misfit test looks at the worst of misfitParts equal parts of the cells.
	misfitParts = 8
	// arrangementSay weighs the arrangement in the whole test. With more, rare views of
	// an object are flagged.
	arrangementSay = 0.5
)

// blend is the say that each model has in a cell's heat. The less a place on the
// template says, the more goes to the models that ignore place.
type blend struct{ cells, memory, clusters, lowRank, spots float32 }

func (c *camera) blend() blend {
	switch {
	case c.Layout == Unrelated:
		return blend{cells: 0.1, memory: 0.45, clusters: 0.45, spots: 0.5}
	case c.loose():
		return blend{cells: 0.3, memory: 0.3, clusters: 0.3, lowRank: 0.1}
	case c.Fit < exactFit:
		return blend{cells: 0.5, memory: 0.2, clusters: 0.2, lowRank: 0.1}
	}
	return blend{cells: 0.7, memory: 0.2, lowRank: 0.1}
}

// test is one number that is measured of each image, and rises with its oddness.
type test int

const (
	localTest test = iota
	wholeTest
	// misfitTest is the error of L1-2DPPCA over a broad area. Many outliers with one
	// texture look usual to a Gaussian, but none predicts the pixels of another.
	misfitTest
	blurTest
	noiseTest
	darkTest
	paleTest
	blankTest
	// Format 1 has only the tests above.
	speckleTest
	paintTest
	tests
)

// evidence is what an examiner finds in a view.
type evidence struct {
	values [tests]float64
	// heat says how unusual each cell is, on the scale of exp(values[localTest]).
	heat raster.Floats
	// misfit does the same for misfitTest, if that was made.
	misfit []float32
}

// examiner holds all that is learned from a set of good views. Parts that the
// layout or the method has no use for are nil.
type examiner struct {
	Cells        *gaussians
	Memory       *memory
	LowRank      *lowRank
	Clusters     *clusters
	Spots        *spots
	Whole        *whole
	Arrangements *arrangements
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
	e.Cells = fitGaussians(views, byPlace)
	if c.loose() {
		e.Whole = fitWhole(views)
	}
	if c.Arrangements {
		e.Arrangements = fitArrangements(views, c.Geometry)
	}
	if c.Spots {
		e.Spots = fitSpots(views)
	}
	if byPlace {
		e.LowRank, err = fitLowRank(ctx, views)
	}
	if rough || err != nil {
		return e, cmp.Or(err, ctx.Err())
	}
	if c.blend().clusters > 0 {
		e.Clusters = fitClusters(views, e.Cells)
	}
	e.Memory = fitMemory(views, e.Cells, c.Geometry, !c.loose())
	return e, nil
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
		values: [tests]float64{blurTest: q.blur, noiseTest: q.noise, darkTest: q.darkness, paleTest: q.paleness, blankTest: q.blankness, paintTest: q.paint},
	}
	found.values[speckleTest] = math.Log(float64(peak(v.speckle, peakCells)))
	if e.LowRank != nil {
		found.misfit = e.LowRank.errors(v)
		found.values[misfitTest] = math.Log(float64(peak(found.misfit, len(found.misfit)/misfitParts)))
	}
	found.heat = e.heat(c, v, found.misfit)
	found.values[localTest] = math.Log(float64(peak(found.heat.Pix, peakCells)))
	if e.Whole != nil {
		found.values[wholeTest] = e.Whole.distance(v)
	}
	if e.Arrangements != nil {
		found.values[wholeTest] += arrangementSay * e.Arrangements.distance(v, c.Geometry)
	}
	return found
}

// heat returns a weighted geometric mean of the distances, so that a cell is hot
// only if the models agree, whatever the scale of each.
func (e *examiner) heat(c *camera, v *view, misfit []float32) raster.Floats {
	g, weights := c.Geometry, c.blend()
	heat, total := raster.New[float32](g.Cols, g.Rows), float32(0)
	add := func(weight float32, distances []float32) {
		vek32.Log_Inplace(distances)
		simd.Axpy(heat.Pix, weight, distances)
		total += weight
	}
	whitened := e.Cells.whiten(v.features)
	add(weights.cells, e.Cells.distances(v.features, whitened))
	if e.Memory != nil {
		add(weights.memory, e.Memory.distances(whitened, g.Cols))
	}
	if e.Clusters != nil {
		distances, _ := e.Clusters.nearest(whitened)
		add(weights.clusters, distances)
	}
	if e.Spots != nil {
		add(weights.spots, e.Spots.distances(v))
	}
	if e.LowRank != nil {
		add(weights.lowRank, e.LowRank.standardised(misfit))
	}
	dense.Scale(heat.Pix, 1/total)
	vek32.Exp_Inplace(heat.Pix)
	for y := range g.Rows {
		row := heat.Row(y)
		for x := range row {
			if c.Layout != Unrelated {
				row[x] *= 1 - (1-madeUpHeat)*float32(math.Sqrt(c.madeUp(v, x, y)))
			}
			if min(x, y) == 0 || x == g.Cols-1 || y == g.Rows-1 {
				row[x] *= borderHeat
			}
		}
	}
	return raster.Blur(heat, heatBlur)
}

// peak returns the mean of the count greatest values.
func peak(values []float32, count int) float32 {
	values = append([]float32(nil), values...)
	dense.Quantile(values, 1-(float64(count)+0.5)/float64(len(values)))
	return mean(values[len(values)-count:])
}
