package cellnet

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

const rawValues, features = 5, 7

func normal(rng *rand.Rand, rows, cols int) simd.Matrix {
	m := simd.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

// noisySquare is noise with a square whose first value is raised by too little to judge a cell alone.
func noisySquare(rng *rand.Rand, w, h int) Example {
	raw := normal(rng, w*h, rawValues)
	e := Example{Truth: make([]float32, w*h*Outputs), Weight: slices.Repeat([]float32{1}, w*h*Outputs)}
	e.Grid = Grid{W: w, H: h, Basis: normal(rand.New(rand.NewPCG(1, 1)), rawValues, features), Read: func(dst simd.Matrix, y int) {
		dst.CopyFrom(raw.Slice(y*w, (y+1)*w, 0, rawValues))
	}}
	left, top := rng.IntN(w/2+1), rng.IntN(h/2+1)
	for y := top; y < top+h/2; y++ {
		for x := left; x < left+w/2; x++ {
			dense.Fill(e.Truth[(y*w+x)*Outputs:][:Outputs], 1)
			raw.Row(y*w + x)[0] += 1.5
		}
	}
	return e
}

func mustScore(t *testing.T, n *Net, grid Grid) []float32 {
	t.Helper()
	scores, err := n.Score(t.Context(), grid)
	if err != nil {
		t.Fatal(err)
	}
	return scores
}

func TestStripsGiveTheScoresOfOnePass(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	n := New(features, rng)
	for _, size := range [][2]int{{1, 1}, {2, 35}, {21, 70}, {600, 3}} {
		e := noisySquare(rng, size[0], size[1])
		if !slices.Equal(mustScore(t, n, e.Grid), n.gradient(make([]float32, len(n.Weights)), e)) {
			t.Errorf("%v: the scores differ", size)
		}
	}
}

func TestGradientAgainstFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	n, e := New(features, rng), noisySquare(rng, 19, 13)
	gradient := make([]float32, len(n.Weights))
	n.gradient(gradient, e)
	loss := func() (sum float64) {
		for i, s := range mustScore(t, n, e.Grid) {
			sum += math.Log1p(math.Exp(float64(s))) - float64(e.Truth[i]*s)
		}
		return sum
	}
	const step, tolerance = 1e-3, 0.02
	weights := layers(features, n.Weights)
	for id, g := range layers(features, gradient) {
		for part, pair := range [][2][]float32{{weights[id].weights.Data, g.weights.Data}, {weights[id].bias, g.bias}} {
			// Along the gradient, the loss rises by the gradient's length.
			length := float32(math.Sqrt(float64(simd.Dot(pair[1], pair[1]))))
			simd.Axpy(pair[0], step/length, pair[1])
			above := loss()
			simd.Axpy(pair[0], -2*step/length, pair[1])
			slope := (above - loss()) / (2 * step)
			simd.Axpy(pair[0], step/length, pair[1])
			if !(math.Abs(slope/float64(length)-1) < tolerance) {
				t.Errorf("layer %d, part %d: slope %g, gradient %g", id, part, slope, length)
			}
		}
	}
}

func trained(t *testing.T, steps int) *Net {
	rng := rand.New(rand.NewPCG(4, 4))
	n := New(features, rng)
	err := n.Train(t.Context(), Schedule{Steps: steps, Batch: 3, Rate: 4e-3}, func() Example { return noisySquare(rng, 16, 16) })
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestTrainingLearnsToUseNeighbours(t *testing.T) {
	e, wrong := noisySquare(rand.New(rand.NewPCG(5, 5)), 24, 24), 0
	for i, s := range mustScore(t, trained(t, 150), e.Grid) {
		if (s > 0) != (e.Truth[i] > 0) {
			wrong++
		}
	}
	// The best rule for single cells gets 18 % wrong.
	if share := float64(wrong) / float64(len(e.Truth)); share > 0.07 {
		t.Errorf("%.1f %% of the cells are wrong", 100*share)
	}
}

func TestTrainingDoesNotDependOnCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := trained(t, 5)
	runtime.GOMAXPROCS(4)
	if !slices.Equal(alone.Weights, trained(t, 5).Weights) {
		t.Error("the weights differ")
	}
}

func TestScoreStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	rng := rand.New(rand.NewPCG(6, 6))
	if _, err := New(features, rng).Score(ctx, noisySquare(rng, 4, 4).Grid); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
