package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// slowCoefficient is the formula of ITU-T T.81, A.3.3.
func slowCoefficient(pix []uint8, stride, u, v int) float64 {
	sum := 0.0
	for y := range 8 {
		for x := range 8 {
			sum += float64(pix[y*stride+x]) * math.Cos(float64((2*x+1)*u)*math.Pi/16) * math.Cos(float64((2*y+1)*v)*math.Pi/16)
		}
	}
	for _, frequency := range []int{u, v} {
		if frequency == 0 {
			sum /= math.Sqrt2
		}
	}
	return sum / 4
}

func TestSpectraFollowTheFormula(t *testing.T) {
	const stride, rounding = 43, 0.51
	rng := rand.New(rand.NewPCG(1, 2))
	pix := make([]uint8, 8*stride)
	for i := range pix {
		pix[i] = uint8(rng.IntN(256))
	}
	onEachPath(t, func(t *testing.T) {
		for _, advance := range []int{1, 8} {
			spectra := make([]Spectrum, 5+3/advance)
			Spectra(spectra, pix, stride, advance)
			for i, spectrum := range spectra {
				bits := 0.0
				for k, got := range spectrum {
					want := SpectrumUnit * math.Abs(slowCoefficient(pix[i*advance:], stride, k%8, k/8))
					if math.Abs(float64(got)-want) > rounding {
						t.Fatalf("advance %d, block %d, coefficient %d is %d, want %.2f", advance, i, k, got, want)
					}
					bits += math.Log2(1 + float64(got)/2)
				}
				const chordError = 64 * 0.09
				if got := float64(SlidingBits(pix, stride)[i]); advance == 1 && (got > bits || got < bits-chordError) {
					t.Errorf("SlidingBits() = %.1f, want just under %.1f", got, bits)
				}
			}
		}
	})
}
