package sift

import (
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// A descriptor pools 16 × 16 gradients, from samples 0.6 sigma apart. That is a fifth
	// less than Lowe's, so that more descriptors fit inside a small copy.
	patchSide, patchStep = 18, 0.6
	// A direction pools 8 × 8 gradients, from samples one sigma apart.
	compassSide, compassBins = 10, 24
	// secondPeak is the share of the strongest direction at which another makes a
	// keypoint of its own. The value is Lowe's.
	secondPeak = 0.8
)

// The sample grids are padded to whole vectors.
var patchGrid, compassGrid = raster.Grid(patchSide, patchSide).Padded(), raster.Grid(compassSide, compassSide).Padded()

// compassWindow weighs the gradients for a direction: a Gaussian, cut to a disc.
var compassWindow = func() (window [compassSide * (compassSide - 2)]float32) {
	for i := range window {
		if r := math.Hypot(float64(compassGrid.X[i+compassSide]), float64(compassGrid.Y[i+compassSide])); r < 4.4 {
			window[i] = float32(math.Exp(-r * r / (2 * 2.0 * 2.0)))
		}
	}
	return window
}()

// cellWindows weighs the 16 gradients along one axis for each of the four cells:
// a tent around the cell under a Gaussian around the keypoint.
var cellWindows = func() (windows [4]struct {
	first   int
	weights []float32
},
) {
	for cell := range windows {
		windows[cell].first = max(4*cell-2, 0)
		for i := windows[cell].first; i < min(4*cell+6, 16); i++ {
			tent, r := 1-math.Abs(float64(i-4*cell)-1.5)/4, float64(i)-7.5
			windows[cell].weights = append(windows[cell].weights, float32(tent*math.Exp(-r*r/(2*8*8))))
		}
	}
	return windows
}()

var ones = slices.Repeat([]float32{1}, Size)

// describer holds the buffers for describing one keypoint after another.
type describer struct {
	samples              [patchSide*patchSide + 8]float32
	gx, gy, length, turn [patchSide * (patchSide - 2)]float32
	bins                 [8 * patchSide * (patchSide - 2)]float32
	band                 [8 * (patchSide - 2)]float32
	histogram            [Size]float32
	angles               [2]float64
}

// gradients samples a square grid and returns the gradients of all its rows but the
// first and last. Those in the first and last column mean nothing.
func (d *describer) gradients(level raster.Floats, grid raster.Points, side int, toLevel raster.Affine) (length, turn []float32) {
	raster.Sample(d.samples[:len(grid.X)], level, grid, toLevel)
	n := side * (side - 2)
	simd.Subtract(d.gx[:n], d.samples[side+1:], d.samples[side-1:])
	simd.Subtract(d.gy[:n], d.samples[2*side:], d.samples[:])
	simd.Polar(d.length[:n], d.turn[:], d.gx[:], d.gy[:])
	return d.length[:n], d.turn[:n]
}

// directions returns the one or two directions in which most gradients around b point.
func (d *describer) directions(level raster.Floats, b blob) []float64 {
	length, turn := d.gradients(level, compassGrid, compassSide, raster.Affine{b.sigma, 0, b.x, 0, b.sigma, b.y})
	simd.Multiply(length, length, compassWindow[:])
	// The histogram is padded with its own ends, three bins each way, to smooth it as a ring.
	var votes [compassBins + 8]float32
	for i, l := range length {
		at := turn[i] * compassBins
		bin := int(at)
		part := l * (at - float32(bin))
		votes[bin+3] += l - part
		votes[bin+4] += part
	}
	votes[3], votes[4] = votes[3]+votes[compassBins+3], votes[4]+votes[compassBins+4]
	copy(votes[:3], votes[compassBins:])
	copy(votes[compassBins+3:], votes[3:6])
	var smooth [compassBins + 2]float32
	simd.Convolve(smooth[:], votes[:], 1, []float32{1, 4, 6, 4, 1})
	var heights [2]float32
	for i := 1; i <= compassBins; i++ {
		before, here, after := smooth[i-1], smooth[i], smooth[i+1]
		if here <= before || here < after || here <= heights[1] {
			continue
		}
		heights[1] = here
		d.angles[1] = (float64(i-1) + float64((before-after)/(2*(before+after-2*here)))) * (2 * math.Pi / compassBins)
		if here > heights[0] {
			heights[0], heights[1], d.angles[0], d.angles[1] = here, heights[0], d.angles[1], d.angles[0]
		}
	}
	switch {
	case heights[0] == 0:
		return nil
	case heights[1] < secondPeak*heights[0]:
		return d.angles[:1]
	}
	return d.angles[:]
}

func (d *describer) appendDescriptor(dst []uint8, level raster.Floats, b blob, angle float64) []uint8 {
	sin, cos := math.Sincos(angle)
	sin, cos = sin*patchStep*b.sigma, cos*patchStep*b.sigma
	length, turn := d.gradients(level, patchGrid, patchSide, raster.Affine{cos, -sin, b.x, sin, cos, b.y})
	simd.SpreadDirections(d.bins[:], length, turn)
	for row, down := range cellWindows {
		simd.Convolve(d.band[:], d.bins[8*(patchSide*down.first+1):], 8*patchSide, down.weights)
		for column, across := range cellWindows {
			simd.Convolve(d.histogram[8*(4*row+column):][:8], d.band[8*across.first:], 8, across.weights)
		}
	}
	total := simd.Dot(d.histogram[:], ones)
	simd.Roots(d.histogram[:], d.histogram[:], 0)
	dst = slices.Grow(dst, Size)[:len(dst)+Size]
	simd.Narrow(dst[len(dst)-Size:], d.histogram[:], float32(512/math.Sqrt(float64(total)+1e-20)), 0)
	return dst
}

// Mirror turns a descriptor into that of the patch mirrored about the keypoint's direction.
func Mirror(descriptor []uint8) {
	for cell := range 8 {
		a, b := (*[8]uint8)(descriptor[8*cell:]), (*[8]uint8)(descriptor[8*(cell^12):])
		*a, *b = [8]uint8{b[0], b[7], b[6], b[5], b[4], b[3], b[2], b[1]}, [8]uint8{a[0], a[7], a[6], a[5], a[4], a[3], a[2], a[1]}
	}
}

// Handedness is a number that Mirror negates. Mirroring the descriptors for which it
// is negative lets a patch and its mirror image match without doubling the search.
func Handedness(descriptor []uint8) int {
	sum := 0
	for cell := range 16 {
		bins := (*[8]uint8)(descriptor[8*cell:])
		sum += int(bins[1]) + int(bins[2]) + int(bins[3]) - int(bins[5]) - int(bins[6]) - int(bins[7])
	}
	return sum
}
