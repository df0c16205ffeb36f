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
	// Truth, from 0 to 1, and Weight, the loss's factor, have a value for each score.
	Truth, Weight []float32
	// Scored, if not nil, is told the scores that the example got.
	Scored func(scores []float32)
}

// Schedule says how to train.
type Schedule struct {
	Steps, Batch int
	// Rate is the largest step, and Decay the share of it by which weights shrink.
	Rate, Decay float64
	// Tick, if not nil, is called after each step.
	Tick func()
}

// Train minimises the weighted cross-entropy with a rate that rises briefly and
// falls along a cosine. It calls next and Scored from one goroutine, and the result
// does not depend on the number of cores.
func (n *Net) Train(ctx context.Context, s Schedule, next func() Example) error {
	batch, scores, gradients := make([]Example, s.Batch), make([][]float32, s.Batch), simd.NewMatrix(s.Batch, len(n.Weights))
	optimiser := newOptimiser(n)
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
		optimiser.step(gradients.Row(0), float32(rate), float32(s.Decay))
		if s.Tick != nil {
			s.Tick()
		}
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
	scores := make([]float32, 0, len(e.Truth))
	for y := range e.H {
		scores = append(scores, out.row(y)...)
		grad := out.gradient().row(y)
		for x, score := range out.row(y) {
			// Beyond this a cell has nothing left to teach, and tiny gradients slow the processor.
			const certain = 15
			chance := 1 / (1 + math.Exp(-float64(max(score, -certain))))
			i := y*len(grad) + x
			grad[x] = e.Weight[i] * (float32(chance) - e.Truth[i])
		}
	}
	for _, step := range slices.Backward(p.tape) {
		step()
	}
	return scores
}
