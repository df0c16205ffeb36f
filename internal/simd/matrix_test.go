package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// wholeMatrix holds small whole numbers, whose products are exact on every path,
// inside a margin that shows stray writes.
func wholeMatrix(rng *rand.Rand, rows, cols int, transposed bool) (view, all Matrix) {
	if transposed {
		view, all = wholeMatrix(rng, cols, rows, false)
		return view.T(), all
	}
	all = NewMatrix(rows+2, cols+2)
	for i := range all.Data {
		all.Data[i] = float32(rng.IntN(9) - 4)
	}
	return all.Slice(1, rows+1, 1, cols+1), all
}

func TestMulAgreesWithTheDefinition(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		shapes := [][3]int{{200, 270, 20}, {50, 9, 260}}
		for range 600 {
			shapes = append(shapes, [3]int{rng.IntN(20), rng.IntN(20), rng.IntN(42)})
		}
		for _, shape := range shapes {
			rows, depth, cols := shape[0], shape[1], shape[2]
			a, _ := wholeMatrix(rng, rows, depth, rng.IntN(2) == 0)
			b, _ := wholeMatrix(rng, depth, cols, rng.IntN(2) == 0)
			c, all := wholeMatrix(rng, rows, cols, false)
			add, want := rng.IntN(2) == 0, slices.Clone(all.Data)
			for i := range rows {
				for j := range cols {
					entry := &want[(i+1)*all.Cols+j+1]
					if !add {
						*entry = 0
					}
					for k := range depth {
						*entry += a.At(i, k) * b.At(k, j)
					}
				}
			}
			if add {
				MulAdd(c, a, b)
			} else {
				Mul(c, a, b)
			}
			if !slices.Equal(all.Data, want) {
				t.Fatalf("wrong product of shape %v (add: %v)", shape, add)
			}
		}
	})
}

func TestDotSumAndAxpyAgreeWithTheirDefinitions(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for n := range 80 {
			x, y, want, dot := make([]float32, n), make([]float32, n), make([]float32, n), float32(0)
			for i := range n {
				x[i], y[i] = float32(i%7-3), float32(math.Round(9*math.Sin(float64(i))))
				want[i], dot = y[i]+3*x[i], dot+x[i]*y[i]
			}
			if got := Dot(x, y); got != dot {
				t.Fatalf("Dot of %d = %v, want %v", n, got, dot)
			}
			if got, want := Sum(y), Dot(y, slices.Repeat([]float32{1}, n)); got != want {
				t.Fatalf("Sum of %d = %v, want %v", n, got, want)
			}
			if Axpy(y, 3, x); !slices.Equal(y, want) {
				t.Fatalf("Axpy of %d = %v, want %v", n, y, want)
			}
		}
	})
}

func TestMultiplyRowsScalesEachColumn(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		a, b := randomLevels(rng, 24), randomLevels(rng, 8)
		for _, cols := range []int{7, 8} {
			scaled := NewMatrix(3, 9).Slice(0, 3, 0, cols)
			MultiplyRows(scaled, a, b)
			for i := range 3 * cols {
				if got := scaled.At(i/cols, i%cols); got != a[i]*b[i%cols] {
					t.Errorf("MultiplyRows[%d] of %d columns = %v", i, cols, got)
				}
			}
		}
	})
}

func BenchmarkMul(b *testing.B) {
	for _, s := range [][3]int{{14, 14, 14}, {64, 64, 14}, {64, 14, 64}, {512, 512, 512}} {
		b.Run(fmt.Sprint(s), func(b *testing.B) {
			c, left, right := NewMatrix(s[0], s[2]), NewMatrix(s[0], s[1]), NewMatrix(s[1], s[2])
			for b.Loop() {
				Mul(c, left, right)
			}
			b.ReportMetric(2*float64(b.N*s[0]*s[1]*s[2])/float64(b.Elapsed()), "GFLOPS")
		})
	}
}
