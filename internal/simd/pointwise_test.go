package simd

import (
	"math"
	"slices"
	"testing"
)

func TestPointwiseKernelsAgreeWithTheirDefinitions(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		const n = 29
		a, b := make([]float32, n), make([]float32, n)
		for i := range n {
			a[i], b[i] = float32((i%5+1)*(i%5+1)), float32(i*7%23)
		}
		check := func(name string, run func(dst []float32), want func(a, b float32) float32) {
			dst := slices.Clone(b)
			run(dst)
			for i, got := range dst {
				if got != want(a[i], b[i]) {
					t.Errorf("%s[%d] = %v, want %v", name, i, got, want(a[i], b[i]))
				}
			}
		}
		root := func(v float32) float32 { return float32(math.Sqrt(float64(v))) }
		check("Subtract", func(d []float32) { Subtract(d, a, b) }, func(a, b float32) float32 { return a - b })
		check("Multiply", func(d []float32) { Multiply(d, a, b) }, func(a, b float32) float32 { return a * b })
		check("Clamp", func(d []float32) { Clamp(d, b, 3, 17) }, func(_, b float32) float32 { return min(max(b, 3), 17) })
		check("Gate", func(d []float32) { Affine(d, d, 1, -9); Gate(d, d) }, func(_, b float32) float32 { return max(b-9, 0) })
		check("AddProducts", func(d []float32) { AddProducts(d, a, b) }, func(a, b float32) float32 { return b + a*b })
		check("Affine", func(d []float32) { Affine(d, a, 2, 3) }, func(a, _ float32) float32 { return 2*a + 3 })
		check("Roots", func(d []float32) { Roots(d, a, 2) }, func(a, _ float32) float32 { return root(a + 2) })
		check("InverseRoots", func(d []float32) { InverseRoots(d, a) }, func(a, _ float32) float32 { return 1 / root(a) })
		check("KeepLeast", func(d []float32) { KeepLeast(d, a) }, func(a, b float32) float32 { return min(a, b) })
		check("above", func(d []float32) { AddRectified(d, make([]float32, n), a, b, 2) },
			func(a, b float32) float32 { return b + 2*max(a-b, 0) })
		check("below", func(d []float32) { AddRectified(make([]float32, n), d, a, b, 2) },
			func(a, b float32) float32 { return b + 2*max(b-a, 0) })
	})
}
