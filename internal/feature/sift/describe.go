package sift

import (
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// A descriptor pools gradients over a square of 8.4 sigma. That is 30 % less than
	// Lowe's, so that more descriptors fit inside a small copy.
	patchSide, patchStep = simd.PoolSide + 1, 8.4 / simd.PoolSide
	// A direction pools 8 × 8 gradients, from samples one sigma apart.
	compassSide, compassBins = 9, 24
	// secondPeak is the share of the strongest direction at which another makes a
	// keypoint of its own. The value is Lowe's.
	secondPeak = 0.8
)

// The sample grids are padded to whole vectors.
var patchGrid, compassGrid = raster.Grid(patchSide, patchSide).Padded(), raster.Grid(compassSide, compassSide).Padded()

// fanAt returns a fan for gradients, whose axes are the diagonals.
func fanAt(first, second float64) simd.Fan { return simd.NewFan(first+math.Pi/4, second+math.Pi/4) }

// A cell of a descriptor has the directions 0°, 90°, 180° and 270°, and then 45° and so on.
var patchFan = fanAt(0, math.Pi/4)

// compassFans hold bin i of the compass in set i%6, as its direction i/6.
var compassFans = func() (fans [3]simd.Fan) {
	const bin = 2 * math.Pi / compassBins
	for i := range fans {
		fans[i] = fanAt(float64(2*i)*bin, float64(2*i+1)*bin)
	}
	return fans
}()

// compassWindow weighs the gradients for a direction: a Gaussian, cut to a disc.
var compassWindow = func() (window [compassSide * (compassSide - 1)]float32) {
	for i := range window {
		if r := math.Hypot(float64(compassGrid.X[i])+0.5, float64(compassGrid.Y[i])+0.5); r < 4.4 {
			window[i] = float32(math.Exp(-r * r / (2 * 2.0 * 2.0)))
		}
	}
	return window
}()

// cellWindow weighs the gradients along one axis: a tent around each cell, under a Gaussian around the keypoint.
var cellWindow = func() (window simd.Window) {
	for i := range window {
		at := 4 * (float64(i) + 0.5) / simd.PoolSide
		past, bell := at-float64(simd.PoolCell(i))-0.5, math.Exp(-(at-2)*(at-2)/8)
		window[i] = [2]float32{float32((1 - past) * bell), float32(past * bell)}
	}
	return window
}()

// describer holds the buffers for describing one keypoint after another.
type describer struct {
	samples   [patchSide*patchSide + 8]float32
	gx, gy    [patchSide * (patchSide - 1)]float32
	histogram [Size]float32
	angles    [2]float64
}

// gradients samples a square grid and returns the differences along the two diagonals of
// each four neighbours, rising and falling to the right. Those in the last column mean nothing.
func (d *describer) gradients(level raster.Floats, grid raster.Points, side int, toLevel raster.Affine) (gx, gy []float32) {
	raster.Sample(d.samples[:len(grid.X)], level, grid, toLevel)
	gx, gy = d.gx[:side*(side-1)], d.gy[:side*(side-1)]
	simd.Subtract(gx, d.samples[1:], d.samples[side:])
	simd.Subtract(gy, d.samples[side+1:], d.samples[:])
	return gx, gy
}

// directions returns the one or two directions in which most gradients around b point.
func (d *describer) directions(level raster.Floats, b blob) []float64 {
	gx, gy := d.gradients(level, compassGrid, compassSide, raster.Affine{b.sigma, 0, b.x, 0, b.sigma, b.y})
	simd.Multiply(gx, gx, compassWindow[:])
	simd.Multiply(gy, gy, compassWindow[:])
	var sets [3][8]float32
	simd.SumDirections(&sets, gx, gy, &compassFans)
	// The ring of bins is padded with its own ends.
	var ring [compassBins + 2]float32
	for quarter := range 4 {
		*(*[6]float32)(ring[1+6*quarter:]) = [6]float32{sets[0][quarter], sets[0][4+quarter], sets[1][quarter], sets[1][4+quarter], sets[2][quarter], sets[2][4+quarter]}
	}
	ring[0], ring[compassBins+1] = ring[compassBins], ring[1]
	var heights [2]float32
	for i := 1; i <= compassBins; i++ {
		before, here, after := ring[i-1], ring[i], ring[i+1]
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
	d.gradients(level, patchGrid, patchSide, raster.Affine{cos, -sin, b.x, sin, cos, b.y})
	simd.PoolDirections(&d.histogram, &d.gx, &d.gy, &patchFan, &cellWindow)
	total := simd.Sum(d.histogram[:])
	simd.Roots(d.histogram[:], d.histogram[:], 0)
	dst = slices.Grow(dst, Size)[:len(dst)+Size]
	simd.Narrow(dst[len(dst)-Size:], d.histogram[:], float32(512/math.Sqrt(float64(total)+1e-20)), 0)
	return dst
}

// Mirror turns a descriptor into that of the patch mirrored about the keypoint's direction.
func Mirror(descriptor []uint8) {
	for cell := range 8 {
		a, b := (*[8]uint8)(descriptor[8*cell:]), (*[8]uint8)(descriptor[8*(cell^12):])
		*a, *b = [8]uint8{b[0], b[3], b[2], b[1], b[7], b[6], b[5], b[4]}, [8]uint8{a[0], a[3], a[2], a[1], a[7], a[6], a[5], a[4]}
	}
}

// Handedness is a number that Mirror negates. Mirroring the descriptors for which it
// is negative lets a patch and its mirror image match without doubling the search.
func Handedness(descriptor []uint8) int {
	sum := 0
	for cell := range 16 {
		bins := (*[8]uint8)(descriptor[8*cell:])
		sum += int(bins[1]) + int(bins[4]) + int(bins[5]) - int(bins[3]) - int(bins[6]) - int(bins[7])
	}
	return sum
}
