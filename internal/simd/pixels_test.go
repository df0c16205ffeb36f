package simd

import (
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"
)

// drawnFrom returns n bytes that are any, or half of the time one of the given few.
func drawnFrom(rng *rand.Rand, n int, few ...uint8) []uint8 {
	out := make([]uint8, n)
	for i := range out {
		if out[i] = uint8(rng.Uint32()); rng.IntN(2) == 0 {
			out[i] = few[rng.IntN(len(few))]
		}
	}
	return out
}

func TestTriplesBecomeYCbCr(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for n := range 100 {
			triples, y, cb, cr := drawnFrom(rng, 3*n, 0, 255), make([]uint8, n), make([]uint8, n), make([]uint8, n)
			SplitTriples(y, cb, cr, triples)
			ToYCbCr(y, cb, cr)
			for i := range n {
				if a, b, c := color.RGBToYCbCr(triples[3*i], triples[3*i+1], triples[3*i+2]); a != y[i] || b != cb[i] || c != cr[i] {
					t.Fatalf("pixel %d of %d is %d %d %d, want %d %d %d", i, n, y[i], cb[i], cr[i], a, b, c)
				}
			}
		}
	})
}

func TestAddPaeth(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for trial := range 400 {
			size := 1 + trial%4
			n := size * (1 + trial/4)
			row, above := drawnFrom(rng, n, 0, 1, 255), drawnFrom(rng, n, 0, 1, 2, 3)
			want := slices.Clone(row)
			for i := range want {
				near := []int{0, int(above[i]), 0}
				if i >= size {
					near[0], near[2] = int(want[i-size]), int(above[i-size])
				}
				p := near[0] + near[1] - near[2]
				want[i] += uint8(slices.MinFunc(near, func(a, b int) int { return (p-a)*(p-a) - (p-b)*(p-b) }))
			}
			if AddPaeth(row, above, size); !slices.Equal(row, want) {
				t.Fatalf("pixels of %d bytes: got %v, want %v", size, row, want)
			}
		}
	})
}
