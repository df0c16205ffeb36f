package simd

import "math"

// SpectrumUnit is what a coefficient of one level comes to in a Spectrum.
const SpectrumUnit = 4

// Spectrum holds the magnitudes of an 8 × 8 block's cosine transform, scaled as
// JPEG scales them and then by SpectrumUnit. Element 8·v + u is for the vertical
// frequency v and the horizontal frequency u.
type Spectrum [64]uint16

// dctDown[8·v+y] is the basis. dctAcross is its transpose times SpectrumUnit.
var dctDown, dctAcross = func() (down, across [64]float32) {
	for v := range 8 {
		for y := range 8 {
			weight := math.Cos(float64((2*y+1)*v)*math.Pi/16) / 2
			if v == 0 {
				weight /= math.Sqrt2
			}
			down[8*v+y], across[8*y+v] = float32(weight), float32(SpectrumUnit*weight)
		}
	}
	return down, across
}()

// Spectra sets dst[i] to the spectrum of the block that begins at pix[i·advance]
// and whose rows are stride apart.
func Spectra(dst []Spectrum, pix []uint8, stride, advance int) {
	if len(dst) == 0 {
		return
	}
	_ = pix[(len(dst)-1)*advance+7*stride+7]
	if useAsm {
		spectraAsm((*[64]uint16)(&dst[0]), pix, len(dst), stride, advance, &dctDown, &dctAcross)
		return
	}
	for i := range dst {
		var block, half [64]float32
		for y := range 8 {
			p, b := (*[8]uint8)(pix[i*advance+y*stride:]), (*[8]float32)(block[8*y:])
			b[0], b[1], b[2], b[3] = float32(p[0]), float32(p[1]), float32(p[2]), float32(p[3])
			b[4], b[5], b[6], b[7] = float32(p[4]), float32(p[5]), float32(p[6]), float32(p[7])
		}
		transformRows(&half, &block)
		transformRows(&block, &half)
		for k, out := 0, &dst[i]; k < len(out); k++ {
			out[k] = uint16(int32(math.Float32frombits(math.Float32bits(block[k])&^(1<<31))*dctGains[k] + 0.5))
		}
	}
}

// dctGains turns what two rounds of transformRows give into a Spectrum.
var dctGains = func() (gains [64]float32) {
	gain := func(u int) float64 {
		if u == 0 {
			return 1 / math.Sqrt(8)
		}
		return 1 / (4 * math.Cos(float64(u)*math.Pi/16))
	}
	for k := range gains {
		gains[k] = float32(SpectrumUnit * gain(k/8) * gain(k%8))
	}
	return gains
}()

// transformRows writes the transform of each row of src as a column of dst, each frequency
// at a scale of its own. That takes five products (Arai, Agui and Nakajima, 1988).
func transformRows(dst, src *[64]float32) {
	const cos2, cos4, cos6 = 0.9238795325, 0.7071067812, 0.3826834324 // of sixteenths of π
	for y := range 8 {
		s := (*[8]float32)(src[8*y:])
		e0, e1, e2, e3 := s[0]+s[7], s[1]+s[6], s[2]+s[5], s[3]+s[4]
		outer, inner, fall := e0+e3, e1+e2, e0-e3
		turned := cos4 * (e1 - e2 + fall)
		dst[y], dst[32+y], dst[16+y], dst[48+y] = outer+inner, outer-inner, fall+turned, fall-turned

		o0, o1, o2, o3 := s[0]-s[7], s[1]-s[6], s[2]-s[5], s[3]-s[4]
		low, middle, high := o3+o2, cos4*(o2+o1), o1+o0
		shared := cos6 * (low - high)
		low, high = (cos2-cos6)*low+shared, (cos2+cos6)*high+shared
		dst[8+y], dst[56+y], dst[40+y], dst[24+y] = o0+middle+high, o0+middle-high, o0-middle+low, o0-middle-low
	}
}

// SlidingBits estimates what each of the blocks that begin at pix[0] to pix[7] costs
// to store: Σ log₂(1 + s[k]/2) over its spectrum s, with the logarithm taken as
// straight between powers of two.
func SlidingBits(pix []uint8, stride int) (bits [8]float32) {
	var sums [8]int32
	if _ = pix[7*stride+14]; useAsm {
		slidingBitsAsm(&sums, &pix[0], stride, &dctDown, &dctAcross)
	} else {
		var spectra [8]Spectrum
		Spectra(spectra[:], pix, stride, 1)
		for i := range spectra {
			for _, c := range &spectra[i] {
				sums[i] += int32(math.Float32bits(float32(c)+2) >> 15)
			}
		}
	}
	const exponentOfTwo = 128
	for i, sum := range sums {
		bits[i] = float32(sum)/256 - 64*exponentOfTwo
	}
	return bits
}
