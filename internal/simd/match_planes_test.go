package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPlanesForMatching(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(7, 8))
		for n := 3; n < 80; n++ {
			rows := [3][]uint8{drawnFrom(rng, n, 0, 255), drawnFrom(rng, n, 0, 255), drawnFrom(rng, n, 0, 255)}
			means, grain, dominoes := make([]uint8, n), make([]uint8, n), make([]uint64, n-3)
			MeansAndGrain(means, grain, rows[0], rows[1], rows[2])
			Dominoes(dominoes, rows[0], rows[1])
			mean := func(left, top, side int) (sum float64) {
				for i := range side * side {
					sum += float64(rows[top+i/side][left+i%side])
				}
				return sum / float64(side*side)
			}
			for x := 1; x < n-1; x++ {
				wantGrain := min(max(math.Round(128+3*(float64(rows[1][x])-mean(x-1, 0, 3))), 0), 255)
				if want := math.Round(mean(x, 1, 2)); float64(means[x]) != want || float64(grain[x]) != wantGrain {
					t.Fatalf("pixel %d of %d: got %d and %d, want %v and %v", x, n, means[x], grain[x], want, wantGrain)
				}
			}
			for i := range 8 * len(dominoes) {
				if x, b := i/8, i%8; uint8(dominoes[x]>>(8*b)) != rows[b/4][x+b%4] {
					t.Fatalf("domino %d of %d is wrong in byte %d", x, len(dominoes), b)
				}
			}
		}
	})
}
