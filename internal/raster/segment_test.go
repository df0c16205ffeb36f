package raster

import (
	"image"
	"math/rand/v2"
	"testing"
)

func TestSegmentAgreesWithTryingEveryMask(t *testing.T) {
	const w, h, edgeCost, tolerance = 4, 3, 0.7, 1e-3
	rng := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		gain := New[float32](w, h)
		for i := range gain.Pix {
			gain.Pix[i] = float32(1 + 2*rng.NormFloat64())
		}
		worth := func(mask Bytes) float32 {
			region := Region{Box: mask.Bounds(), Mask: mask}
			sum := -edgeCost * float32(region.Outline())
			for x, y := range region.Points() {
				sum += gain.Row(y)[x]
			}
			return sum
		}
		best, mask := float32(0), New[uint8](w, h)
		for bits := range 1 << (w * h) {
			for i := range mask.Pix {
				mask.Pix[i] = uint8(bits >> i & 1)
			}
			best = max(best, worth(mask))
		}
		if got := worth(Segment(gain, edgeCost, 50)); got < best-tolerance {
			t.Errorf("the mask is worth %.3f, and the best one %.3f", got, best)
		}
	}
}

func TestEnlargedCoversItsCells(t *testing.T) {
	cells := Region{Box: image.Rect(2, 3, 3, 4), Mask: Bytes{Pix: []uint8{1}, W: 1, H: 1}}.Grown(2, image.Rect(0, 0, 9, 9))
	got := cells.Enlarged(8, image.Pt(3, 1), 0.5, image.Rect(0, 0, 100, 100))
	if want := image.Rect(3, 9, 43, 49); got.Box != want || got.Area() < 40*40*9/10 {
		t.Errorf("%d pixels in %v, want nearly all of %v", got.Area(), got.Box, want)
	}
}
