package surf

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// pattern is places about a point, in units of its scale, with Gaussian weights.
type pattern struct{ us, vs, weights []float32 }

func (p *pattern) add(u, v, sigma float64) {
	p.us, p.vs = append(p.us, float32(u)), append(p.vs, float32(v))
	p.weights = append(p.weights, float32(math.Exp(-(u*u+v*v)/(2*sigma*sigma))))
}

// respond gives the Haar responses at the pattern's places, along and across the
// point's orientation.
func (p *pattern) respond(along, across []float32, sums raster.Plane[int32], point Point, halfSide float32) {
	sin, cos := math.Sincos(float64(point.Angle))
	wavelets := simd.Wavelets{
		Sums: sums.Pix, W: sums.W, H: sums.H, Half: max(1, int(halfSide*point.Scale+0.5)),
		X: point.X, Y: point.Y, Scale: point.Scale, Cos: float32(cos), Sin: float32(sin),
	}
	wavelets.Respond(along[:len(p.us)], across, p.us, p.vs, p.weights)
}

const (
	discPlaces   = 109
	cellCount    = 4 * 4
	placesInCell = 5 * 5
)

// disc has the places within 6 scales that decide the orientation.
var disc = func() (p pattern) {
	for v := -5.0; v <= 5; v++ {
		for u := -5.0; u <= 5; u++ {
			if u*u+v*v < 36 {
				p.add(u, v, orientationSigma)
			}
		}
	}
	return p
}()

// cells has the first place of each of the descriptor's cells, then the second, and so on.
var cells = func() (p pattern) {
	for i := range placesInCell {
		for cell := range cellCount {
			p.add(float64(cell%4*5+i%5)-9.5, float64(cell/4*5+i/5)-9.5, descriptorSigma)
		}
	}
	return p
}()

// cellSum adds up the places of each cell, which lie cellCount apart.
var cellSum = slices.Repeat([]float32{1}, placesInCell)

// The Gaussian weights' sigmas and the wavelets' half-sides, in scales. The last three
// are wider than Bay et al.'s 2, 3.3 and 1, which matches more points of turned and
// scaled photos rightly.
const (
	orientationSigma   = 2.5
	orientationWavelet = 2.5
	descriptorSigma    = 5
	descriptorWavelet  = 1.3
)

// orientation returns the direction of the longest sum of responses within 60°, for
// a point whose Angle is still 0.
func orientation(sums raster.Plane[int32], p Point) float32 {
	const bins, window = 72, 12
	var xs, ys [bins + window]float32
	var dxs, dys, lengths, turns [discPlaces]float32
	disc.respond(dxs[:], dys[:], sums, p, orientationWavelet)
	simd.Polar(lengths[:], turns[:], dxs[:], dys[:])
	for i, turn := range &turns {
		bin := int((turn+1)*bins) % bins
		xs[bin] += dxs[i]
		ys[bin] += dys[i]
	}
	copy(xs[bins:], xs[:window])
	copy(ys[bins:], ys[:window])
	var x, y, bestX, bestY float32
	for end := range xs {
		x, y = x+xs[end], y+ys[end]
		if end >= window {
			x, y = x-xs[end-window], y-ys[end-window]
			if x*x+y*y > bestX*bestX+bestY*bestY {
				bestX, bestY = x, y
			}
		}
	}
	return float32(math.Atan2(float64(bestY), float64(bestX)))
}

// describe sums the responses along and across the orientation, and their magnitudes.
func describe(dst *[Length]float32, sums raster.Plane[int32], p Point) {
	var responses [2][cellCount * placesInCell]float32
	cells.respond(responses[0][:], responses[1][:], sums, p, descriptorWavelet)
	for part := range 4 {
		values := responses[part%2][:]
		if part >= 2 {
			vek32.Abs_Inplace(values)
		}
		var totals [cellCount]float32
		simd.Convolve(totals[:], values, cellCount, cellSum)
		for cell, total := range totals {
			dst[4*cell+part] = total
		}
	}
	if length := vek32.Norm(dst[:]); length > 0 {
		vek32.MulNumber_Inplace(dst[:], 1/length)
	}
}
