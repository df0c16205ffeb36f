package simd

import (
	"math/rand/v2"
	"testing"
)

func TestCompareSquaresFollowsItsFormulas(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(9, 9))
		a, b := signedLevels(rng, 64), signedLevels(rng, 64)
		var want [5]float64
		for i, v := range a {
			for _, other := range a {
				want[0] += float64((v-other)*(v-other)) / 128
			}
			want[1] += float64((b[i] - 1.5*v - 3) * (b[i] - 1.5*v - 3))
			if i%8 < 7 && i/8 < 7 {
				falling, rising := float64(a[i+9]-v), float64(a[i+8]-a[i+1])
				want[2], want[3], want[4] = want[2]+falling*falling, want[3]+falling*rising, want[4]+rising*rising
			}
		}
		m := CompareSquares((*[64]float32)(a), (*[64]float32)(b), 1.5, 3)
		wantEach(t, "moments", []float32{m.Spread, m.Misfit, m.Falling, m.Mixed, m.Rising}, 0.01, func(i int) float64 { return want[i] })
	})
}

func TestWeightedProductsFollowTheirFormula(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(10, 10))
		for n := 0; n <= 40; n += 8 {
			stride := n + rng.IntN(9)
			a, b, weights := signedLevels(rng, 2*stride+n), signedLevels(rng, 2*stride+n), signedLevels(rng, n)
			sums := WeightedProducts(a, b, weights, stride)
			wantEach(t, "WeightedProducts", sums[:], 0, func(i int) (sum float64) {
				for k, w := range weights {
					sum += float64(w * a[i/3*stride+k] * b[i%3*stride+k])
				}
				return sum
			})
		}
	})
}
