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
	blur, noise, darkness, paleness, blankness float64
	// blank is the largest rectangle of one colour, in the picture's pixels.
	blank image.Rectangle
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
	q.blankness = float64(q.blank.Dx()*q.blank.Dy()) / float64(len(p.y.Pix))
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

// largestBlank finds the largest rectangle of blocks that all have one level, as
// a file that was cut short or a painted bar leaves.
func largestBlank(p raster.Bytes) (largest image.Rectangle) {
	const side = 8
	cols := p.W / side
	levels, heights := make([]int, cols), make([]int, cols)
	for row := range p.H / side {
		for col := range cols {
			switch level := flatLevel(p, col*side, row*side, side); {
			case level < 0:
				levels[col], heights[col] = level, 0
			case level == levels[col]:
				heights[col]++
			default:
				levels[col], heights[col] = level, 1
			}
			height := heights[col]
			for left := col; left >= 0 && levels[left] == levels[col] && height > 0; left-- {
				height = min(height, heights[left])
				if box := image.Rect(left*side, (row+1-height)*side, (col+1)*side, (row+1)*side); box.Dx()*box.Dy() > largest.Dx()*largest.Dy() {
					largest = box
				}
			}
		}
	}
	return largest
}

// flatLevel returns the level of a block in which nothing varies, and otherwise -1.
func flatLevel(p raster.Bytes, left, top, side int) int {
	level := p.Row(top)[left]
	for y := top; y < top+side; y++ {
		for _, v := range p.Row(y)[left : left+side] {
			if v != level {
				return -1
			}
		}
	}
	return int(level)
}
