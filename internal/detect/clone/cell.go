package clone

import (
	"math"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	cellSide = 8
	// mostMisfit is more than the cells of a copy leave, even resampled and after JPEG 60.
	mostMisfit = 6.0
	// misfitSpread is how many times the median misfit a cell of the same copy may have.
	misfitSpread = 4
	// textureSlope is about a texture's variance over its least slope. Edges have more.
	textureSlope = 16
)

var cellGrid = raster.Grid(cellSide, cellSide)

// cell is a small square of A, compared with its place in B.
type cell struct {
	at point
	// signal is the variance of A, and residual the mean square of what the fit leaves.
	signal, residual float64
	// contrast is the signal against the residual and what chance can give.
	contrast float64
}

// misfit is the residual against what a copy leaves after a usual JPEG: about 1.
func (c cell) misfit() float64 { return c.residual / (1 + c.signal/50) }

// telling is the logarithm of how much better the cell matches than an unrelated one
// would. It is 0 where there is nothing to match.
func (c cell) telling() float64 { return math.Log(max(c.contrast, 1)) }

// tells reports whether the cell shows a match by itself.
func (c cell) tells() bool { return c.contrast >= 1.65 }

// faintest returns the variance that two unrelated cells may share by chance. A JPEG
// draws flat areas from a few patterns, so those on its grid share much.
func (s *scene) faintest(f fit, at point, level int) float64 {
	faintest := 0.03 + s.jpegStep/100
	if to := at.through(f.transform); onJPEGGrid(to.x-at.x, to.y-at.y) && math.Abs(f.transform[0]+f.transform[4]-2) < 0.01 {
		faintest += 3
	}
	return faintest / float64(level+1)
}

func onJPEGGrid(dx, dy float64) bool {
	return math.Abs(dx-8*math.Floor(dx/8+0.5)) < 0.6 && math.Abs(dy-8*math.Floor(dy/8+0.5)) < 0.6
}

// sampleCell is sample for a cell, which is only copied where it lies on the level's own pixels.
func (s *scene) sampleCell(dst []float32, level int, m raster.Affine) {
	plane, step := s.pyramid[level], float64(int(1)<<level)
	left, top := m[2]/step-(cellSide-1)/2., m[5]/step-(cellSide-1)/2.
	x, y := int(left), int(top)
	if m != (raster.Affine{step, 0, m[2], 0, step, m[5]}) || float64(x) != left || float64(y) != top || x < 0 || y < 0 || x+cellSide > plane.W || y+cellSide > plane.H {
		s.sample(dst, level, cellGrid, m)
		return
	}
	for row := range cellSide {
		*(*[cellSide]float32)(dst[row*cellSide:]) = [cellSide]float32(plane.Pix[(y+row)*plane.W+x:])
	}
}

func (s *scene) compareCell(at point, level int, f fit) cell {
	var ends cellEnds
	s.sampleEnds(&ends, at, level, f)
	return s.compareEnds(&ends, at, level, f)
}

// cellEnds holds the levels of a cell of A, and of its place in B.
type cellEnds struct{ a, b [cellSide * cellSide]float32 }

func (s *scene) sampleEnds(ends *cellEnds, at point, level int, f fit) {
	s.sampleCell(ends.a[:], level, around(at, level))
	s.sampleCell(ends.b[:], f.levelAtB(level), around(at, level).Then(f.transform))
}

func (s *scene) compareEnds(ends *cellEnds, at point, level int, f fit) cell {
	m := simd.CompareSquares(&ends.a, &ends.b, float32(f.gain), float32(f.offset))
	signal, residual := float64(m.Spread)/(cellSide*cellSide), float64(m.Misfit)/(cellSide*cellSide)
	return cell{at, signal, residual, min(signal, textureSlope*leastSlope(m)) / (residual + s.faintest(f, at, level))}
}

// leastSlope returns the mean square of a cell's slope in the direction where that is
// least. It is 0 on a straight edge, which matches itself at any shift along it.
func leastSlope(m simd.Moments) float64 {
	ff, fr, rr := float64(m.Falling), float64(m.Mixed), float64(m.Rising)
	return (ff + rr - math.Sqrt((ff-rr)*(ff-rr)+4*fr*fr)) / (4 * (cellSide - 1) * (cellSide - 1))
}
