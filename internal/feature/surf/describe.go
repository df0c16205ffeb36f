package surf

import (
	"math"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// wavelet gives the responses of the two Haar wavelets of one size.
type wavelet struct {
	sums raster.Plane[int32]
	half int
}

func newWavelet(sums raster.Plane[int32], halfSide float32) wavelet {
	return wavelet{sums, max(1, int(halfSide+0.5))}
}

// at returns right less left and below less above, about the pixel corner nearest
// to (x, y). Where the wavelets do not fit in the image, both are 0.
func (w *wavelet) at(x, y float32) (dx, dy float32) {
	left, top, side := int(x+1)-w.half, int(y+1)-w.half, 2*w.half
	if left < 0 || top < 0 || left+side >= w.sums.W || top+side >= w.sums.H {
		return 0, 0
	}
	above := w.sums.Pix[top*w.sums.W+left:]
	middle, below := above[w.half*w.sums.W:], above[side*w.sums.W:]
	diagonal, counter := below[side]-above[0], below[0]-above[side]
	return float32(diagonal + counter + 2*(above[w.half]-below[w.half])), float32(diagonal - counter + 2*(middle[0]-middle[side]))
}

// sample is a place about a point, in units of its scale, with a Gaussian weight.
type sample struct{ u, v, weight float32 }

func gaussianSample(u, v, sigma float64) sample {
	return sample{float32(u), float32(v), float32(math.Exp(-(u*u + v*v) / (2 * sigma * sigma)))}
}

// disc has the places within 6 scales that decide the orientation.
var disc = func() (samples [109]sample) {
	n := 0
	for v := -5.0; v <= 5; v++ {
		for u := -5.0; u <= 5; u++ {
			if u*u+v*v < 36 {
				samples[n] = gaussianSample(u, v, orientationSigma)
				n++
			}
		}
	}
	return samples
}()

// cells has the 5 × 5 places of each of the descriptor's 4 × 4 cells.
var cells = func() (samples [16][25]sample) {
	for cell := range samples {
		for i := range samples[cell] {
			samples[cell][i] = gaussianSample(float64(cell%4*5+i%5)-9.5, float64(cell/4*5+i/5)-9.5, descriptorSigma)
		}
	}
	return samples
}()

// The widths of the Gaussian weights, in scales, as Bay et al. give them.
const (
	orientationSigma = 2.5
	descriptorSigma  = 3.3
)

// orientation returns the direction of the longest sum of responses within 60°.
func orientation(sums raster.Plane[int32], p Point) float32 {
	const bins, window = 72, 12
	var xs, ys [bins + window]float32
	haar := newWavelet(sums, 2*p.Scale)
	var dxs, dys, lengths, turns [len(disc)]float32
	for i, s := range &disc {
		dx, dy := haar.at(p.X+s.u*p.Scale, p.Y+s.v*p.Scale)
		dxs[i], dys[i] = s.weight*dx, s.weight*dy
	}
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
	sin64, cos64 := math.Sincos(float64(p.Angle))
	sin, cos := float32(sin64), float32(cos64)
	stepX, stepY := cos*p.Scale, sin*p.Scale
	haar := newWavelet(sums, p.Scale)
	magnitude := func(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
	for cell := range cells {
		var along, across, alongSize, acrossSize float32
		for _, s := range &cells[cell] {
			dx, dy := haar.at(p.X+s.u*stepX-s.v*stepY, p.Y+s.u*stepY+s.v*stepX)
			u, v := s.weight*(dx*cos+dy*sin), s.weight*(dy*cos-dx*sin)
			along, across, alongSize, acrossSize = along+u, across+v, alongSize+magnitude(u), acrossSize+magnitude(v)
		}
		*(*[4]float32)(dst[4*cell:]) = [4]float32{along, across, alongSize, acrossSize}
	}
	if length := vek32.Norm(dst[:]); length > 0 {
		vek32.MulNumber_Inplace(dst[:], 1/length)
	}
}
