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
			for x, level := range pix[i*advance+y*stride:][:8] {
				block[8*y+x] = float32(level)
			}
		}
		transformRows(&half, &block)
		transformRows(&block, &half)
		for k, c := range block {
			dst[i][k] = uint16(SpectrumUnit*math.Abs(float64(c)) + 0.5)
		}
	}
}

// transformRows writes the transform of each row of src as a column of dst.
func transformRows(dst, src *[64]float32) {
	for y := range 8 {
		s := src[8*y:][:8]
		e0, e1, e2, e3 := s[0]+s[7], s[1]+s[6], s[2]+s[5], s[3]+s[4]
		o0, o1, o2, o3 := s[0]-s[7], s[1]-s[6], s[2]-s[5], s[3]-s[4]
		for u := 0; u < 8; u += 2 {
			even, odd := dctDown[8*u:][:4], dctDown[8*u+8:][:4]
			dst[8*u+y] = even[0]*e0 + even[1]*e1 + even[2]*e2 + even[3]*e3
			dst[8*u+8+y] = odd[0]*o0 + odd[1]*o1 + odd[2]*o2 + odd[3]*o3
		}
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
