package clone

import (
	"math"

	"github.com/pentimento/pentimento/internal/raster"
)

// grainCues: two prints of a letter share its edges, but only a copy shares the grain
// of the paper between them. The cells with the least signal hold no edge.
func grainCues(cues *Cues, p *pair) {
	limit := 2 * quantile(p.cells, 0.2, func(c cell) float64 { return c.signal })
	var signal, shared, count, grainy float64
	for _, c := range p.cells {
		if c.signal <= limit {
			signal, shared, count = signal+c.signal, shared+math.Log((c.signal+0.05)/(c.residual+0.05)), count+1
		}
		if c.signal < 40 && c.tells() {
			grainy += c.telling()
		}
	}
	cues.addLog("grain", signal/count, 0.03)
	cues.add("shared grain", shared/(count+1))
	cues.addLog("telling of grain", grainy, 1)
}

// fineGrainCues measures the same in the finest detail, at the pixels far from any edge.
func (c comparison) fineGrainCues(cues *Cues, inside raster.Bytes) {
	busy := c.blur(c.times(c.fineA, c.fineA), 2.5)
	var sample []cell
	for i := 0; i < len(inside.Pix); i += 7 {
		if inside.Pix[i] != 0 {
			sample = append(sample, cell{signal: float64(busy.Pix[i])})
		}
	}
	limit := float32(math.Inf(1))
	if len(sample) > 0 {
		limit = 1.5 * float32(quantile(sample, 0.3, func(c cell) float64 { return c.signal }))
	}
	var aa, ab, bb, count float32
	for i, a := range c.fineA.Pix {
		if b := c.fineB.Pix[i]; inside.Pix[i] != 0 && busy.Pix[i] <= limit {
			aa, ab, bb, count = aa+a*a, ab+a*b, bb+b*b, count+1
		}
	}
	correlation := float64(ab) / (math.Sqrt(float64(aa)*float64(bb)) + 0.02*float64(count) + 1)
	cues.addLog("fine grain", float64(aa/(count+1)), 0.01)
	cues.add("shared fine grain", math.Atanh(min(max(correlation, -0.99), 0.99)))
}

// colourCues: lettering and symbols blend two colours, while a photographed thing has many.
func (c comparison) colourCues(cues *Cues, inside raster.Bytes) {
	var seen [1 << 12]bool
	var colours, count, even int
	y, cb, cr := c.a[0], c.a[1].Pix, c.a[2].Pix
	for i := y.W; i < len(y.Pix)-1; i += 2 {
		if inside.Pix[i] == 0 {
			continue
		}
		if key := (int(y.Pix[i])>>3 | int(cb[i])>>1&15<<5 | int(cr[i])>>1&7<<9) & (len(seen) - 1); !seen[key] {
			seen[key] = true
			colours++
		}
		// Gentle slopes are what photos are made of, and what drawings lack.
		if step := math.Abs(float64(y.Pix[i]-y.Pix[i+1])) + math.Abs(float64(y.Pix[i]-y.Pix[i-y.W])); step >= 2 && step <= 24 {
			even++
		}
		count++
	}
	cues.addLog("colours", float64(colours), 1)
	cues.add("gentle slopes", float64(even)/float64(count+1))
	cues.addLog("pixels on gentle slopes", float64(even), 3)
}
