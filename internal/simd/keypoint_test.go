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

func TestGradientKernelsFollowTheirFormulas(t *testing.T) {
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
			bins := make([]float32, 8*n)
			SpreadDirections(bins, length, turn)
			wantEach(t, "SpreadDirections", bins, 1e-4, func(i int) float64 {
				return hypot(i/8) * max(1-math.Abs(math.Remainder(8*float64(turn[i/8])-float64(i%8), 8)), 0)
			})
		}
	})
}

func TestByteDistancesSumAbsoluteDifferences(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.NewChaCha8([32]byte{5})
		for n := range 24 {
			width := 32 * (1 + n%5)
			query, rows, dst := make([]uint8, width), make([]uint8, n*width), make([]int32, n)
			_, _ = rng.Read(query)
			_, _ = rng.Read(rows)
			ByteDistances(dst, query, rows)
			wantEach(t, "ByteDistances", dst, 0, func(i int) (sum float64) {
				for k, q := range query {
					sum += math.Abs(float64(q) - float64(rows[i*width+k]))
				}
				return sum
			})
		}
	})
}

func TestBelowMarksWhatIsUnderEitherBound(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(6, 6))
		for n := range 65 {
			var values, bounds [64]int32
			var want uint64
			for i := range values {
				values[i], bounds[i] = rng.Int32N(9), rng.Int32N(9)
				if i < n && (values[i] < 3 || values[i] < bounds[i]) {
					want |= 1 << i
				}
			}
			if got := Below(&values, &bounds, n, 3); got != want {
				t.Fatalf("%d values: got %b, want %b", n, got, want)
			}
		}
	})
}
