package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func signedLevels(rng *rand.Rand, n int) []float32 {
	levels := randomLevels(rng, n)
	for i := range levels {
		levels[i] = float32(int(levels[i])/8 - 16)
	}
	return levels
}

func TestAppendExtremaFindsExactlyTheStrictExtrema(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 3))
		for _, n := range []int{0, 1, 3, 9, 10, 11, 77, 514, 1200} {
			above, row, below := signedLevels(rng, n), signedLevels(rng, n), signedLevels(rng, n)
			var want []int32
			for x := 1; x+1 < n; x++ {
				around := slices.Concat(above[x-1:x+2], below[x-1:x+2], []float32{row[x-1], row[x+1], 11, -11})
				if row[x] > slices.Max(around) || row[x] < slices.Min(around) {
					want = append(want, int32(x))
				}
			}
			if got := AppendExtrema(nil, above, row, below, 11); !slices.Equal(got, want) {
				t.Fatalf("%d pixels: got %v, want %v", n, got, want)
			}
		}
	})
}

func TestPolarFollowsItsFormula(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(4, 4))
		for n := range 70 {
			xs, ys, length, turn := signedLevels(rng, n), signedLevels(rng, n), make([]float32, n), make([]float32, n)
			Polar(length, turn, xs, ys)
			hypot := func(i int) float64 { return math.Hypot(float64(xs[i]), float64(ys[i])) }
			wantEach(t, "Polar's length", length, 1e-4, hypot)
			wantEach(t, "Polar's turn", turn, 2e-4, func(i int) float64 {
				return math.Mod(math.Atan2(float64(ys[i]), float64(xs[i]))/(2*math.Pi)+1, 1)
			})
		}
	})
}
