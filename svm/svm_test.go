package svm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// recordedSamples reads the generated samples that LIBSVM was run on.
func recordedSamples(t *testing.T) (samples [][]float32, labels []bool) {
	text, err := os.ReadFile("testdata/samples.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		label, x := 0, make([]float32, 4)
		if _, err := fmt.Sscanf(line, "%d 1:%f 2:%f 3:%f 4:%f", &label, &x[0], &x[1], &x[2], &x[3]); err != nil {
			t.Fatal(err)
		}
		samples, labels = append(samples, x), append(labels, label > 0)
	}
	return samples, labels
}

func gram(samples [][]float32, kernel Kernel) [][]float32 {
	norms, _ := squaredNorms(samples)
	set, matrix := newVectorSet(kernel, samples, norms), make([][]float32, len(samples))
	for i, x := range samples {
		matrix[i] = make([]float32, len(samples))
		set.evaluate(matrix[i], x)
	}
	return matrix
}

// The values are from LIBSVM 3.24: svm-train -e 1e-6 FLAGS testdata/samples.txt.
func TestMatchesLIBSVM(t *testing.T) {
	samples, labels := recordedSamples(t)
	for flags, c := range map[string]struct {
		kernel         Kernel
		opts           Options
		objective, rho float64
		vectors        int
	}{
		"-t 0 -c 1":                         {Dot(), Options{}, -122.543081, 0.464125, 126},
		"-t 2 -g 0.5 -c 10":                 {RBF(0.5), Options{C: 10, CacheBytes: 1}, -539.557059, -0.119886, 154},
		"-t 1 -g 0.25 -r 1 -d 3 -c 2":       {Polynomial(0.25, 1, 3), Options{C: 2}, -172.731671, 1.237278, 108},
		"-t 2 -g 0.1 -c 100 -w1 3 -w-1 0.5": {RBF(0.1), Options{C: 100, PositiveWeight: 3, NegativeWeight: 0.5}, -9288.330793, 0.301425, 151},
	} {
		c.opts.Tolerance = 1e-5
		machine, err := Fit(samples, labels, c.kernel, c.opts)
		if err != nil {
			t.Fatal(err)
		}
		got := machine.Solution
		if !got.Converged || math.Abs(got.Objective/c.objective-1) > 1e-5 || math.Abs(got.Bias+c.rho) > 2e-3 || len(machine.Vectors) != c.vectors {
			t.Errorf("%s: objective %v, bias %v, %d vectors", flags, got.Objective, got.Bias, len(machine.Vectors))
		}
		matrix := gram(samples, c.kernel)
		solution, _ := Solve(matrix, labels, c.opts)
		if a, b := solution.Decision(matrix[7]), machine.Decision(samples[7]); math.Abs(a-b) > 2e-3 {
			t.Errorf("%s: Solve decides %v and Fit %v", flags, a, b)
		}
	}
}

func TestSolutionIsOptimalOnIndefiniteMatrices(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 2 + random.IntN(400)
		matrix, labels := make([][]float32, n), make([]bool, n)
		for i := range matrix {
			matrix[i], labels[i] = make([]float32, n), i%3 == 0
			for j := range i + 1 {
				matrix[i][j] = float32(random.NormFloat64()) * float32(seed%5)
				matrix[j][i] = matrix[i][j]
			}
		}
		s, err := Solve(matrix, labels, Options{C: 3})
		if err != nil || !s.Converged {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for i, c := range s.Coefficients {
			alpha, margin := c*sign(labels[i]), s.Decision(matrix[i])*sign(labels[i])
			if alpha < 0 || alpha > 3 || alpha < 3 && margin < 0.998 || alpha > 0 && margin > 1.002 {
				t.Fatalf("seed %d: α = %v at margin %v", seed, alpha, margin)
			}
		}
	}
}

func TestLinearSolverAgreesWithSMO(t *testing.T) {
	samples, labels := recordedSamples(t)
	opts := Options{C: 0.5, Balanced: true, Tolerance: 1e-3, MaxIterations: 100000}
	plane, err := FitLinear(samples, labels, opts)
	if err != nil || !plane.Converged {
		t.Fatal(plane, err)
	}
	machine, _ := Fit(samples, labels, Dot(), opts)
	for _, x := range samples {
		if a, b := plane.Decision(x), machine.Decision(x); math.Abs(a-b) > 0.1 {
			t.Fatalf("the linear solver decides %v and SMO %v", a, b)
		}
	}
}

func TestCalibrateRecoversTheSigmoid(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 1)), Sigmoid{2, -1}
	decisions, labels := make([]float64, 20000), make([]bool, 20000)
	for i := range decisions {
		decisions[i] = random.NormFloat64()
		labels[i] = random.Float64() < want.Probability(decisions[i])
	}
	if got, _ := Calibrate(decisions, labels); math.Abs(got.Slope-2) > 0.1 || math.Abs(got.Offset+1) > 0.1 {
		t.Errorf("got %v, want %v", got, want)
	}
	if got, _ := Calibrate([]float64{3, 3, 3, 3}, []bool{true, false, true, false}); math.Abs(got.Probability(3)-0.5) > 1e-6 {
		t.Errorf("equal decisions give %v", got)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	both, good := []bool{true, false}, [][]float32{{1, 0}, {0, 1}}
	for name, c := range map[string]struct {
		samples [][]float32
		labels  []bool
		opts    Options
	}{
		"nothing":    {},
		"one class":  {good, []bool{true, true}, Options{}},
		"few labels": {good, both[:1], Options{}},
		"ragged":     {[][]float32{{1, 0}, {1}}, both, Options{}},
		"NaN":        {[][]float32{{1, 0}, {1, float32(math.NaN())}}, both, Options{}},
		"negative C": {good, both, Options{C: -1}},
	} {
		_, linear := FitLinear(c.samples, c.labels, c.opts)
		_, computed := Fit(c.samples, c.labels, RBF(1), c.opts)
		_, precomputed := Solve(c.samples, c.labels, c.opts)
		if slices.Contains([]error{linear, computed, precomputed}, nil) {
			t.Errorf("%s: %v, %v, %v", name, linear, computed, precomputed)
		}
	}
}

func TestAVectorOfAnotherLengthGetsNoDecision(t *testing.T) {
	samples, labels := [][]float32{{0, 1}, {1, 0}}, []bool{true, false}
	machine, _ := Fit(samples, labels, Dot(), Options{})
	plane, _ := FitLinear(samples, labels, Options{})
	for _, decide := range []func([]float32) float64{machine.Decision, plane.Decision} {
		for _, x := range [][]float32{{1}, {1, 2, 3}} {
			func() {
				defer func() { _ = recover() }()
				t.Errorf("%v gets %v", x, decide(x))
			}()
		}
	}
}
