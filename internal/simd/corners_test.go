package simd

import (
	"math"
	"testing"
)

func TestSumCornersIsExactAcrossOverflow(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		src := make([]int32, 120)
		for i := range src {
			src[i] = math.MaxInt32 - 900 + int32(i*i)
		}
		for _, n := range []int{0, 5, 32, 33, 64, 113} {
			dst := make([]float32, n)
			SumCorners(dst, src, []Corner{{7, 3}, {0, -1}, {2, -2}})
			for i, got := range dst {
				if want := float32(3*(i+7)*(i+7) - i*i - 2*(i+2)*(i+2)); got != want {
					t.Fatalf("value %d of %d is %v, want %v", i, n, got, want)
				}
			}
		}
	})
}
