package bggmm

import (
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
)

var testMarginals = []Marginal{
	{1, 0.5, 2, Interval{0, 1.4}},
	{0.3, 1, 0.8, Interval{-1, 5}},
	{2, 0.7, 5, Interval{1.5, 9}},
	{0, 1, 1.5, Interval{2.5, 4}},
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func mustMix(t testing.TB, components ...Component) *Mixture {
	t.Helper()
	m, err := New(components)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustFit(t testing.TB, samples Samples, opts Options) (*Mixture, Report) {
	t.Helper()
	m, report, err := Fit(samples, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m, report
}

func randomMixture(t testing.TB, seed uint64, k, dim int) *Mixture {
	random := rand.New(rand.NewPCG(seed, 0))
	components := make([]Component, k)
	for i := range components {
		components[i].Weight = 1 + random.Float64()
		for range dim {
			marginal := Marginal{random.Float64(), 0.1 + 0.2*random.Float64(), 1 + 3*random.Float64(), Interval{0, 1}}
			components[i].Marginals = append(components[i].Marginals, marginal)
		}
	}
	return mustMix(t, components...)
}

// integral returns the integral of f·ψ, taken apart at the cusp.
func integral(m Marginal, f func(float64) float64) float64 {
	weighted := func(x float64) float64 { return f(x) * math.Exp(m.LogDensity(x)) }
	cusp := m.Support.clamp(m.Mean)
	return quad.Fixed(weighted, m.Support.Low, cusp, 300, nil, 0) + quad.Fixed(weighted, cusp, m.Support.High, 300, nil, 0)
}

func TestDensityIntegratesToOneAndSamplesFollowIt(t *testing.T) {
	for _, m := range testMarginals {
		near(t, "mass", integral(m, func(float64) float64 { return 1 }), 1, 1e-7)
		var values []float64
		for _, v := range mustMix(t, Component{1, []Marginal{m}}).Sample(20000, rand.NewPCG(1, 1)).Values {
			values = append(values, float64(v))
		}
		mean := integral(m, func(x float64) float64 { return x })
		variance := integral(m, func(x float64) float64 { return (x - mean) * (x - mean) })
		near(t, "mean", stat.Mean(values, nil), mean, 0.03*math.Sqrt(variance))
		near(t, "variance", stat.Variance(values, nil), variance, 0.06*variance)
	}
	near(t, "Gauss's density", Marginal{1, 2, 2, Unbounded()}.LogDensity(3), -0.5-math.Log(2*math.Sqrt(2*math.Pi)), 1e-12)
}

func TestScoresMatchFiniteDifferences(t *testing.T) {
	for _, m := range append(testMarginals, Marginal{1, 2, 1.3, Unbounded()}) {
		x := m.Support.clamp(m.Mean + 0.3)
		want := fd.Gradient(nil, func(p []float64) float64 { return Marginal{p[0], p[1], p[2], m.Support}.LogDensity(x) },
			[]float64{m.Mean, m.Scale, m.Shape}, &fd.Settings{Formula: fd.Central})
		mean, scale, shape := m.Scores(x)
		for i, got := range []float64{mean, scale, shape} {
			near(t, "score", got, want[i], 1e-7)
		}
		mean, scale, shape = m.Scores(m.Mean)
		if !finite(mean + scale + shape) {
			t.Errorf("%v has no finite scores at its mean", m)
		}
	}
}

// onLevels returns samples of m that its table does not need to round.
func onLevels(m *Mixture, n int) Samples {
	samples := m.Sample(n, rand.NewPCG(2, 2))
	for i, v := range samples.Values {
		a := m.grid[i%samples.Dim]
		samples.Values[i] = float32(a.at(int(math.Round((float64(v) - a.Origin) / a.Step))))
	}
	return samples
}

func TestTableMatchesTheFormulas(t *testing.T) {
	m := randomMixture(t, 1, 11, 9)
	samples, table := onLevels(m, 300), m.Table()
	logs, shares := table.LogDensities(nil, samples), table.Responsibilities(nil, samples)
	for i := range samples.Len() {
		near(t, "log-density", float64(logs[i]), m.LogDensity(samples.At(i)), 1e-4)
		for k, want := range m.Responsibilities(samples.At(i)) {
			near(t, "responsibility", float64(shares[i*m.Len()+k]), want, 1e-4)
		}
	}
}

func TestFisherVectorMatchesTheFormulas(t *testing.T) {
	m := randomMixture(t, 2, 3, 2)
	samples := onLevels(m, 40)
	var want []float64
	for k, component := range m.Components() {
		mean := func(f func(x []float32) float64) (sum float64) {
			for i := range samples.Len() {
				sum += m.Responsibilities(samples.At(i))[k] * f(samples.At(i))
			}
			return sum / float64(samples.Len())
		}
		want = append(want, (mean(func([]float32) float64 { return 1 })-component.Weight)/math.Sqrt(component.Weight))
		for d, marginal := range component.Marginals {
			for j := range 3 {
				score := func(x float64) float64 {
					a, b, c := marginal.Scores(x)
					return []float64{a, b, c}[j]
				}
				information := integral(marginal, func(x float64) float64 { return score(x) * score(x) })
				want = append(want, mean(func(x []float32) float64 { return score(float64(x[d])) })/math.Sqrt(component.Weight*information))
			}
		}
	}
	for i, got := range m.Table().Fisher(nil, samples) {
		near(t, "entry", float64(got), want[i], 0.01)
	}
}

func TestProjectionMatchesFisherVectors(t *testing.T) {
	m := randomMixture(t, 3, 10, 12)
	table, samples := m.Table(), m.Sample(200, rand.NewPCG(3, 3))
	directions := [][]float32{table.Fisher(nil, samples.Slice(0, 50)), table.Fisher(nil, samples.Slice(50, 99))}
	values := table.Projection(directions...).Apply(nil, samples)
	for i := range samples.Len() {
		for j, direction := range directions {
			var want float64
			for e, v := range table.Fisher(nil, samples.Slice(i, i+1)) {
				want += float64(v * direction[e])
			}
			near(t, "projection", float64(values[2*i+j]), want, 0.02)
		}
	}
}

func TestLikelihoodNeverFalls(t *testing.T) {
	for seed := range uint64(9) {
		samples := randomMixture(t, seed, 4, 1+int(seed)).Sample(1500, rand.NewPCG(seed, 1))
		_, report := mustFit(t, samples, Options{Components: 3 + int(seed%4), Family: Family(seed % 3), Tolerance: math.Inf(-1), MaxIterations: 30})
		for i, after := range report.History[1:] {
			if !(after >= report.History[i]-1e-5) {
				t.Fatalf("seed %d: iteration %d lowers %v to %v", seed, i, report.History[i], after)
			}
		}
		if report.LogLikelihood <= report.History[0] {
			t.Errorf("seed %d: nothing was gained", seed)
		}
	}
}

func TestFitRecoversParametersAndBICTheirNumber(t *testing.T) {
	bounds := Interval{0, 4.15}
	truth := []Component{{0.5, []Marginal{{2, 0.5, 1, bounds}}}, {0.5, []Marginal{{4, 0.1, 2, bounds}}}}
	samples := mustMix(t, truth...).Sample(30000, rand.NewPCG(4, 4))
	m, _, err := Select(samples, []int{1, 2, 3}, Options{Bounds: []Interval{bounds}, Tolerance: 1e-6})
	if err != nil || m.Len() != 2 {
		t.Fatalf("got %v, %v", m, err)
	}
	got := m.Components()
	if got[0].Marginals[0].Mean > got[1].Marginals[0].Mean {
		slices.Reverse(got)
	}
	for k, want := range truth {
		near(t, "weight", got[k].Weight, want.Weight, 0.02)
		near(t, "mean", got[k].Marginals[0].Mean, want.Marginals[0].Mean, 0.02)
		near(t, "scale", got[k].Marginals[0].Scale/want.Marginals[0].Scale, 1, 0.05)
		near(t, "shape", got[k].Marginals[0].Shape/want.Marginals[0].Shape, 1, 0.08)
	}
}

func TestNarrowComponentGetsMoreLevels(t *testing.T) {
	truth := mustMix(t, Component{1, []Marginal{{0, 0.05, 2, Unbounded()}}}, Component{1, []Marginal{{50, 5, 2, Unbounded()}}})
	m, _ := mustFit(t, truth.Sample(4000, rand.NewPCG(5, 5)), Options{Components: 2, Family: GMM})
	near(t, "narrow scale", min(m.curves[0][0].Scale, m.curves[1][0].Scale), 0.05, 0.004)
}

func TestComponentsKeepTheirOwnSupportsAndEmptyOnesGo(t *testing.T) {
	left, right := Component{1, []Marginal{{1, 1, 2, Interval{0, 2}}}}, Component{3, []Marginal{{3, 1, 2, Interval{2, 5}}}}
	samples := mustMix(t, left, right).Sample(4000, rand.NewPCG(6, 6))
	right.Weight = 1
	m, _ := mustFit(t, samples, Options{Start: mustMix(t, left, right, Component{1, []Marginal{{90, 1, 2, Unbounded()}}})})
	if m.Len() != 2 || m.curves[0][0].Support != (Interval{0, 2}) {
		t.Fatalf("got %v", m.Components())
	}
	near(t, "weight", m.weights[0], 0.25, 0.03)
}

func TestConstantDimensionAndStrayValues(t *testing.T) {
	samples := randomMixture(t, 7, 2, 3).Sample(500, rand.NewPCG(7, 7))
	for i := range samples.Len() {
		samples.At(i)[0] = 0.25
	}
	m, _ := mustFit(t, samples, Options{Components: 2})
	stray := Samples{[]float32{7, -100, 1e30, float32(math.NaN()), 0.5, 0.5}, 3}
	table := m.Table()
	vector := table.Fisher(nil, stray)
	for _, v := range slices.Concat(vector, table.LogDensities(nil, stray), table.Responsibilities(nil, stray)) {
		if !finite(float64(v)) {
			t.Fatalf("a stray value gives %v", v)
		}
	}
	if !slices.Equal(vector[1:4], []float32{0, 0, 0}) {
		t.Errorf("the constant dimension has scores %v", vector[1:4])
	}
	for i := range stray.Len() {
		shares := m.Responsibilities(stray.At(i))
		near(t, "sum of responsibilities", shares[0]+shares[1], 1, 1e-9)
		if got := m.LogDensity(stray.At(i)); !math.IsInf(got, -1) {
			t.Errorf("the log-density outside the bounds is %v", got)
		}
	}
}

func TestFitNamesWhatIsWrong(t *testing.T) {
	spread := randomMixture(t, 1, 1, 1).Sample(100, rand.NewPCG(1, 1)).Values
	for want, c := range map[string]struct {
		values []float32
		opts   Options
	}{
		"too few":            {[]float32{1, 2, 3}, Options{Components: 2}},
		"distinct":           {[]float32{1, 1, 1, 1}, Options{Components: 2}},
		"NaN":                {[]float32{1, float32(math.NaN()), 3}, Options{Components: 1}},
		"+Inf":               {[]float32{float32(math.Inf(1)), 3}, Options{Components: 1}},
		"outside the bounds": {[]float32{1, 2, 3}, Options{Components: 1, Bounds: []Interval{{0, 2}}}},
		"at least 1":         {[]float32{1, 2}, Options{}},
		"outliers":           {append(spread, 1e9), Options{Components: 1}},
	} {
		if _, _, err := Fit(Samples{c.values, 1}, c.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}

func TestResultIsTheSameOnAnyNumberOfCores(t *testing.T) {
	samples := randomMixture(t, 8, 3, 2).Sample(110000, rand.NewPCG(8, 8))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, _ := mustFit(t, samples, Options{Components: 3, MaxIterations: 4})
	runtime.GOMAXPROCS(3)
	if three, _ := mustFit(t, samples, Options{Components: 3, MaxIterations: 4}); !reflect.DeepEqual(one, three) {
		t.Error("the mixtures differ")
	}
}

func TestAdaptMovesAsFarAsTheSamplesWarrant(t *testing.T) {
	gauss := func(mean float64) *Mixture { return mustMix(t, Component{1, []Marginal{{mean, 1, 2, Unbounded()}}}) }
	samples := gauss(0.5).Sample(4000, rand.NewPCG(9, 9))
	near(t, "mean", gauss(0).Table().Adapt(samples, 16).curves[0][0].Mean, 0.5, 0.05)
	near(t, "mean", gauss(0).Table().Adapt(samples, 4000).curves[0][0].Mean, 0.25, 0.05)
}

func TestStoredMixtures(t *testing.T) {
	m := randomMixture(t, 1, 2, 3)
	data, _ := m.MarshalBinary()
	var back Mixture
	if err := back.UnmarshalBinary(data); err != nil || !reflect.DeepEqual(m, &back) {
		t.Errorf("the mixture changed: %v", err)
	}
	saved, _ := os.ReadFile("testdata/format1.bggmm")
	if err := back.UnmarshalBinary(saved); err != nil {
		t.Fatal(err)
	}
	x := []float32{0.5, 0.5, 0.5}
	near(t, "saved density", back.LogDensity(x), m.LogDensity(x), 1e-9)
	data[4]++
	if err := back.UnmarshalBinary(data); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("a newer format gives %v", err)
	}
}

func FuzzUnmarshal(f *testing.F) {
	data, _ := randomMixture(f, 1, 2, 1).MarshalBinary()
	f.Add(data)
	f.Add(data[:len(data)-1])
	f.Fuzz(func(_ *testing.T, data []byte) {
		var m Mixture
		if m.UnmarshalBinary(data) == nil {
			m.Table().Fisher(nil, Samples{make([]float32, m.Dim()), m.Dim()})
		}
	})
}

func BenchmarkIteration(b *testing.B) {
	m := randomMixture(b, 1, 32, 64)
	samples, table := m.Sample(100000, rand.NewPCG(1, 1)), m.Table()
	var s stepper
	for b.Loop() {
		s.expect(table, samples)
		s.maximise(table, 0, 1).Table()
	}
}

func BenchmarkProjection(b *testing.B) {
	m := randomMixture(b, 1, 16, 24)
	samples, table := m.Sample(200000, rand.NewPCG(1, 1)), m.Table()
	projection := table.Projection(table.Fisher(nil, samples))
	var values []float32
	for b.Loop() {
		values = projection.Apply(values, samples)
	}
}
