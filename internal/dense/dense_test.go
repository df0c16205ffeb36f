package dense

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/simd"
)

const tolerance = 2e-3

func near(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%s: entry %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}

func TestFactorsAndInversesUndoTheMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 7, 8, 14, 17, 40} {
		root := simd.NewMatrix(n, n)
		for i := range root.Data {
			root.Data[i] = float32(rng.NormFloat64())
		}
		inverse := Product(root, root.T())
		m := Identity(n)
		simd.Axpy(m.Data, 1, inverse.Data)

		logDet, c := InvertRidged(inverse, 1), Cholesky(m)
		near(t, "m·m⁻¹", Product(m, inverse).Data, Identity(n).Data)
		near(t, "C·Cᵀ", Product(c, c.T()).Data, m.Data)
		near(t, "C·C⁻¹", Product(c, InvertLower(c)).Data, Identity(n).Data)
		for i := range n {
			logDet -= 2 * math.Log(float64(c.At(i, i)))
		}
		near(t, "log determinant", []float32{float32(logDet)}, []float32{0})

		leading := Eigenvectors(m, 1)
		image := Product(leading, m)
		Normalise(image.Data)
		near(t, "eigenvector", image.Data, leading.Data)

		x := Product(root.Slice(0, 1, 0, n), m).Data
		Solve(m, x)
		near(t, "solution", x, root.Row(0))
	}
}

func TestQuantileAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		values := make([]float32, 1+rng.IntN(60))
		levels := 1 + rng.IntN(30)
		for i := range values {
			values[i] = float32(rng.IntN(levels))
		}
		share, sorted := rng.Float64(), slices.Sorted(slices.Values(values))
		if got, want := Quantile(values, share), sorted[int(share*float64(len(values)))]; got != want {
			t.Fatalf("quantile %.2f of %v = %v, want %v", share, sorted, got, want)
		}
	}
}
