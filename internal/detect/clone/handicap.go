package clone

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/raster"
)

// handicap is taken off a pair's log odds for what the model has seen too little of:
// large images, and the many ways in which screens are drawn.
func (s *scene) handicap(p *pair) float64 {
	if s.isPattern(p) {
		return math.Inf(1)
	}
	return s.chances(p) + s.drawnness(p)
}

// chances grows with the pairs that can match by chance, which are more when they may turn and scale.
func (s *scene) chances(p *pair) float64 {
	const trainedMegapixels = 0.5
	more := math.Log(max(s.megapixels()/trainedMegapixels, 1))
	if p.whole {
		return 0.4 * more
	}
	return 0.8 * more
}

const (
	// An image is drawn, as a screen or a page is, from this share of blank area.
	drawnImage = 0.3
	// In a photo fewer than this share of pixels equal their neighbour along one axis. In
	// the bars, gradients and lettering of screenshots most do, even after a JPEG.
	photoRuns = 0.38
	// In a drawn image, a repeat of fewer pixels is taken for an icon.
	iconArea = 28 * 28
)

// drawnness grows with how much of A runs on unchanged along rows or columns, in a drawn image.
func (s *scene) drawnness(p *pair) float64 {
	if s.plainShare < drawnImage {
		return 0
	}
	if len(p.cells)*p.cellSpan()*p.cellSpan() < iconArea {
		return math.Inf(1)
	}
	luma := s.Image.Y
	runs, count := 0, 1
	for _, c := range spread(p.cells, 100) {
		box := p.cellBox(c).Intersect(luma.Bounds().Inset(1))
		var across, down int
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for at := y*luma.W + box.Min.X; at < y*luma.W+box.Max.X; at++ {
				if luma.Pix[at] == luma.Pix[at-1] {
					across++
				}
				if luma.Pix[at] == luma.Pix[at-luma.W] {
					down++
				}
			}
		}
		runs, count = runs+max(across, down), count+box.Dx()*box.Dy()
	}
	return 40 * max(float64(runs)/float64(count)-photoRuns, 0)
}

// longestPeriod is that of tiled backgrounds and dithers, in pixels, once a JPEG's grid is laid over them.
const longestPeriod = 80

// isPattern reports whether A matches itself, a little way along, as well as it matches B.
// It then repeats all by itself, and its likeness to B says nothing.
func (s *scene) isPattern(p *pair) bool {
	centres := spread(p.tellingCentres(), 12)
	allowed := make([]float64, len(centres))
	for i, at := range centres {
		allowed[i] = 1.3*s.compareCell(at, p.level, p.fit).residual + 0.02
	}
	// matching counts the cells that f explains as well as the pair's own fit does.
	matching := func(f fit) (count int) {
		for i, at := range centres {
			if i-count > len(centres)/2 {
				break
			}
			if s.compareCell(at, p.level, f).residual <= allowed[i] {
				count++
			}
		}
		return count
	}
	own, pixel := centres[0].through(p.transform), 1<<p.level
	for _, axis := range []image.Point{{1, 0}, {0, 1}} {
		// A longer step would leave A, and might land on another paste.
		extent := p.box.Dx()*axis.X + p.box.Dy()*axis.Y
		for shift := 4 * pixel; shift <= min(max(extent/2, 12), longestPeriod*pixel); shift += pixel {
			step := raster.Shift(float64(shift*axis.X), float64(shift*axis.Y))
			if centres[0].through(step).distance(own) > 2 && 2*matching(fit{step, 1, 0}) >= len(centres) {
				return true
			}
		}
	}
	return false
}
