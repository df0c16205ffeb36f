package clone

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/raster"
)

// These rules cover what the model has seen too little of: large images, small icons and tiled backgrounds.

// chances grows with the pairs that can match by chance, which are more when they may turn and scale.
func (s *scene) chances(p *pair) float64 {
	const trainedMegapixels = 0.5
	more := math.Log(max(s.megapixels()/trainedMegapixels, 1))
	if p.whole {
		return 0.4 * more
	}
	return 0.8 * more
}

// iconArea is the size, in pixels, below which nothing tells a copy from an icon.
const iconArea = 28 * 28

func (s *scene) isIcon(p *pair) bool {
	return s.plainShare >= drawnImage && len(p.cells)*p.cellSpan()*p.cellSpan() < iconArea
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
