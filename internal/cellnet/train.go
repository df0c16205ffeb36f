package cellnet

import (
	"context"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// Example is a grid with the right answers.
type Example struct {
	Grid
	// Truth, from 0 to 1, and Weight, the loss's factor, have a value for each cell, row by row.
	Truth, Weight []float32
	// Scored, if not nil, is told the scores that the example got.
	Scored func(scores []float32)
}

// Schedule says how to train.
type Schedule struct {
	Steps, Batch int
	// Rate is Adam's largest step, and Decay the share of it by which weights shrink.
	Rate, Decay float64
}

// Train minimises the weighted cross-entropy by AdamW (Loshchilov and Hutter, 2019),
// with a rate that rises briefly and falls along a cosine. It calls next and
// Scored from one goroutine, and the result does not depend on the number of cores.
func (n *Net) Train(ctx context.Context, s Schedule, next func() Example) error {
	batch, scores, gradients := make([]Example, s.Batch), make([][]float32, s.Batch), simd.NewMatrix(s.Batch, len(n.Weights))
	optimiser := adam{mean: make([]float32, len(n.Weights)), square: make([]float32, len(n.Weights))}
	for step := range s.Steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range batch {
			batch[i] = next()
		}
		parallel.For(s.Batch, func(i int) { scores[i] = n.gradient(gradients.Row(i), batch[i]) })
		for i, example := range batch {
			if i > 0 {
				simd.Axpy(gradients.Row(0), 1, gradients.Row(i))
			}
			if example.Scored != nil {
				example.Scored(scores[i])
			}
		}
		const warmUp = 0.03
		progress := (float64(step) + 0.5) / float64(s.Steps)
		rate := s.Rate * min(progress/warmUp, (1+math.Cos(math.Pi*progress))/2)
		optimiser.step(n.Weights, gradients.Row(0), float32(rate), float32(s.Decay))
	}
	return nil
}

// gradient sets dst to the gradient of the example's loss, and returns its scores.
func (n *Net) gradient(dst []float32, e Example) []float32 {
	clear(dst)
	p := borrowPass(layers(n.Features, n.Weights))
	defer passes.Put(p)
	p.training, p.gradients = true, layers(n.Features, dst)

	fine := p.convolved(p.stem(e.Grid, p.fold(e.Basis), 0, e.H), down0)
	p.addContext(fine)
	out := p.head(fine)
	scores := make([]float32, 0, e.W*e.H)
	for y := range e.H {
		scores = append(scores, out.row(y)...)
		grad := out.gradient().row(y)
		for x, score := range out.row(y) {
			// Beyond this a cell has nothing left to teach, and tiny gradients slow the processor.
			const certain = 15
			chance := 1 / (1 + math.Exp(-float64(max(score, -certain))))
			grad[x] = e.Weight[y*e.W+x] * (float32(chance) - e.Truth[y*e.W+x])
		}
	}
	for _, step := range slices.Backward(p.tape) {
		step()
	}
	return scores
}

type adam struct {
	mean, square []float32
	steps        int
	usualNorm    float32
}

func (a *adam) step(weights, gradient []float32, rate, decay float32) {
	const meanRate, squareRate, tiny = 0.1, 0.005, 1e-12
	// One odd example may not push harder than a few usual ones.
	const mostOverUsual, usualRate = 2, 0.02
	a.steps++
	norm := float32(math.Sqrt(float64(simd.Dot(gradient, gradient)))) + tiny
	if a.steps == 1 {
		a.usualNorm = norm
	}
	clip := min(1, mostOverUsual*a.usualNorm/norm)
	a.usualNorm += usualRate * (clip*norm - a.usualNorm)

	t := float64(a.steps)
	unbiased := rate * float32(math.Sqrt(1-math.Pow(1-squareRate, t))/(1-math.Pow(1-meanRate, t)))
	for i, g := range gradient {
		g = g*clip + tiny
		a.mean[i] += meanRate * (g - a.mean[i])
		a.square[i] += squareRate * (g*g - a.square[i])
		weights[i] -= rate*decay*weights[i] + unbiased*a.mean[i]/(float32(math.Sqrt(float64(a.square[i])))+1e-8)
	}
}
