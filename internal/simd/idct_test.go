package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBlocksToPixels(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 6))
		var steps [64]uint16
		for k := range steps {
			steps[k] = uint16(1 + rng.IntN(20))
		}
		steps[0] = 4
		blocks := make([]Coefficients, 200)
		for i := range blocks {
			blocks[i][0] = int16(rng.IntN(600) - 300)
			for range i % 50 {
				blocks[i][rng.IntN(64)] = int16(rng.IntN(41) - 20)
			}
		}
		stride := 8*len(blocks) + 3
		pix := make([]uint8, 8*stride)
		BlocksToPixels(pix, stride, blocks, &steps)
		wave := func(u, x int) float64 {
			return math.Cos(float64((2*x+1)*u)*math.Pi/16) / math.Sqrt(float64(8-4*min(u, 1)))
		}
		for i, block := range blocks {
			for at := range 64 {
				// This is the formula of A.3.3 in ITU-T T.81.
				want := 128.0
				for k, c := range block {
					want += float64(c) * float64(steps[k]) * wave(k/8, at/8) * wave(k%8, at%8)
				}
				got := float64(pix[at/8*stride+8*i+at%8])
				if want = min(max(want, 0), 255); math.Abs(got-want) > 0.501 || i%50 == 0 && got < want-1e-6 {
					t.Fatalf("pixel %d of block %d is %v, want %.3f", at, i, got, want)
				}
			}
		}
	})
}
