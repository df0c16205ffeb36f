package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func randomLevels(rng *rand.Rand, n int) []float32 {
	levels := make([]float32, n)
	for i := range levels {
		levels[i] = 255 * rng.Float32()
	}
	return levels
}

// wantEach fails unless each got[i] is within tolerance of want(i).
func wantEach[T uint8 | int32 | float32](t *testing.T, name string, got []T, tolerance float64, want func(i int) float64) {
	t.Helper()
	for i, v := range got {
		if !(math.Abs(float64(v)-want(i)) <= tolerance) {
			t.Fatalf("%s of %d: [%d] = %v, want %v", name, len(got), i, v, want(i))
		}
	}
}

func TestFilterKernelsFollowTheirFormulas(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for n := range 150 {
			stride, weights := 1+rng.IntN(9), randomLevels(rng, 1+rng.IntN(9))
			a := randomLevels(rng, 2*n+81)
			dst, bytes := make([]float32, n), make([]uint8, n)
			Convolve(dst, a, stride, weights)
			wantEach(t, "Convolve", dst, 0.2, func(i int) (sum float64) {
				for k, w := range weights {
					sum += float64(w) * float64(a[i+k*stride])
				}
				return sum
			})
			Evens(dst, a[:max(2*n-1, 0)])
			wantEach(t, "Evens", dst, 0, func(i int) float64 { return float64(a[2*i]) })
			Narrow(bytes, a, 2, -100)
			wantEach(t, "Narrow", bytes, 0.501, func(i int) float64 { return min(max(2*float64(a[i])-100, 0), 255) })
			Widen(dst, bytes)
			wantEach(t, "Widen", dst, 0, func(i int) float64 { return float64(bytes[i]) })
		}
	})
}

func TestSampleIsASumOfTents(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		for n := 0; n < 1000; n += 1 + n/8 {
			w, h := 1+rng.IntN(9), 1+rng.IntN(9)
			src, us, vs, dst := randomLevels(rng, w*h), randomLevels(rng, n), randomLevels(rng, n), make([]float32, n)
			m := [6]float32{0.03, 0.02, -2, -0.02, 0.04, 3}
			Sample(dst, src, w, h, us, vs, &m)
			wantEach(t, "Sample", dst, 0.01, func(i int) (sum float64) {
				x := min(max(float64(m[0]*us[i]+m[1]*vs[i]+m[2]), 0), float64(w-1))
				y := min(max(float64(m[3]*us[i]+m[4]*vs[i]+m[5]), 0), float64(h-1))
				for p, v := range src {
					sum += float64(v) * max(1-math.Abs(x-float64(p%w)), 0) * max(1-math.Abs(y-float64(p/w)), 0)
				}
				return sum
			})
			nan := float32(math.NaN())
			Sample(dst, src, w, h, us, vs, &[6]float32{nan, 0, 0, 0, nan, 0})
			wantEach(t, "Sample at NaN", dst, 0, func(int) float64 { return float64(src[0]) })
		}
	})
}

func BenchmarkSample(b *testing.B) {
	rng := rand.New(rand.NewPCG(2, 2))
	src, us, vs, dst := randomLevels(rng, 400*400), randomLevels(rng, 320), randomLevels(rng, 320), make([]float32, 320)
	for b.Loop() {
		Sample(dst, src, 400, 400, us, vs, &[6]float32{0.1, 0, 50, 0, 0.1, 50})
	}
}
