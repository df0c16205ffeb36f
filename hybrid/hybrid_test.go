package hybrid

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/bggmm"
)

// scenes returns examples in groups of the given size. Each group has its own offset,
// and positive examples are shifted by signal as well.
func scenes(groups, size int, offset, signal float64) (examples []Example) {
	const dim = 8
	random := rand.New(rand.NewPCG(1, 2))
	for g := range groups {
		var centre [dim]float64
		for d := range centre {
			centre[d] = offset*random.NormFloat64() + signal*float64(g%2)
		}
		for range size {
			values := make([]float32, 60*dim)
			for i := range values {
				values[i] = float32(centre[i%dim] + random.NormFloat64())
			}
			examples = append(examples, Example{bggmm.Samples{Values: values, Dim: dim}, g%2 == 1, fmt.Sprint(g)})
		}
	}
	return examples
}

func accuracy(examples []Example, decisions []float64) (right float64) {
	for i, example := range examples {
		if decisions[i] > 0 == example.Positive {
			right++
		}
	}
	return right / float64(len(examples))
}

func TestEveryMethodLearnsAndSurvivesStorage(t *testing.T) {
	all := scenes(50, 1, 0.05, 0.4)
	for _, method := range Methods() {
		c, heldOut, err := Train(t.Context(), all[:40], Options{Method: method, Components: 2, Folds: 3})
		if err != nil || accuracy(all[:40], heldOut) < 0.9 {
			t.Fatalf("%s: %v, %v", method, heldOut, err)
		}
		data, _ := c.MarshalBinary()
		var stored Classifier
		if err := stored.UnmarshalBinary(data); err != nil || new(Classifier).UnmarshalBinary(data[:len(data)/2]) == nil {
			t.Fatalf("%s: %v, or half the data was accepted", method, err)
		}
		together, _ := c.Predict(setsOf(all[40:])...)
		for i, example := range all[40:] {
			alone, _ := stored.Predict(example.Descriptors)
			if alone[0] != together[i] || alone[0].Probability > 0.5 != example.Positive {
				t.Errorf("%s: example %d gives %v alone and %v with others", method, i, alone[0], together[i])
			}
		}
	}
}

func TestManyExamplesUseTheLinearSolver(t *testing.T) {
	examples := scenes(2*maxExactExamples+100, 1, 0.05, 0.3)
	decisions, err := CrossValidate(t.Context(), examples, Options{Components: 2, Folds: 2})
	if err != nil || accuracy(examples, decisions) < 0.95 {
		t.Errorf("accuracy %v, %v", accuracy(examples, decisions), err)
	}
}

func TestGroupsKeepAClassifierFromMemorisingScenes(t *testing.T) {
	examples := scenes(24, 6, 1, 0)
	grouped, _ := CrossValidate(t.Context(), examples, Options{})
	for i := range examples {
		examples[i].Group = ""
	}
	random, _ := CrossValidate(t.Context(), examples, Options{})
	if a, b := accuracy(examples, grouped), accuracy(examples, random); a > 0.75 || b < 0.95 {
		t.Errorf("accuracy is %v by groups and %v at random", a, b)
	}
}

func TestFoldsKeepGroupsWholeAndBothClassesInTraining(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		examples := make([]Example, 1+random.IntN(30))
		for i := range examples {
			examples[i] = Example{Positive: random.IntN(4) == 0, Group: fmt.Sprint(random.IntN(2 + int(seed%9)))}
		}
		folds, tested := split(examples, 2+int(seed%4), seed), 0
		for _, f := range folds {
			tested += len(f.test)
			if labels := labelsOf(pick(examples, f.train)); !slices.Contains(labels, true) || !slices.Contains(labels, false) {
				t.Fatalf("seed %d: a fold trains on one class", seed)
			}
			for _, i := range f.test {
				if slices.ContainsFunc(f.train, func(j int) bool { return examples[i].Group == examples[j].Group }) {
					t.Fatalf("seed %d: a group is split", seed)
				}
			}
		}
		if folds != nil && tested != len(examples) {
			t.Fatalf("seed %d: %d of %d are tested", seed, tested, len(examples))
		}
	}
}

// Between unit Gaussians a distance δ apart, the divergences are δ² and δ²/8.
func TestDivergencesMatchClosedForms(t *testing.T) {
	var mixtures []*bggmm.Mixture
	for _, mean := range []float64{0, 1.5} {
		m, _ := bggmm.New([]bggmm.Component{{Weight: 1, Marginals: []bggmm.Marginal{{Mean: mean, Scale: 1, Shape: 2, Support: bggmm.Unbounded()}}}})
		mixtures = append(mixtures, m)
	}
	for method, want := range map[Method]float64{KL: 2.25, Bhattacharyya: 2.25 / 8} {
		if got := Divergences(t.Context(), method, mixtures, 20000); math.Abs(float64(got[0][1])/want-1) > 0.04 || got[1][1] > 1e-6 {
			t.Errorf("%s: %v, want %v", method, got, want)
		}
	}
}

func TestWhatCannotBeTrainedIsRefused(t *testing.T) {
	if _, err := CrossValidate(t.Context(), scenes(3, 5, 0, 1), Options{}); !errors.Is(err, ErrTooFewGroups) {
		t.Errorf("one positive group gives %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	examples := scenes(8, 1, 0, 1)
	if _, err := CrossValidate(ended, examples, Options{Method: KL}); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gives %v", err)
	}
	examples[3].Descriptors.Values = nil
	if _, err := CrossValidate(t.Context(), examples, Options{}); err == nil {
		t.Error("an empty set is accepted")
	}
}

func FuzzUnmarshal(f *testing.F) {
	for _, method := range []Method{Fisher, KL, GMM} {
		c, err := fit(f.Context(), scenes(2, 1, 0, 1), Options{Method: method, Components: 1})
		if err != nil {
			f.Fatal(err)
		}
		data, _ := c.MarshalBinary()
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var c Classifier
		if c.UnmarshalBinary(data) != nil {
			return
		}
		if _, err := c.Predict(bggmm.Samples{Values: make([]float32, c.Dim()), Dim: c.Dim()}); err != nil {
			t.Error(err)
		}
	})
}
