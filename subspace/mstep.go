package subspace

import (
	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// rowEquations sums the normal equations of every row of L, or of R (the paper's
// 19 and 20). Column i of each matrix belongs to row i.
type rowEquations struct {
	// normal has a row for each entry (p, q ≥ p) of the symmetric rank × rank matrix.
	normal, target simd.Matrix
	// For one sample, partner is B Rᵀ (or BᵀLᵀ), and pairs are the products of its rows.
	partner, pairs simd.Matrix
	covariance     simd.Matrix
}

func newRowEquations(side, other simd.Matrix) *rowEquations {
	pairs := side.Rows * (side.Rows + 1) / 2
	return &rowEquations{
		normal: simd.NewMatrix(pairs, side.Cols), target: simd.NewMatrix(side.Rows, side.Cols),
		partner: simd.NewMatrix(side.Rows, other.Cols), pairs: simd.NewMatrix(pairs, other.Cols),
		covariance: simd.NewMatrix(pairs, 1),
	}
}

// addLeft adds a sample to the equations of L, straight after updateWeights.
func (s *share) addLeft(q *posterior) {
	s.transposeWeights(q)
	weighted := simd.AsMatrix(s.variance.Data, q.weight.Cols, q.weight.Rows)
	simd.Multiply(s.full.Data, q.weight.Data, q.centred.Data)
	weighted.CopyFrom(s.full.T())
	s.add(q, 0, weighted)
}

// addRight adds a sample to the equations of R, with the new L.
func (s *share) addRight(q *posterior) {
	s.updateSpread(q, 0)
	simd.Multiply(s.full.Data, q.weight.Data, q.centred.Data)
	s.add(q, 1, s.full)
}

func (s *share) add(q *posterior, side int, weighted simd.Matrix) {
	e := s.equations[side]
	simd.Mul(e.partner, q.coreFrom(side), s.sides[1-side].wide)
	simd.MulAdd(e.target, e.partner, weighted)
	pair, length := 0, e.partner.Cols
	for p := range e.partner.Rows {
		first := e.partner.Row(p)
		copy(e.covariance.Data[pair:], q.covariances[side].Row(p)[p:])
		for second := e.partner.Data[p*length:]; len(second) > 0; second = second[length:] {
			simd.Multiply(e.pairs.Data[pair*length:][:length], first, second)
			pair++
		}
	}
	simd.MulAdd(e.normal, e.pairs, s.facing(q, side))
	s.load(q, side)
	simd.MulAdd(e.normal, e.covariance, s.loads[side])
}

// solve sets L or R from the shares' equations, and empties them.
func (f *fitter) solve(side int) {
	total := f.shares[0].equations[side]
	for _, s := range f.shares[1:] {
		simd.Axpy(total.normal.Data, 1, s.equations[side].normal.Data)
		simd.Axpy(total.target.Data, 1, s.equations[side].target.Data)
	}
	rank, tall := total.target.Rows, f.sides[side].tall
	parallel.Ranges(tall.Rows, 64, func(from, to int) {
		normal := simd.NewMatrix(rank, rank)
		for i := from; i < to; i++ {
			pair := 0
			for p := range rank {
				tall.Row(i)[p] = total.target.At(p, i)
				for q := p; q < rank; q++ {
					normal.Row(q)[p] = total.normal.At(pair, i)
					pair++
				}
			}
			dense.Solve(normal, tall.Row(i))
		}
	})
	f.sides[side].wide.CopyFrom(tall.T())
	for _, s := range f.shares {
		clear(s.equations[side].normal.Data)
		clear(s.equations[side].target.Data)
	}
}
