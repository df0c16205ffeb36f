package outlier

import (
	"image"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// The layout is decided on layoutSample pictures.
	layoutSample = 48
	// seeds is how many pictures are tried as the first template of posed ones.
	seeds = 3

	// Correlations of outlines with their template. Unrelated photos and textures
	// reach 0.2, or 0.65 if they may be turned; many views of one kind of object
	// 0.65, or 0.72; a rigid part on cluttered ground 0.9, and on plain ground 0.98.
	alignedFit, posedFit, closeFit, exactFit = 0.55, 0.8, 0.85, 0.96
	// Below steadyFit, alignment follows noise and makes good images differ, so
	// pictures stay where they are.
	steadyFit = 0.75
	// Framing by the subject must raise the mean correlation by framingGain. The mean,
	// unlike the fit, tells if a few pictures were out of reach.
	framingGain = 0.005
	// alignedLevels is for pictures that share their shading more than their edges.
	// Faces reach 0.69, unrelated photos 0.1.
	alignedLevels = 0.45
	// leastStructure lies between brick (0.06) and a part on cluttered ground (0.15).
	leastStructure = 0.09
)

// geometry is the size at which a collection is examined.
type geometry struct{ Cols, Rows, Cell int }

func (g geometry) size() image.Point { return image.Pt(g.Cols*g.Cell, g.Rows*g.Cell) }

// chooseGeometry takes the working size of the picture with the median shape and area.
func chooseGeometry(pictures []*picture) geometry {
	var shapes, areas []float32
	for _, p := range pictures {
		shapes, areas = append(shapes, float32(p.y.W)/float32(p.y.H)), append(areas, float32(len(p.y.Pix)))
	}
	shape, area := median(shapes), median(areas)
	side := func(square float64) int {
		return min(max(int(math.Round(math.Sqrt(square)/sideStep))*sideStep, shortestSide), longestSide)
	}
	cell := 8
	if area <= 160*160 {
		cell = 4
	}
	return geometry{side(area*shape) / cell, side(area/shape) / cell, cell}
}

// learnLayout settles how pictures are brought onto a template, if they can be.
func (c *camera) learnLayout(pictures []*picture) {
	c.Geometry = chooseGeometry(pictures)
	pictures = pictures[:min(len(pictures), layoutSample)]
	fines, thumbs := make([]raster.Floats, len(pictures)), make([]raster.Floats, len(pictures))
	parallel.For(len(pictures), func(i int) {
		y := raster.ToFloats(pictures[i].resized(c.Geometry.size()).y)
		fines[i], thumbs[i] = c.edges(y, raster.Halve(y)), c.thumb(y)
	})
	var plainMean float32
	for _, f := range framings(pictures, fines) {
		outlines := make([]outline, len(pictures))
		for k, p := range pictures {
			fine, _ := f.apply(fines[k], p.size)
			outlines[k] = outlineOf(fine)
		}
		layout, outline, fit := chooseLayout(outlines, thumbs)
		var correlations []float32
		if layout != Unrelated {
			_, correlations = average(outlines, outline, layout == Posed)
		}
		// Framing by the subject is only sound if it makes the pictures agree closely.
		if f.Radius == 0 || fit > exactFit && mean(correlations) > plainMean+framingGain {
			c.Framing, c.Layout, c.Outline, c.Fit = f, layout, outline, fit
			plainMean = simd.Sum(correlations) / float32(len(outlines))
		}
	}
	c.Spots, c.Arrangements = c.Layout == Unrelated, c.Layout != Unrelated && c.Fit < exactFit
	if c.prepare(); c.Layout == Unrelated {
		return
	}
	if !c.loose() {
		c.learnLeeway(pictures, fines)
	}
	parallel.For(len(pictures), func(i int) { thumbs[i] = c.view(pictures[i]).thumb })
	c.Light = usualLight(thumbs)
}

func (c *camera) learnLeeway(pictures []*picture, fines []raster.Floats) {
	c.Leeway.Retry = 1 - 2*(1-c.Fit)
	tilts, nudges := make([]float32, len(pictures)), make([]float32, len(pictures))
	size, rounded := c.Geometry.size(), 0
	for i, p := range pictures {
		pose := c.pose(fines[i], p.size, float64(c.Geometry.Cell/2))
		tilts[i], nudges[i] = float32(tilt(pose)), float32(nudge(pose, size))
		if snapped(pose, size.X, size.Y) != pose {
			rounded++
		}
	}
	twiceTheUsual := func(values []float32) float64 { return 2 * float64(dense.Quantile(values, 0.9)) }
	c.Leeway.Tilt, c.Leeway.Nudge, c.Leeway.Exact = twiceTheUsual(tilts), twiceTheUsual(nudges), rounded < len(pictures)/2
}

// nudge returns how far a pose moves the middle of a picture, as a share of its sides.
func nudge(pose raster.Affine, size image.Point) float64 {
	w, h := float64(size.X), float64(size.Y)
	x, y := pose.Apply(w/2, h/2)
	return math.Hypot(x/w-0.5, y/h-0.5)
}

// chooseLayout returns the layout, and for all but Unrelated the template's outline and
// the usual correlation with it.
func chooseLayout(outlines []outline, thumbs []raster.Floats) (Layout, raster.Floats, float64) {
	still := raster.New[float32](outlines[0][0].W, outlines[0][0].H)
	for _, o := range outlines {
		simd.Axpy(still.Pix, 1/float32(len(outlines)), o[0].Pix)
	}
	still, _ = average(outlines, still, false)
	still, _ = average(outlines, still, false)
	stillFit := heldOutFit(outlines, still, false)

	var posed raster.Floats
	best := math.Inf(-1)
	for _, seed := range outlines[:seeds] {
		candidate, correlations := average(outlines[seeds:min(len(outlines), seeds+12)], centred(seed[0]), true)
		if fit := median(correlations); fit > best {
			posed, best = candidate, fit
		}
	}
	posed, _ = average(outlines, centred(posed), true)
	posed, _ = average(outlines, posed, true)
	turnedFit := heldOutFit(outlines, posed, true)
	// Turning costs time and the corners, so it has to pay.
	better := 1-turnedFit < 0.6*(1-stillFit) && turnedFit > stillFit+0.03
	switch {
	case structure(posed) > leastStructure && turnedFit > posedFit && better:
		return Posed, posed, turnedFit
	case stillFit > alignedFit || levelFit(thumbs) > alignedLevels:
		return Aligned, still, stillFit
	}
	return Unrelated, raster.Floats{}, 0
}

// structure says how unevenly an outline's edges are spread, as a share of their
// strength. It tells a part from a pattern, which also matches itself when turned.
func structure(fine raster.Floats) float64 {
	broad := raster.Blur(fine, float64(min(fine.W, fine.H))/12).Pix
	usual := mean(broad)
	removeMean(broad)
	return math.Sqrt(float64(simd.Dot(broad, broad))/float64(len(broad))) / float64(usual)
}

// levelFit is the median correlation of a thumb with the mean of the others.
func levelFit(thumbs []raster.Floats) float64 {
	patterns, sum := make([][]float32, len(thumbs)), make([]float32, len(thumbs[0].Pix))
	for i, thumb := range thumbs {
		patterns[i] = slices.Clone(thumb.Pix)
		standardise(patterns[i])
		simd.Axpy(sum, 1, patterns[i])
	}
	correlations, others := make([]float32, len(thumbs)), make([]float32, len(sum))
	for i, pattern := range patterns {
		simd.Subtract(others, sum, pattern)
		standardise(others)
		correlations[i] = simd.Dot(others, pattern)
	}
	return median(correlations)
}

// median reorders the values.
func median(values []float32) float64 { return float64(dense.Quantile(values, 0.5)) }

// average returns the mean of the outlines, each moved onto the template, and
// their correlations with that.
func average(outlines []outline, fine raster.Floats, search bool) (raster.Floats, []float32) {
	t, moved := newTemplate(fine, search), make([]raster.Floats, len(outlines))
	correlations := make([]float32, len(outlines))
	parallel.For(len(outlines), func(i int) {
		m := t.locate(outlines[i], leeway{})
		moved[i], correlations[i] = raster.New[float32](fine.W, fine.H), float32(m.correlation)
		raster.Warp(moved[i], outlines[i][0], m.pose)
	})
	sum := raster.New[float32](fine.W, fine.H)
	for _, plane := range moved {
		simd.Axpy(sum.Pix, 1/float32(len(moved)), plane.Pix)
	}
	return sum, correlations
}

// heldOutFit is the median correlation of half of the outlines with the mean of
// the rest. A few unrelated ones would all resemble a mean that they are part of.
func heldOutFit(outlines []outline, fine raster.Floats, search bool) float64 {
	fine, _ = average(outlines[:len(outlines)/2], fine, search)
	_, correlations := average(outlines[len(outlines)/2:], fine, search)
	return median(correlations)
}

// centred moves the strongest edges to the middle, where a turn keeps them in view.
func centred(fine raster.Floats) raster.Floats {
	usual := dense.Quantile(slices.Clone(fine.Pix), 0.5)
	x, y, total := 0.0, 0.0, 1e-9
	for i, v := range fine.Pix {
		weight := float64(max(v-usual, 0))
		weight *= weight
		x, y = x+weight*(float64(i%fine.W)-float64(fine.W-1)/2), y+weight*(float64(i/fine.W)-float64(fine.H-1)/2)
		total += weight
	}
	out := raster.New[float32](fine.W, fine.H)
	raster.Warp(out, fine, raster.Shift(x/total, y/total))
	return out
}
