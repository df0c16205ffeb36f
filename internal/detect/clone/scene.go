package clone

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// smoothing is the sigma at which areas are compared. It hides how a copy was
	// resampled and much of a JPEG's noise, and keeps the detail that identifies it.
	smoothing = 0.8
	levels    = 5
)

type point struct{ x, y float64 }

func (p point) through(m raster.Affine) point {
	x, y := m.Apply(p.x, p.y)
	return point{x, y}
}

func (p point) distance(q point) float64 {
	return math.Sqrt((p.x-q.x)*(p.x-q.x) + (p.y-q.y)*(p.y-q.y))
}

func (p point) pixel() image.Point {
	return image.Pt(int(math.Floor(p.x+0.5)), int(math.Floor(p.y+0.5)))
}

func centreOf(r image.Rectangle) point {
	return point{float64(r.Min.X+r.Max.X-1) / 2, float64(r.Min.Y+r.Max.Y-1) / 2}
}

// scene is the subject, with a pyramid of its smoothed luminance.
type scene struct {
	*detect.Subject
	pyramid [levels]raster.Floats
	// plainShare is the share of the image that is all of one level.
	plainShare float64
	jpegStep   float64
}

func newScene(subject *detect.Subject) *scene {
	s := &scene{Subject: subject, plainShare: plainShareOf(subject.Image.Y, subject.Image.Bounds(), 1000), jpegStep: jpegStepOf(subject)}
	s.pyramid[0] = raster.BlurBytes(subject.Image.Y, smoothing)
	for level := 1; level < levels; level++ {
		s.pyramid[level] = raster.Halve(s.pyramid[level-1])
	}
	return s
}

func (s *scene) megapixels() float64 { return float64(len(s.Image.Y.Pix)) / 1e6 }

// usable reports whether p is in the image and not left out.
func (s *scene) usable(p point) bool {
	if !(p.x >= 0 && p.y >= 0 && p.x <= float64(s.Image.Y.W-1) && p.y <= float64(s.Image.Y.H-1)) {
		return false
	}
	return !s.Ignored(int(p.x+0.5), int(p.y+0.5))
}

// sample reads a level of the pyramid at the places in the image that m takes the points to.
func (s *scene) sample(dst []float32, level int, points raster.Points, m raster.Affine) {
	shrink := 1 / float64(int(1)<<level)
	for i := range m {
		m[i] *= shrink
	}
	raster.Sample(dst, s.pyramid[level], points, m)
}

// around returns the map that puts a grid on p, with the spacing of a level's pixels.
func around(p point, level int) raster.Affine {
	step := float64(int(1) << level)
	return raster.Affine{step, 0, p.x, 0, step, p.y}
}

// scaleOf returns the factor by which m changes lengths, on average.
func scaleOf(m raster.Affine) float64 { return math.Sqrt(math.Abs(m.Det())) }

// stretches returns the most and the least by which m changes a length.
func stretches(m raster.Affine) (most, least float64) {
	kept, flipped := math.Hypot(m[0]+m[4], m[3]-m[1])/2, math.Hypot(m[0]-m[4], m[3]+m[1])/2
	return kept + flipped, math.Abs(kept - flipped)
}

// evenly returns the index of the i-th of count items that are evenly spaced among all, from the first.
func evenly(i, count, all int) int { return i * all / count }

// spread returns at most count of the items, evenly spaced.
func spread[T any](items []T, count int) []T {
	chosen := make([]T, min(len(items), count))
	for i := range chosen {
		chosen[i] = items[evenly(i, len(chosen), len(items))]
	}
	return chosen
}
