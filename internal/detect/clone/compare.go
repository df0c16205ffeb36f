package clone

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// arena hands out planes from one block of memory, which reset takes back at once.
type arena struct {
	block []float32
	used  int
}

func (ar *arena) reset() { ar.used = 0 }

// plane returns a plane of undefined pixels.
func (ar *arena) plane(w, h int) raster.Floats {
	if ar.used+w*h > len(ar.block) {
		ar.block, ar.used = make([]float32, 2*len(ar.block)+16*w*h), 0
	}
	ar.used += w * h
	return raster.Floats{Pix: ar.block[ar.used-w*h : ar.used : ar.used], W: w, H: h}
}

func (ar *arena) crop(src raster.Bytes, box image.Rectangle) raster.Floats {
	dst := ar.plane(box.Dx(), box.Dy())
	for y := range dst.H {
		simd.Widen(dst.Row(y), src.Row(box.Min.Y + y)[box.Min.X:])
	}
	return dst
}

func (ar *arena) blur(src raster.Floats, sigma float64) raster.Floats {
	dst, weights := ar.plane(src.W, src.H), raster.Gaussian(sigma)
	raster.Filter(dst, src, weights, weights)
	return dst
}

func (ar *arena) minus(a, b raster.Floats) raster.Floats {
	dst := ar.plane(a.W, a.H)
	simd.Subtract(dst.Pix, a.Pix, b.Pix)
	return dst
}

func (ar *arena) times(a, b raster.Floats) raster.Floats {
	dst := ar.plane(a.W, a.H)
	simd.Multiply(dst.Pix, a.Pix, b.Pix)
	return dst
}

// marks returns a mask as 0 and 1.
func (ar *arena) marks(mask raster.Bytes) raster.Floats {
	dst := ar.plane(mask.W, mask.H)
	for i, v := range mask.Pix {
		dst.Pix[i] = float32(min(v, 1))
	}
	return dst
}

// comparison holds a box of A, and B laid over it, pixel by pixel.
type comparison struct {
	*arena
	box image.Rectangle
	// a and b hold Y, Cb and Cr. The luminance of b is brought to that of a.
	a, b [3]raster.Floats
	// fineA and fineB are what smoothing takes from the luminance.
	fineA, fineB raster.Floats
}

func (s *scene) compare(ar *arena, f fit, box image.Rectangle) comparison {
	c := comparison{arena: ar, box: box}
	cover := f.transform.Cover(box).Inset(-2).Intersect(s.Image.Bounds())
	if cover.Empty() {
		cover = image.Rect(0, 0, 1, 1)
	}
	toCover := raster.Shift(float64(box.Min.X), float64(box.Min.Y)).Then(f.transform).Then(raster.Shift(-float64(cover.Min.X), -float64(cover.Min.Y)))
	for channel, plane := range s.Image.Planes() {
		far := ar.crop(plane, cover)
		if scale := scaleOf(f.transform); scale > 1.5 {
			far = ar.blur(far, 0.3*scale)
		}
		c.a[channel], c.b[channel] = ar.crop(plane, box), ar.plane(box.Dx(), box.Dy())
		raster.Warp(c.b[channel], far, toCover)
	}
	if f.gain != 1 || f.offset != 0 {
		gain, offset := float32(1/f.gain), float32(f.offset)
		for i, v := range c.b[0].Pix {
			c.b[0].Pix[i] = (v - offset) * gain
		}
	}
	c.fineA, c.fineB = ar.minus(c.a[0], ar.blur(c.a[0], 1.2)), ar.minus(c.b[0], ar.blur(c.b[0], 1.2))
	return c
}

// meanOf returns the mean of a·b under weights.
func (c comparison) meanOf(a, b, weights raster.Floats) float64 {
	used := c.used
	sum := simd.Dot(c.times(a, weights).Pix, b.Pix)
	c.used = min(used, c.used)
	return float64(sum) / (float64(simd.Sum(weights.Pix)) + 1e-9)
}

// These are set for the best agreement with the masks of known copies.
const (
	// colourWeight is low because a JPEG keeps colour at half the resolution.
	colourWeight = 0.3
	// A squared difference of noiseSpread times the variance is half a vote for a match.
	noiseSpread = 5
	// A pixel matches if the votes around it reach these.
	leastVote, leastPerfectVote = 0.6, 0.7
)

// noise describes what the fit leaves inside a copy.
type noise struct {
	// sigma is the smoothing under which pixels are compared; 0 for a perfect copy.
	sigma float64
	// softer is how much of its fine detail B lacks against A, as resampling takes it.
	softer float32
	// The variance of the difference is floor + slope times the local detail.
	floor, slope float32
}

// difference returns B less A in luminance, allowing for one being softer.
func (c comparison) difference(softer float32) raster.Floats {
	d := c.minus(c.b[0], c.a[0])
	if softer > 0 {
		simd.Axpy(d.Pix, softer, c.fineA.Pix)
	} else {
		simd.Axpy(d.Pix, softer, c.fineB.Pix)
	}
	return d
}

// mismatch returns the squared difference of each pixel, and the detail around it.
func (c comparison) mismatch(n noise) (squares, detail raster.Floats) {
	smooth := func(d raster.Floats) raster.Floats {
		if n.sigma > 0 {
			d = c.blur(d, n.sigma)
		}
		return c.times(d, d)
	}
	squares = smooth(c.difference(n.softer))
	// Equal luminance is proof enough, and a JPEG codes the colour of two such areas on different grids.
	for channel := 1; channel < 3 && n.sigma > 0; channel++ {
		simd.Axpy(squares.Pix, colourWeight, smooth(c.minus(c.b[channel], c.a[channel])).Pix)
	}
	// Only detail that both ends have counts, so that a seam does not excuse itself.
	return squares, c.blur(c.times(c.fineA, c.fineB), 1.5)
}

// measureNoise estimates the noise from the pixels that are known to match.
func (c comparison) measureNoise(p *pair, known raster.Bytes) (n noise, squares, detail raster.Floats) {
	weights, raw := c.marks(known), c.minus(c.b[0], c.a[0])
	equal, count := 0, 0
	for i, v := range raw.Pix {
		if known.Pix[i] != 0 {
			if count++; v*v < 0.01 {
				equal++
			}
		}
	}
	// The cells of a thin perfect copy hold many pixels that are not part of it.
	if perfect := p.whole && equal >= count*8/10 || p.perfect && equal > count/4; !perfect {
		n.sigma = smoothing * float64(int(1)<<p.level)
	}
	if !p.whole {
		aa, bb := c.meanOf(c.fineA, c.fineA, weights), c.meanOf(c.fineB, c.fineB, weights)
		n.softer = float32((math.Sqrt(aa) - math.Sqrt(bb)) / (math.Sqrt(max(aa, bb)) + 0.1))
	}
	squares, detail = c.mismatch(n)
	var samples [][2]float32
	for i, seen := 0, 0; i < len(known.Pix); i++ {
		if known.Pix[i] != 0 {
			if seen++; seen%(count/150|1) == 0 {
				samples = append(samples, [2]float32{max(detail.Pix[i], 0), squares.Pix[i]})
			}
		}
	}
	if n.floor = 0.01; len(samples) < 2 {
		return n, squares, detail
	}
	slices.SortFunc(samples, func(a, b [2]float32) int { return cmp.Compare(a[0], b[0]) })
	typical := func(half [][2]float32) (detail, variance float32) {
		detail = half[len(half)/2][0]
		slices.SortFunc(half, func(a, b [2]float32) int { return cmp.Compare(a[1], b[1]) })
		return detail, half[len(half)*7/10][1] // 70 % of a Gaussian's squares are under its variance
	}
	calm, low := typical(samples[:len(samples)/2])
	busy, high := typical(samples[len(samples)/2:])
	if n.sigma > 0 {
		n.slope = max(high-low, 0.2*high) / (busy - calm + 0.3*busy + 1)
		n.floor += max(low-n.slope*calm, low/2)
	}
	return n, squares, detail
}

// matching returns the pixels around which most differences are no more than noise.
func (c comparison) matching(n noise, squares, detail raster.Floats) raster.Bytes {
	votes := c.plane(squares.W, squares.H)
	floor, slope := noiseSpread*n.floor, noiseSpread*n.slope
	for i, square := range squares.Pix {
		d := detail.Pix[i]
		allowed := floor + slope*math.Float32frombits(math.Float32bits(d)&^uint32(int32(math.Float32bits(d))>>31))
		votes.Pix[i] = allowed * allowed / (allowed*allowed + square*square)
	}
	mask := raster.New[uint8](votes.W, votes.H)
	cut := float32(leastVote)
	if n.sigma == 0 {
		cut = leastPerfectVote
	}
	simd.Narrow(mask.Pix, c.blur(votes, 1+n.sigma).Pix, 1e6, -1e6*cut)
	return mask
}
