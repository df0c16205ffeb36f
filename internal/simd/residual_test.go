package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func randomSamples(rng *rand.Rand, n, limit int) []int16 {
	samples := make([]int16, n)
	for i := range samples {
		samples[i] = int16(rng.IntN(2*limit+1) - limit)
	}
	return samples
}

var someTaps = []Tap{{0, 1}, {3, -2}, {41, 5}}

func responseAt(src []int16, i int) (sum int) {
	for _, tap := range someTaps {
		sum += int(tap.Weight) * int(src[i+int(tap.Offset)])
	}
	return sum
}

func TestSampleKernels(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, n := range []int{0, 1, 15, 16, 129, 300} {
			a, b := randomSamples(rng, n+41, 2000), randomSamples(rng, n, 2000)
			bytes, gated, by := make([]uint8, n), make([]float32, n), make([]float32, n)
			for i := range n {
				bytes[i], gated[i], by[i] = uint8(a[i]), float32(a[i]), float32(b[i]/1000)
			}
			extended, least, filtered := make([]int16, n), make([]int16, n), make([]int16, n)
			Extend(extended, bytes)
			LeastMagnitude(least, a, b)
			Stencil(filtered, a, someTaps, 2)
			Gate(gated, by)
			for i := range n {
				got := [4]int{int(extended[i]), int(least[i]), int(filtered[i]), int(gated[i])}
				want := [4]int{int(bytes[i]), int(min(max(a[i], -a[i]), max(b[i], -b[i]))), responseAt(a, i) >> 2, 0}
				if by[i] > 0 {
					want[3] = int(a[i])
				}
				if got != want {
					t.Fatalf("sample %d of %d: got %v, want %v", i, n, got, want)
				}
			}
		}
	})
}

func TestCellLevelsAreLogarithmsOfSums(t *testing.T) {
	const stride, cells, step, tight, loose = 37, 4, 6, 2, 9
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for _, limit := range []int{0, 1, 5, 500, 4000} {
			src, got := randomSamples(rng, 8*stride+41, limit), make([]uint8, cells*step)
			CellLevels(got, step, src, stride, cells, someTaps, tight, loose)
			for cell := range cells {
				var sums [4]float64
				for x := range 8 {
					var column [4]float64
					for y := range 8 {
						size := math.Abs(float64(responseAt(src, y*stride+8*cell+x)))
						column[0], column[2], column[3] = column[0]+size, column[2]+min(size, loose), column[3]+min(size, tight)
						if min(x, y) >= 2 && max(x, y) < 6 {
							column[1] += size
						}
					}
					for k, sum := range column {
						sums[k] += min(sum, math.MaxInt16)
					}
				}
				for k, sum := range sums {
					fraction, octave := math.Frexp(1 + sum/4)
					if want := uint8(16 * (float64(octave-1) + 2*fraction - 1)); got[cell*step+k] != want {
						t.Fatalf("cell %d, sum %d is %g: level %d, want %d", cell, k, sum, got[cell*step+k], want)
					}
				}
			}
		}
	})
}
