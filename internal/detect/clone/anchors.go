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
	manyPixels  = 50_000
	anchorStrip = 64
)

// anchorGrid is a disc of samples, 1.6 px apart.
var anchorGrid = func() (grid raster.Points) {
	square := raster.Grid(6, 6)
	for i, x := range square.X {
		if y := square.Y[i]; x*x+y*y < 7 || x*x+y*y < 9 && (x*y > 0) == (x*x > y*y) {
			grid.X, grid.Y = append(grid.X, 1.6*x), append(grid.Y, 1.6*y)
		}
	}
	return grid.Padded()
}()

var ones = slices.Repeat([]float32{1}, 256)

type anchors struct {
	sites       []site
	descriptors []uint8
}

// anchorMatches pairs the anchors of one level of the pyramid.
func (s *scene) anchorMatches(ctx context.Context, level int) []match {
	plane := s.pyramid[level]
	strips := make([]anchors, (plane.H+anchorStrip-1)/anchorStrip)
	parallel.Ranges(plane.H, anchorStrip, func(from, to int) {
		if ctx.Err() == nil {
			strips[from/anchorStrip] = s.findAnchors(level, from, to)
		}
	})
	count := 0
	for _, strip := range strips {
		count += len(strip.sites)
	}
	all := anchors{make([]site, 0, count), make([]uint8, 0, count*anchorSize)}
	for i, strip := range strips {
		all.sites, all.descriptors = append(all.sites, strip.sites...), append(all.descriptors, strip.descriptors...)
		strips[i] = anchors{}
	}
	// Where anchors are dense, a copy has so many that one tree finds enough. Deep trees miss more.
	trees := 2
	if level == 0 && s.megapixels() > 0.4 && s.megapixels() < 1.5 {
		trees = 1
	}
	var matches []match
	for pair := range distinctPairs(findNearest(ctx, all.descriptors, all.sites, trees), anchorNoise) {
		a, b := all.sites[pair.a], all.sites[pair.b]
		// A JPEG gives flat blocks the same few patterns, which match on its grid.
		if faint := all.descriptors[int(pair.a)*anchorSize+anchorSamples+1] < gridContrast; faint && onJPEGGrid(float64(b.x-a.x), float64(b.y-a.y)) {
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
func (s *scene) findAnchors(level, from, to int) (found anchors) {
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
	found = anchors{make([]site, 0, expected), make([]uint8, 0, expected*anchorSize)}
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
				found.sites = append(found.sites, site{float32(at.x), float32(at.y), float32(max(minShift/2, 3*step))})
				found.descriptors = s.appendAnchor(found.descriptors, level, at)
			}
		}
	}
	return found
}

// vertex returns where a parabola through three values peaks, from the middle one.
func vertex(before, here, after float32) float64 {
	return float64((before - after) / (2 * ((before - here) + (after - here))))
}

func (s *scene) appendAnchor(dst []uint8, level int, at point) []uint8 {
	var levels [anchorSize]float32
	s.sample(levels[:], level, anchorGrid, around(at, level))
	mean := simd.Dot(levels[:], anchorMean[:])
	simd.Axpy(levels[:], -mean, ones[:anchorSize])
	clear(levels[anchorSamples:])
	// Faint patterns are amplified, though not so far that they count as much as strong ones.
	contrast := float32(math.Sqrt(float64(simd.Dot(levels[:], levels[:])/anchorSamples))) + faintContrast
	dst = slices.Grow(dst, anchorSize)[:len(dst)+anchorSize]
	descriptor := dst[len(dst)-anchorSize:]
	simd.Narrow(descriptor, levels[:], 40/contrast, 128)
	pixel := int(at.y+0.5)*s.Image.Y.W + int(at.x+0.5)
	colour := func(plane raster.Bytes) uint8 { return uint8(min(max(128+3*(int(plane.Pix[pixel])-128), 0), 255)) }
	descriptor[anchorSamples], descriptor[anchorSamples+1] = uint8(mean), uint8(min(30*math.Sqrt(float64(contrast)), 255))
	descriptor[anchorSamples+2], descriptor[anchorSamples+3] = colour(s.Image.Cb), colour(s.Image.Cr)
	return dst
}

var anchorMean = func() (weights [anchorSize]float32) {
	simd.Axpy(weights[:anchorSamples], 1./anchorSamples, ones[:anchorSamples])
	return weights
}()
