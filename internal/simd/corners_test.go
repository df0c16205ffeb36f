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

func TestWaveletsMatchSumsOfPixels(t *testing.T) {
	const w, h = 23, 17
	pixel := func(x, y int) int { return (x*x*7 + y*13 + x*y) % 256 }
	sums := make([]int32, (w+1)*(h+1))
	for y := range h {
		for x := range w {
			at := (y+1)*(w+1) + x + 1
			sums[at] = int32(pixel(x, y)) + sums[at-1] + sums[at-w-1] - sums[at-w-2]
		}
	}
	var us, vs, weights []float32
	for i := range 15 * 15 {
		us, vs, weights = append(us, float32(i%15-7)), append(vs, float32(i/15-7)), append(weights, float32(1+i%3))
	}
	onEachPath(t, func(t *testing.T) {
		for _, half := range []int{1, 3, 8, 9} {
			along, across := make([]float32, len(us)), make([]float32, len(us))
			(&Wavelets{sums, w + 1, h + 1, half, 10.25, 8.25, 2, 0, 1}).Respond(along, across, us, vs, weights)
			for i := range us {
				var dx, dy float32
				x, y := 11-2*int(vs[i]), 9+2*int(us[i])
				for j := 0; j < 4*half*half && min(x, y, w-x, h-y) >= half; j++ {
					u, v := j%(2*half), j/(2*half)
					level := weights[i] * float32(pixel(x-half+u, y-half+v))
					dx, dy = dx+level*float32(u/half*2-1), dy+level*float32(v/half*2-1)
				}
				if along[i] != dy || across[i] != -dx {
					t.Fatalf("half %d at (%d, %d): %v, %v, want %v, %v", half, x, y, along[i], across[i], dy, -dx)
				}
			}
		}
	})
}
