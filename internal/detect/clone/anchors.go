package clone

import (
	"context"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// Anchors are the peaks and pits of the image's grain, however faint. A copy that
// was only moved has the same ones as its source, even where it is too small or
// too flat for a keypoint. Each is described by the few levels around it.
const (
	anchorSize = 32
	// anchorSamples of the bytes are levels; the rest are brightness, contrast and colour.
	anchorSamples = 28
	anchorLevels  = 4
	// faintestAnchor is in grey levels, and only keeps out areas of one level.
	faintestAnchor = 0.02
	// faintContrast, in grey levels, keeps a pattern of noise from being amplified without end.
	faintContrast = 1
	// In a plane of more than manyPixels the peaks alone are enough, without the pits.
	manyPixels               = 50_000
	anchorStrip, anchorBatch = 64, 128
	anchorTrees              = 2
)

// anchorOffsets are a disc of samples, 1.6 px apart.
var anchorOffsets = func() (offsets []point) {
	square := raster.Grid(6, 6)
	for i, x := range square.X {
		if y := square.Y[i]; x*x+y*y < 7 || x*x+y*y < 9 && (x*y > 0) == (x*x > y*y) {
			offsets = append(offsets, point{1.6 * float64(x), 1.6 * float64(y)})
		}
	}
	return offsets
}()

// anchorMatches pairs the anchors of one level of the pyramid.
func (s *scene) anchorMatches(ctx context.Context, level int) []match {
	plane := s.pyramid[level]
	strips := make([][]site, (plane.H+anchorStrip-1)/anchorStrip)
	parallel.Ranges(plane.H, anchorStrip, func(from, to int) {
		if ctx.Err() == nil {
			strips[from/anchorStrip] = s.findAnchors(level, from, to)
		}
	})
	sites := slices.Concat(strips...)
	descriptors := make([]uint8, len(sites)*anchorSize)
	parallel.Ranges(len(sites), anchorBatch, func(from, to int) { s.describeAnchors(descriptors[from*anchorSize:], level, sites[from:to]) })
	var matches []match
	for pair := range distinctPairs(findNearest(ctx, descriptors, sites, anchorTrees), anchorNoise) {
		a, b := sites[pair.a], sites[pair.b]
		// A JPEG gives flat blocks the same few patterns, which match on its grid.
		if faint := descriptors[int(pair.a)*anchorSize+anchorSamples+1] < gridContrast; faint && onJPEGGrid(float64(b.x-a.x), float64(b.y-a.y)) {
			continue
		}
		m := match{x: a.x, y: a.y, u: b.x, v: b.y, linear: [4]float32{1, 0, 0, 1}, weight: pair.weight, level: int8(level)}
		if level == 0 && s.JPEG == nil {
			s.checkPerfect(&m)
		}
		matches = append(matches, m)
	}
	return matches
}

// perfectWeight puts a perfect match before all but the best-supported others.
const perfectWeight = 12

// checkPerfect marks a match whose 3 × 3 pixels are equal at both ends, and varied. Chance
// hardly gives that, so it reveals copies too thin to hold a whole anchor.
func (s *scene) checkPerfect(m *match) {
	luma, from := s.Image.Y, m.from().pixel()
	shift := point{float64(m.u - m.x), float64(m.v - m.y)}.pixel()
	if inner := luma.Bounds().Inset(1); !from.In(inner) || !from.Add(shift).In(inner) || shift.X%8 == 0 && shift.Y%8 == 0 {
		return
	}
	var levels [9]uint8
	for i := range levels {
		at := (from.Y+i/3-1)*luma.W + from.X + i%3 - 1
		if levels[i] = luma.Pix[at]; levels[i] != luma.Pix[at+shift.Y*luma.W+shift.X] {
			return
		}
	}
	if slices.Sort(levels[:]); len(slices.Compact(levels[:])) >= 7 {
		m.u, m.v, m.perfect, m.weight = m.x+float32(shift.X), m.y+float32(shift.Y), true, m.weight+perfectWeight
	}
}

// gridContrast is a descriptor's byte for a deviation of two grey levels.
const gridContrast = 52

// anchorNoise is the distance between descriptors that rounding alone can make.
const anchorNoise = 12

var anchorFine, anchorCoarse = raster.Gaussian(0.9), raster.Gaussian(1.8)

// findAnchors returns the anchors in the rows from to to of a level.
func (s *scene) findAnchors(level, from, to int) (found []site) {
	plane := s.pyramid[level]
	from, to = max(from, 2), min(to, plane.H-2)
	if from >= to {
		return found
	}
	var (
		fine, coarse = raster.NewRowFilter(plane, anchorFine, anchorFine), raster.NewRowFilter(plane, anchorCoarse, anchorCoarse)
		band         = raster.New[float32](plane.W, 4)
		columns      []int32
		step         = float64(int(1) << level)
		peaksOnly    = len(plane.Pix) > manyPixels
		expected     = (to - from) * plane.W / 14
	)
	if peaksOnly {
		expected /= 2
	}
	found = make([]site, 0, expected)
	for y := from - 1; y <= to; y++ {
		fine.Row(band.Row(y%3), y)
		coarse.Row(band.Row(3), y)
		simd.Subtract(band.Row(y%3), band.Row(y%3), band.Row(3))
		if y <= from {
			continue
		}
		above, row, below := band.Row((y-2)%3), band.Row((y-1)%3), band.Row(y%3)
		columns = simd.AppendExtrema(columns[:0], above, row, below, faintestAnchor)
		for _, x := range columns {
			if peaksOnly && row[x] < 0 {
				continue
			}
			at := point{step * (float64(x) + vertex(row[x-1], row[x], row[x+1])), step * (float64(y-1) + vertex(above[x], row[x], below[x]))}
			if s.usable(at) {
				found = append(found, site{float32(at.x), float32(at.y), float32(max(minShift/2, 3*step))})
			}
		}
	}
	return found
}

// vertex returns where a parabola through three values peaks, from the middle one.
func vertex(before, here, after float32) float64 {
	return float64((before - after) / (2 * ((before - here) + (after - here))))
}

var anchorMean = slices.Repeat([]float32{1. / anchorSamples}, anchorSamples)

// describeAnchors fills dst with the descriptors of a batch. It takes one sample of all anchors at a time.
func (s *scene) describeAnchors(dst []uint8, level int, sites []site) {
	var (
		xs, ys, mean, gain [anchorBatch]float32
		levels             [anchorSamples * anchorBatch]float32
		bytes              [anchorSamples * anchorBatch]uint8
		n, step            = (len(sites) + 7) &^ 7, float64(int(1) << level)
	)
	for i, at := range sites {
		xs[i], ys[i] = at.x, at.y
	}
	row := func(k int) []float32 { return levels[k*anchorBatch:][:n] }
	for k, offset := range anchorOffsets {
		s.sample(row(k), level, raster.Points{X: xs[:], Y: ys[:]}, raster.Shift(step*offset.x, step*offset.y))
	}
	simd.Convolve(mean[:n], levels[:], anchorBatch, anchorMean)
	for k := range anchorSamples {
		simd.Subtract(row(k), row(k), mean[:])
		simd.AddProducts(gain[:n], row(k), row(k))
	}
	colour := func(v uint8) uint8 { return uint8(min(max(128+3*(int(v)-128), 0), 255)) }
	for i, at := range sites {
		// Faint patterns are amplified, though not so far that they count as much as strong ones.
		contrast, pixel := math.Sqrt(float64(gain[i]/anchorSamples))+faintContrast, int(at.y+0.5)*s.Image.Y.W+int(at.x+0.5)
		gain[i] = 40 / float32(contrast)
		*(*[4]uint8)(dst[i*anchorSize+anchorSamples:]) = [4]uint8{
			uint8(mean[i]), uint8(min(int(30*math.Sqrt(contrast)), 255)), colour(s.Image.Cb.Pix[pixel]), colour(s.Image.Cr.Pix[pixel]),
		}
	}
	for k := range anchorSamples {
		simd.Multiply(row(k), row(k), gain[:])
		simd.Narrow(bytes[k*anchorBatch:][:n], row(k), 1, 128)
	}
	for k := 0; k < anchorSamples; k += 4 {
		four := (*[4 * anchorBatch]uint8)(bytes[k*anchorBatch:])
		for i := range min(len(sites), anchorBatch) {
			*(*[4]uint8)(dst[i*anchorSize+k:]) = [4]uint8{four[i], four[anchorBatch+i], four[2*anchorBatch+i], four[3*anchorBatch+i]}
		}
	}
}
