package outlier

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// quality measures faults that have no place in an image. Each rises with its fault.
type quality struct {
	blur, noise, darkness, paleness, blankness, paint float64
	// blank is the largest rectangle of one colour, in the picture's pixels.
	// painted is the same area if it is a painted box, and paint is its share of the picture.
	blank, painted image.Rectangle
}

func measureQuality(p *picture, y, half raster.Floats) quality {
	quarter := raster.Halve(half)
	levels := append([]float32(nil), quarter.Pix...)
	low, high := float64(dense.Quantile(levels, 0.01)), float64(dense.Quantile(levels, 0.99))
	// A few levels are added so that ratios mean nothing where there is next to no signal.
	const faint = 8
	q := quality{
		blur:     math.Log((edgeStrength(quarter) + 0.5) / (edgeStrength(y) + 0.25)),
		noise:    math.Log(p.noise + 1),
		darkness: -math.Log(high + faint),
		paleness: -math.Log(255 - low + faint),
		blank:    largestBlank(p.y),
	}
	q.painted = paintedBox(p.y, q.blank)
	share := func(box image.Rectangle) float64 { return float64(box.Dx()*box.Dy()) / float64(len(p.y.Pix)) }
	q.blankness, q.paint = share(q.blank), share(q.painted)
	return q
}

// edgeStrength is the fourth-power mean of the second differences, which the
// sharpest edges rule, however much of the image is smooth.
func edgeStrength(p raster.Floats) float64 {
	row, second, sum := make([]float32, p.W-2), []float32{1, -2, 1}, 0.0
	for y := 1; y < p.H-1; y++ {
		for _, step := range []int{1, p.W} {
			simd.Convolve(row, p.Pix[y*p.W+1-step:], step, second)
			simd.Multiply(row, row, row)
			sum += float64(simd.Dot(row, row))
		}
	}
	return math.Pow(sum/float64(2*len(p.Pix)), 0.25)
}

// noiseLevel estimates the deviation of noise at full size, from the calmest of
// some blocks. Clipped blocks would hide it, and are left out.
func noiseLevel(p raster.Bytes) float64 {
	const side, perAxis, calm = 8, 16, 0.03
	if min(p.W, p.H) < side {
		return 0
	}
	var levels []float32
	for i := range perAxis * perAxis {
		left, top := i%perAxis*(p.W-side)/(perAxis-1), i/perAxis*(p.H-side)/(perAxis-1)
		squares, sum := 0, 0
		for y := top; y < top+side-1; y++ {
			above, below := p.Row(y)[left:left+side], p.Row(y + 1)[left:left+side]
			for x := range side - 1 {
				d := int(above[x]) - int(above[x+1]) - int(below[x]) + int(below[x+1])
				squares, sum = squares+d*d, sum+int(above[x])
			}
		}
		const count = (side - 1) * (side - 1)
		if sum > 2*count && sum < 253*count {
			levels = append(levels, float32(squares)/(4*count))
		}
	}
	if len(levels) < perAxis {
		return 0
	}
	return math.Sqrt(float64(dense.Quantile(levels, calm)))
}
