package clone

import (
	"image"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// Cues are the named measurements from which a model decides.
type Cues struct {
	Names  []string
	Values []float32
}

func (c *Cues) add(name string, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		value = 0
	}
	c.Names, c.Values = append(c.Names, name), append(c.Values, float32(value))
}

// addLog adds the logarithm of a value, which floor keeps from running to minus infinity.
func (c *Cues) addLog(name string, value, floor float64) { c.add(name, math.Log(max(value, 0)+floor)) }

func (c *Cues) addFlag(name string, set bool) {
	c.add(name, 0)
	if set {
		c.Values[len(c.Values)-1] = 1
	}
}

// windowSide bounds the part of a pair that is examined pixel by pixel for the decision.
const windowSide = 96

// window returns that part: around the telling cell that is nearest to the middle.
func (s *scene) window(p *pair) image.Rectangle {
	middle := centreOf(p.box)
	centre := slices.MinFunc(p.tellingCentres(), func(a, b point) int { return int(a.distance(middle) - b.distance(middle)) }).pixel()
	side := windowSide + 32*p.level
	window := image.Rectangle{Min: centre, Max: centre}.Inset(-side / 2)
	return window.Intersect(p.box.Inset(-p.reach())).Intersect(s.Image.Bounds())
}

// glance returns the cues that the search has already measured.
func (s *scene) glance(p *pair) (cues Cues) {
	geometryCues(&cues, p)
	cellCues(&cues, p)
	grainCues(&cues, p)
	cues.add("plain image", s.plainShare)
	cues.addLog("JPEG step", s.jpegStep, 1)
	return cues
}

// measure adds the cues that need the pixels, unless too few of them match.
func (s *scene) measure(cues *Cues, p *pair, all []*pair) (n noise, ok bool) {
	ar := arenas.Get().(*arena)
	defer arenas.Put(ar)
	ar.reset()
	c := s.compare(ar, p.fit, s.window(p))
	n, squares, detail := c.measureNoise(p, p.cellMask(c.box, -1))
	region := s.tidy(p, raster.Region{Box: c.box, Mask: c.matching(n, squares, detail)})
	area := region.Area()
	if area < leastArea {
		return n, false
	}
	inside := region.Mask
	if core := raster.Erode(inside, 1); 3*(raster.Region{Mask: core}).Area() > area {
		inside = core
	}
	weights := c.marks(inside)
	cues.addLog("pixels", float64(area), 0)
	c.bandCues(cues, p, n, weights)
	c.edgeCues(cues, n, region.Mask, squares, detail)
	c.graphicCues(cues, inside, weights)
	c.fineGrainCues(cues, inside)
	c.colourCues(cues, inside)
	s.layoutCues(cues, p)
	s.rivalCues(cues, p, all)
	// Neither end of a real repeat has a seam, so they differ little in that.
	var seam Cues
	s.seamCues(&seam, p.transform, region, seamLines/2)
	for i := seamSamples - 1; i < len(seam.Names); i++ {
		cues.add(seam.Names[i], math.Abs(float64(seam.Values[i])))
	}
	return n, true
}

// leastArea is the fewest matching pixels that are ever reported.
const leastArea = 80

// jpegStepOf returns the mean quantiser step of the file's low frequencies, or 0.
func jpegStepOf(s *detect.Subject) (mean float64) {
	for i := 0; s.JPEG != nil && i < 16; i++ {
		mean += float64(s.JPEG.Steps[i/4*8+i%4]) / 16
	}
	return mean
}

// geometryCues: a forger moves by whole pixels, or turns and scales boldly. Perspective
// changes a real repeat a little, and shears it.
func geometryCues(cues *Cues, p *pair) {
	m, centre := p.transform, centreOf(p.box)
	most, least := stretches(m)
	to := centre.through(m)
	cues.addFlag("whole", p.whole)
	cues.addFlag("equal pixels", p.perfect)
	cues.addFlag("mirrored", m.Det() < 0)
	cues.addFlag("on the JPEG grid", p.whole && m[0] == 1 && m[4] == 1 && onJPEGGrid(m[2], m[5]))
	cues.addLog("scale", math.Abs(math.Log(most*least))/2, 0.003)
	cues.addLog("stretch", math.Log(most/least), 0.003)
	cues.addLog("turn", min(math.Abs(m[1])+math.Abs(m[3]), math.Abs(m[0])+math.Abs(m[4])), 0.003)
	cues.addLog("distance", centre.distance(to)/math.Sqrt(float64(len(p.cells)))/float64(p.cellSpan()), 0)
	cues.addLog("off axis", min(math.Abs(to.x-centre.x), math.Abs(to.y-centre.y)), 1)
	cues.add("level", float64(p.level))
}

// cellCues describe the whole area, of which the window may show only a part.
func cellCues(cues *Cues, p *pair) {
	cues.addFlag("finished", p.finished)
	cues.addLog("cells", float64(len(p.cells)), 0)
	cues.addLog("telling", p.telling, 0)
	cues.add("telling per cell", p.telling/float64(len(p.cells)))
	cues.addLog("telling squared", p.squares/p.telling, 0)
	cues.addLog("cell signal", quantile(p.cells, 0.5, func(c cell) float64 { return c.signal }), 0.03)
	cues.addLog("least misfit", quantile(p.cells, 0.2, cell.misfit), 0.01)
	cues.addLog("contrast change", math.Abs(math.Log(p.gain)), 0.005)
	cues.addLog("misfit", p.misfit, 0.01)
	cues.addLog("worst misfit", quantile(p.cells, 0.85, cell.misfit), 0.01)
	cues.add("rim share", float64(len(p.rim))/math.Sqrt(float64(len(p.cells))))
	rim := 0.0
	if len(p.rim) > 0 {
		rim = quantile(p.rim, 0.5, cell.misfit)
	}
	cues.addLog("rim misfit", rim, 0.1)
	cues.addLog("support", p.support, 0)
	cues.add("weight", p.weight)
}

// bandCues: a copy differs from its source by noise alone, at every scale and in colour.
// Real repeats are lit differently, and each has its own dirt.
func (c comparison) bandCues(cues *Cues, p *pair, n noise, weights raster.Floats) {
	d := c.times(c.difference(n.softer), weights)
	bias := c.meanOf(d, weights, weights)
	simd.Axpy(d.Pix, -float32(bias), weights.Pix)
	smoothD, smoothA := c.blur(d, 1.2), c.minus(c.a[0], c.fineA)
	coarseD, coarseA := c.blur(smoothD, 2.5), c.blur(smoothA, 2.5)
	for _, band := range []struct {
		name string
		d, a raster.Floats
	}{{"fine", c.minus(d, smoothD), c.fineA}, {"middle", c.minus(smoothD, coarseD), c.minus(smoothA, coarseA)}} {
		residual, signal := c.meanOf(band.d, band.d, weights), c.meanOf(band.a, band.a, weights)
		cues.addLog(band.name+" residual", residual, 0.003)
		cues.addLog(band.name+" signal", signal, 0.003)
		// Weighing by the inverse of the local detail lets grain count as much as edges.
		calm := c.times(band.a, band.a)
		simd.Axpy(calm.Pix, 0.5, c.times(band.d, band.d).Pix)
		calm = c.blur(calm, 1.5)
		simd.Roots(calm.Pix, calm.Pix, 0.1)
		simd.InverseRoots(calm.Pix, calm.Pix)
		calm = c.times(calm, calm)
		calm = c.times(c.times(calm, calm), weights)
		// Even weights mean detail everywhere, as in a texture; uneven ones, edges on a blank.
		cues.addLog(band.name+" evenness", float64(simd.Sum(calm.Pix))/float64(simd.Sum(weights.Pix))*(signal+0.1)*(signal+0.1), 0.1)
		cues.addLog(band.name+" residual where calm", c.meanOf(band.d, band.d, calm), 0.003)
		cues.addLog(band.name+" signal where calm", c.meanOf(band.a, band.a, calm), 0.003)
	}
	cues.addLog("coarse residual", c.meanOf(coarseD, coarseD, weights), 0.003)
	mean := c.meanOf(c.a[0], weights, weights)
	cues.addLog("brightness change", math.Abs((mean+bias)*p.gain+p.offset-mean), 0.1)
	var tint, colourResidual, colourSignal float64
	for channel := 1; channel < 3; channel++ {
		d := c.blur(c.times(c.minus(c.b[channel], c.a[channel]), weights), 2)
		shift, mean := c.meanOf(d, weights, weights), c.meanOf(c.a[channel], weights, weights)
		tint += shift * shift
		colourResidual += c.meanOf(d, d, weights) - shift*shift
		colourSignal += c.meanOf(c.a[channel], c.a[channel], weights) - mean*mean
	}
	cues.addLog("tint change", tint, 0.003)
	cues.addLog("colour residual", colourResidual, 0.003)
	cues.addLog("colour signal", colourSignal, 0.1)
	cues.addFlag("perfect", n.sigma == 0)
	cues.addLog("every way", c.evenness(smoothA, weights), 0.01)
}

// evenness is 1 where gradients point every way, and 0 along stripes, which match
// themselves at any shift.
func (c comparison) evenness(a, weights raster.Floats) float64 {
	gx, gy := c.plane(a.W, a.H), c.plane(a.W, a.H)
	raster.Filter(gx, a, []float32{-1, 0, 1}, []float32{1})
	raster.Filter(gy, a, []float32{1}, []float32{-1, 0, 1})
	xx, xy, yy := c.meanOf(gx, gx, weights), c.meanOf(gx, gy, weights), c.meanOf(gy, gy, weights)
	return 1 - math.Hypot(xx-yy, 2*xy)/(xx+yy+1e-6)
}

// edgeCues: a copy stops matching at once at its edge, while a real repeat fades.
func (c comparison) edgeCues(cues *Cues, n noise, mask raster.Bytes, squares, detail raster.Floats) {
	nearness := c.blur(c.marks(mask), 2)
	var sums, counts [4]float64
	for i := 0; i < len(mask.Pix); i += 3 {
		near := nearness.Pix[i]
		if near < 0.01 {
			continue
		}
		ring := int(min(near, 0.999)*2) * 2
		if near > 0.97 || near > 0.15 && near < 0.5 {
			ring++
		}
		excess := (squares.Pix[i] + 0.01) / (n.floor + n.slope*max(detail.Pix[i], 0))
		sums[ring] += float64(math.Float32bits(excess))/(1<<23) - 127 // near enough to log2
		counts[ring]++
	}
	for ring, name := range []string{"far outside", "just outside", "just inside", "far inside"} {
		cues.add("mismatch "+name, sums[ring]/(counts[ring]+5))
	}
	cues.add("solidity", counts[3]/(counts[2]+counts[3]+1))
}

// graphicCues: text and symbols repeat exactly, but are made of a few flat colours.
func (c comparison) graphicCues(cues *Cues, inside raster.Bytes, weights raster.Floats) {
	a := c.a[0]
	var histogram [64]int
	var count, level, smooth, levelAround int
	for i := a.W; i < len(a.Pix)-1; i++ {
		isLevel := a.Pix[i] == a.Pix[i+1] && a.Pix[i] == a.Pix[i-a.W]
		if inside.Pix[i] == 0 {
			if isLevel {
				levelAround++
			}
			continue
		}
		count++
		histogram[int(a.Pix[i])>>2&63]++
		if isLevel {
			level++
		}
		if c.fineA.Pix[i]*c.fineA.Pix[i] < 0.25 {
			smooth++
		}
	}
	slices.Sort(histogram[:])
	cues.add("level pixels", float64(level)/float64(count+1))
	cues.add("level pixels around", float64(levelAround)/float64(len(a.Pix)-count+1))
	cues.add("smooth pixels", float64(smooth)/float64(count+1))
	cues.add("commonest level", float64(histogram[63])/float64(count+1))
	cues.add("commonest levels", float64(histogram[63]+histogram[62]+histogram[61]+histogram[60])/float64(count+1))
	cues.add("brightness", c.meanOf(a, weights, weights)/255)
}
