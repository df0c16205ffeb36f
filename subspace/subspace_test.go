package subspace

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/pentimento/pentimento/internal/simd"
)

// planted returns samples of rank 3 × 2 about a level of 128, with and without noise.
func planted(seed uint64, count, rows, cols int) (noisy, clean []Matrix) {
	rng := rand.New(rand.NewPCG(seed, 1))
	random := func(r, c int, scale float64) simd.Matrix {
		m := simd.NewMatrix(r, c)
		for i := range m.Data {
			m.Data[i] = float32(scale * rng.NormFloat64())
		}
		return m
	}
	left, right := random(rows, 3, 3), random(2, cols, 3)
	for range count {
		x := product(left, product(random(3, 2, 1), right))
		simd.Affine(x.Data, x.Data, 1, 128)
		y := random(rows, cols, 1)
		simd.Axpy(y.Data, 1, x.Data)
		noisy, clean = append(noisy, Matrix{y.Data, rows, cols}), append(clean, Matrix{x.Data, rows, cols})
	}
	return noisy, clean
}

func distance(a, b []float32) float64 {
	difference := make([]float32, len(a))
	simd.Subtract(difference, a, b)
	return math.Sqrt(float64(simd.Dot(difference, difference)))
}

func rmse(a, b Matrix) float64 { return distance(a.Data, b.Data) / math.Sqrt(float64(len(a.Data))) }

// spoil overwrites a fifth of the entries of x.
func spoil(x Matrix, seed int, value func(i int) float32) {
	for _, i := range rand.New(rand.NewPCG(uint64(seed), 3)).Perm(len(x.Data))[:len(x.Data)/5] {
		x.Data[i] = value(i)
	}
}

func saltAndPepper(i int) float32 { return float32(i % 2 * 255) }

func TestEveryMethodRecoversAPlantedSubspace(t *testing.T) {
	noisy, clean := planted(1, 80, 20, 17)
	for _, method := range Methods() {
		opts := Options{Rows: 3, Cols: 2, RefitMean: true}
		if method == PCA || method == L1PPCA {
			opts.Cols = 6
		}
		model, err := Fit(t.Context(), method, noisy[2:], opts)
		if err != nil {
			t.Fatal(err)
		}
		a, b := model.Reconstruct(noisy[0]), model.Reconstruct(noisy[1])
		if got := rmse(a, clean[0]); !(got < 0.7) {
			t.Errorf("%s: error %.2f under noise of 1", method, got)
		}
		apart := distance(model.Features(noisy[0]), model.Features(noisy[1]))
		if want := distance(a.Data, b.Data); !(math.Abs(apart/want-1) < 1e-3) {
			t.Errorf("%s: features lie %.2f apart, reconstructions %.2f", method, apart, want)
		}
	}
}

func TestOutliersGetSmallBetaAndNoSay(t *testing.T) {
	noisy, clean := planted(2, 60, 24, 24)
	for k := range 15 {
		spoil(noisy[k], k, saltAndPepper)
	}
	opts := Options{Rows: 3, Cols: 2, RefitMean: true}
	model, _ := FitLaplace(t.Context(), noisy, opts)
	glram, _ := Fit(t.Context(), GLRAM, noisy, opts)
	got := model.Infer(noisy[0])
	if ours, theirs := rmse(got.Reconstruction, clean[0]), rmse(glram.Reconstruct(noisy[0]), clean[0]); !(ours < theirs/3) {
		t.Errorf("error %.2f against GLRAM's %.2f", ours, theirs)
	}
	for i, v := range noisy[0].Data {
		if off := math.Abs(float64(v - clean[0].Data[i])); off > 80 && got.Beta.Data[i] > 0.2 {
			t.Fatalf("β = %.2f at an entry that is %.0f off", got.Beta.Data[i], off)
		}
	}
	if good := model.Infer(noisy[30]).MeanBeta(); !(got.MeanBeta() < good) {
		t.Errorf("mean β is %.2f for an outlier and %.2f for a good sample", got.MeanBeta(), good)
	}
}

func TestMissingEntriesAreFilled(t *testing.T) {
	noisy, clean := planted(3, 60, 16, 20)
	for k, x := range noisy {
		spoil(x, k, func(int) float32 { return float32(math.NaN()) })
	}
	model, err := FitLaplace(t.Context(), noisy, Options{Rows: 3, Cols: 2, RefitMean: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := rmse(model.Reconstruct(noisy[0]), clean[0]); !(got < 0.7) {
		t.Errorf("error %.2f under noise of 1", got)
	}
}

func TestBoundNeverFalls(t *testing.T) {
	const rounding = 2e-6
	for seed := range uint64(12) {
		noisy, _ := planted(seed, 10+3*int(seed), 9+int(seed), 21-int(seed))
		spoil(noisy[0], 0, saltAndPepper)
		if seed%3 == 0 {
			spoil(noisy[1], 1, func(int) float32 { return float32(math.NaN()) })
		}
		opts := Options{Rows: 1 + int(seed)%9, Cols: 9 - int(seed)%7, MaxIterations: 40, Tolerance: -1, RefitMean: seed%2 == 0}
		model, _ := fitLaplace(t.Context(), noisy, opts, seed == 5)
		for i := 1; i < len(model.Bounds); i++ {
			if !(model.Bounds[i] > model.Bounds[i-1]-rounding) {
				t.Fatalf("seed %d: the bound fell from %v to %v in iteration %d", seed, model.Bounds[i-1], model.Bounds[i], i)
			}
		}
	}
}

func toGonum(m simd.Matrix) *mat.Dense {
	out := mat.NewDense(m.Rows, m.Cols, nil)
	out.Apply(func(i, j int, _ float64) float64 { return float64(m.At(i, j)) }, out)
	return out
}

// kronecker returns the matrix that takes the entries of B to those of L B Rᵀ.
func (f *fitter) kronecker() *mat.Dense {
	var k mat.Dense
	k.Kronecker(toGonum(f.sides[0].tall), toGonum(f.sides[1].tall))
	return &k
}

// The bound is computed here from the definition of ψ, so that leaving the
// posterior variance out of β, which lets the bound rise all the same, is caught.
func TestBetaIsStationary(t *testing.T) {
	noisy, _ := planted(4, 12, 8, 7)
	f := newFitter(noisy, 8, Options{Rows: 5, Cols: 5})
	f.iterate(false)
	roots := f.sum(func(s *share, q *posterior) float64 {
		s.residual(q)
		return s.updateWeights(q)
	})
	f.updateSigma(roots)
	design := f.kronecker()
	boundWith := func(factor float64) float64 {
		misfit := 0.0
		for _, q := range f.posteriors {
			var covariance mat.Dense
			covariance.Kronecker(toGonum(q.covariances[0]), toGonum(q.covariances[1]))
			core := toGonum(simd.AsMatrix(q.core.Data, 1, 25)).RowView(0)
			for i, y := range q.centred.Data {
				row := design.RowView(i)
				psi := math.Pow(float64(y)-mat.Dot(row, core), 2) + mat.Inner(row, &covariance, row) + roundingVariance
				beta := factor * f.sigma * float64(q.weight.Data[i])
				misfit += beta*psi/(f.sigma*f.sigma) + 1/beta
			}
		}
		return f.bound(misfit)
	}
	best := boundWith(1)
	if short := f.bound(2 * roots / f.sigma); math.Abs(short-best) > 1e-2 {
		t.Errorf("the bound is %v by its short form and %v by definition", short, best)
	}
	if less, more := boundWith(0.99), boundWith(1.01); less >= best || more >= best {
		t.Errorf("the bound is %v at β, but %v and %v beside it", best, less, more)
	}
}

func TestConjugateGradientsAgreeWithTheExactSolve(t *testing.T) {
	noisy, _ := planted(5, 20, 14, 11)
	spoil(noisy[0], 0, saltAndPepper)
	f := newFitter(noisy, 14, Options{Rows: 4, Cols: 3})
	f.iterate(false)
	q, design := f.posteriors[0], f.kronecker()
	var weighted, system, target, exact mat.Dense
	weighted.Apply(func(i, _ int, v float64) float64 { return v * float64(q.weight.Data[i]) }, design)
	system.Mul(weighted.T(), design)
	for i := range 12 {
		system.Set(i, i, system.At(i, i)+f.sigma)
	}
	target.Mul(weighted.T(), toGonum(simd.AsMatrix(q.centred.Data, 14*11, 1)))
	if err := exact.Solve(&system, &target); err != nil {
		t.Fatal(err)
	}
	clear(q.core.Data)
	f.shares[0].residual(q)
	f.shares[0].updateCore(q, float32(f.sigma), 12)
	if got := toGonum(simd.AsMatrix(q.core.Data, 12, 1)); !mat.EqualApprox(got, &exact, 1e-4) {
		t.Errorf("B = %v, want %v", got.RawMatrix().Data, exact.RawMatrix().Data)
	}
}

func TestDegenerateSamplesAreReproduced(t *testing.T) {
	noisy, _ := planted(6, 3, 6, 5)
	for name, samples := range map[string][]Matrix{
		"identical":       {noisy[0], noisy[0], noisy[0]},
		"rank above data": noisy,
	} {
		for _, method := range Methods() {
			model, err := Fit(t.Context(), method, samples, Options{Rows: 50, Cols: 50})
			if err != nil {
				t.Fatal(err)
			}
			if got := rmse(model.Reconstruct(samples[0]), samples[0]); !(got < 2) {
				t.Errorf("%s, %s: error %v", name, method, got)
			}
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	good, _ := planted(7, 2, 4, 4)
	odd := func(v float32) []Matrix { return []Matrix{good[0], {slices.Repeat([]float32{v}, 16), 4, 4}} }
	for want, samples := range map[string][]Matrix{
		"at least 2": good[:1],
		"resize":     {good[0], {make([]float32, 6), 2, 3}},
		"5 values":   {good[0], {make([]float32, 5), 4, 4}},
		"infinite":   odd(float32(math.Inf(1))),
		"missing":    odd(float32(math.NaN())),
	} {
		if _, err := Fit(t.Context(), GLRAM, samples, Options{Rows: 1, Cols: 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v does not mention %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, L12DPPCA, good, Options{Rows: 1, Cols: 1}); err == nil {
		t.Error("a cancelled fit went on")
	}
}

func TestThreadsDoNotChangeTheModel(t *testing.T) {
	noisy, _ := planted(8, 70, 12, 12)
	fit := func(threads int) []float32 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		model, _ := FitLaplace(t.Context(), noisy, Options{Rows: 4, Cols: 4})
		return model.Features(noisy[0])
	}
	if !slices.Equal(fit(1), fit(4)) {
		t.Error("one thread and four give different features")
	}
}

func BenchmarkFit(b *testing.B) {
	noisy, _ := planted(9, 320, 64, 64)
	for b.Loop() {
		_, _ = FitLaplace(b.Context(), noisy, Options{Rows: 14, Cols: 14, MaxIterations: 21, Tolerance: -1})
	}
}

func TestAMissingEntryDoesNotHideAnInfiniteOne(t *testing.T) {
	samples, _ := planted(1, 4, 6, 5)
	samples[1].Data[0], samples[1].Data[1] = float32(math.NaN()), float32(math.Inf(1))
	if _, err := FitLaplace(t.Context(), samples, Options{Rows: 2, Cols: 2}); err == nil || !strings.Contains(err.Error(), "infinite") {
		t.Errorf("got %v", err)
	}
}

// FuzzValidate restores fields of any size, as a caller's own storage might.
func FuzzValidate(f *testing.F) {
	f.Add(4, 3, 2, 4, 2, 3, 1.5, []byte("any values for the three matrices"))
	f.Add(4, 3, 1, 1, 2, 12, 1.5, []byte("a model of flattened samples"))
	f.Fuzz(func(t *testing.T, m, n, r, leftCols, c, rightCols int, sigma float64, values []byte) {
		matrix := func(rows, cols int) Matrix {
			data := make([]float32, uint(rows*cols)%256)
			for i := range min(len(data), len(values)) {
				data[i] = math.Float32frombits(uint32(values[i]) << 24)
			}
			return Matrix{data, rows, cols}
		}
		model := &Laplace{Mean: matrix(m, n), Left: matrix(r, leftCols), Right: matrix(c, rightCols), Sigma: sigma}
		if model.Validate() == nil && len(model.Features(matrix(m, n))) != r*c {
			t.Error("the features have the wrong length")
		}
	})
}
