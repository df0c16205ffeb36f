package sift

import (
	"image"
	"iter"
	"math"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	baseSigma = 1.0
	// nearBase is a blur that passes for baseSigma.
	nearBase = 0.9 * baseSigma
	// steps is the number of blurs that double sigma.
	steps = 3
	// edgeRatio is the most by which a blob may be longer than wide, as a ratio of
	// curvatures. Longer ones slide along an edge. The value is Lowe's.
	edgeRatio = 10
)

func sigmaAt(level float64) float64 { return baseSigma * math.Exp2(level/steps) }

// increments holds the filter that leads from each blur to the next.
var increments = func() (filters [steps + 2][]float32) {
	for i := range filters {
		from, to := sigmaAt(float64(i)), sigmaAt(float64(i+1))
		filters[i] = raster.Gaussian(math.Sqrt(to*to - from*from))
	}
	return filters
}()

// scaleSpace holds one window of an octave at each blur.
type scaleSpace struct {
	blurs   [steps + 3]raster.Floats
	rows    raster.Floats
	columns []int32
}

// build fills the scale space from a window of base, which has the given blur.
func (s *scaleSpace) build(base raster.Floats, window image.Rectangle, blur float64) {
	for i := range s.blurs {
		s.blurs[i].Reshape(window.Dx(), window.Dy())
	}
	if blur < nearBase {
		base.CropInto(s.blurs[1], window.Min)
		first := raster.Gaussian(math.Sqrt(baseSigma*baseSigma - blur*blur))
		raster.Filter(s.blurs[0], s.blurs[1], first, first)
	} else {
		base.CropInto(s.blurs[0], window.Min)
	}
	for i, weights := range increments {
		raster.Filter(s.blurs[i+1], s.blurs[i], weights, weights)
	}
}

// halveInto writes the tile's part of the next octave.
func (s *scaleSpace) halveInto(next raster.Floats, tile image.Rectangle, origin image.Point) {
	left, right := (tile.Min.X+1)/2, (tile.Max.X+1)/2
	for y := (tile.Min.Y + 1) / 2; 2*y < tile.Max.Y; y++ {
		simd.Evens(next.Row(y)[left:right], s.blurs[steps].Row(2*y - origin.Y)[2*left-origin.X:])
	}
}

// blob is an extremum of the scale space, in the window's pixels.
type blob struct {
	x, y, sigma float64
	level       int
	contrast    float32
}

// blobs yields the extrema within tile. The differences of Gaussians are held
// only three rows at a time.
func (s *scaleSpace) blobs(tile image.Rectangle, contrast float32) iter.Seq[blob] {
	tile = tile.Intersect(s.blurs[0].Bounds().Inset(2))
	return func(yield func(blob) bool) {
		s.rows.Reshape(tile.Dx()+2, 3)
		for level := 1; level <= steps && !tile.Empty(); level++ {
			for y := tile.Min.Y - 1; y <= tile.Max.Y; y++ {
				simd.Subtract(s.rows.Row(y%3), s.blurs[level+1].Row(y)[tile.Min.X-1:], s.blurs[level].Row(y)[tile.Min.X-1:])
				if y <= tile.Min.Y {
					continue
				}
				s.columns = simd.AppendExtrema(s.columns[:0], s.rows.Row((y-2)%3), s.rows.Row((y-1)%3), s.rows.Row(y%3), contrast)
				for _, column := range s.columns {
					if b, ok := s.locate(tile.Min.X-1+int(column), y-1, level); ok && !yield(b) {
						return
					}
				}
			}
		}
	}
}

// locate checks that an extremum within its level is one across levels too, and
// places it between the samples by a parabola.
func (s *scaleSpace) locate(x, y, level int) (blob, bool) {
	w := s.blurs[0].W
	at := y*w + x
	difference := func(level, offset int) float32 {
		return s.blurs[level+1].Pix[at+offset] - s.blurs[level].Pix[at+offset]
	}
	centre, finer, coarser := difference(level, 0), difference(level-1, 0), difference(level+1, 0)
	if (centre-finer)*centre <= 0 || (centre-coarser)*centre <= 0 {
		return blob{}, false
	}
	left, right, up, down := difference(level, -1), difference(level, 1), difference(level, -w), difference(level, w)
	xx, yy := left+right-2*centre, up+down-2*centre
	xy := (difference(level, w+1) - difference(level, w-1) - difference(level, 1-w) + difference(level, -w-1)) / 4
	det := xx*yy - xy*xy
	if (xx+yy)*(xx+yy)*edgeRatio >= det*(edgeRatio+1)*(edgeRatio+1) {
		return blob{}, false
	}
	gx, gy := (right-left)/2, (down-up)/2
	dx, dy := float64((xy*gy-yy*gx)/det), float64((xy*gx-xx*gy)/det)
	ds := float64((finer - coarser) / (2 * (finer + coarser - 2*centre)))
	return blob{float64(x) + dx, float64(y) + dy, sigmaAt(float64(level) + ds), level, centre}, dx*dx+dy*dy < 2
}
