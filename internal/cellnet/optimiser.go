package cellnet

import (
	"math"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

// optimiser moves the hidden layers' matrices along their orthogonalised momentum
// (Muon), which learns more from few steps than Adam, and all else by Adam.
type optimiser struct {
	net          *Net
	mean, square []float32
	steps        int
	usualNorm    float32
}

func newOptimiser(n *Net) *optimiser {
	return &optimiser{net: n, mean: make([]float32, len(n.Weights)), square: make([]float32, len(n.Weights))}
}

// step overwrites the gradient.
func (o *optimiser) step(gradient []float32, rate, decay float32) {
	const meanRate, squareRate = 0.07, 0.005
	// tiny keeps the moments of a unit that never fires from becoming slow subnormals.
	const tiny = 1e-12
	// One odd example may not push harder than two usual ones.
	const mostOverUsual, usualRate = 2, 0.02
	o.steps++
	norm := float32(math.Sqrt(float64(simd.Dot(gradient, gradient)))) + tiny
	if o.steps == 1 {
		o.usualNorm = norm
	}
	clip := min(1, mostOverUsual*o.usualNorm/norm)
	o.usualNorm += usualRate * (clip*norm - o.usualNorm)

	t, move := float64(o.steps), gradient
	unbiased := float32(math.Sqrt(1-math.Pow(1-squareRate, t)) / (1 - math.Pow(1-meanRate, t)))
	for i, g := range gradient {
		g = g*clip + tiny
		o.mean[i] += meanRate * (g - o.mean[i])
		o.square[i] += squareRate * (g*g - o.square[i])
		move[i] = unbiased * o.mean[i] / float32(math.Sqrt(float64(o.square[i]))+1e-8)
	}
	means, moves := layers(o.net.Features, o.mean), layers(o.net.Features, move)
	for id := range head {
		// Entries of this size are about as large as Adam's.
		const entrySize = 0.2
		m := means[id].weights
		simd.Affine(moves[id].weights.Data, orthogonalised(m).Data, float32(entrySize*math.Sqrt(float64(m.Rows))), 0)
	}
	dense.Scale(o.net.Weights, 1-rate*decay)
	simd.Axpy(o.net.Weights, -rate, move)
}

// orthogonalised returns m with its singular values brought near 1, by a quintic
// Newton–Schulz iteration.
func orthogonalised(m simd.Matrix) simd.Matrix {
	const a, b, c, rounds = 3.4445, -4.7750, 2.0315, 5
	x, next := simd.NewMatrix(m.Rows, m.Cols), simd.NewMatrix(m.Rows, m.Cols)
	x.CopyFrom(m)
	dense.Normalise(x.Data)
	gram, factor := simd.NewMatrix(m.Cols, m.Cols), simd.NewMatrix(m.Cols, m.Cols)
	for range rounds {
		simd.Mul(gram, x.T(), x)
		simd.Mul(factor, gram, gram)
		for i, g := range gram.Data {
			factor.Data[i] = b*g + c*factor.Data[i]
		}
		for i := range m.Cols {
			factor.Row(i)[i] += a
		}
		simd.Mul(next, x, factor)
		x, next = next, x
	}
	return x
}
