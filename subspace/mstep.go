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
	// target is transposed for L, which saves transposing each sample.
	normal, target simd.Matrix
	// For one sample, partner is B Rᵀ (or BᵀLᵀ), and pairs are the products of its
	// rows, each followed by its entry of T (or S).
	partner, partnerTall, pairs simd.Matrix
}

func newRowEquations(sides *[2]loading, s int) *rowEquations {
	side, other := sides[s].wide, sides[1-s].wide
	pairs := side.Rows * (side.Rows + 1) / 2
	e := &rowEquations{
		normal: simd.NewMatrix(pairs, side.Cols), target: simd.NewMatrix(side.Rows, side.Cols),
		partner: simd.NewMatrix(side.Rows, other.Cols), partnerTall: simd.NewMatrix(other.Cols, side.Rows),
		// Whole vectors of padding keep the rows aligned.
		pairs: simd.NewMatrix(pairs, other.Cols+8).Slice(0, pairs, 0, other.Cols+1),
	}
	if s == 0 {
		e.target = simd.AsMatrix(e.target.Data, side.Cols, side.Rows)
	}
	return e
}

// addLeft adds a sample to the equations of L, straight after updateWeights.
func (s *share) addLeft(q *posterior) {
	s.transposed.CopyFrom(q.weight.T())
	s.add(q, 0, s.transposed)
}

// addRight adds a sample to the equations of R, with the new L.
func (s *share) addRight(q *posterior) {
	s.updateSpread(q, 0)
	s.add(q, 1, q.weight)
}

// add takes the weights with the side along each row, and a spare row below them.
// The load goes there, so that one product adds the covariance's part too.
func (s *share) add(q *posterior, side int, weights simd.Matrix) {
	e := s.equations[side]
	simd.Mul(e.partner, q.coreFrom(side), s.sides[1-side].wide)
	simd.Multiply(s.full.Data, q.weight.Data, q.centred.Data)
	if side == 0 {
		e.partnerTall.CopyFrom(e.partner.T())
		simd.MulAdd(e.target, s.full, e.partnerTall)
	} else {
		simd.MulAdd(e.target, e.partner, s.full)
	}
	pair, rank, length := 0, e.partner.Rows, e.partner.Cols
	for p := range rank {
		simd.MultiplyRows(e.pairs.Slice(pair, pair+rank-p, 0, length), e.partner.Data[p*length:], e.partner.Row(p))
		for _, covariance := range q.covariances[side].Row(p)[p:] {
			e.pairs.Data[pair*e.pairs.RowStep+length] = covariance
			pair++
		}
	}
	weights = simd.AsMatrix(weights.Data, length+1, weights.Cols)
	copy(weights.Row(length), s.load(q, side))
	simd.MulAdd(e.normal, e.pairs, weights)
}

// solve sets L or R from the shares' equations, and empties them.
func (f *fitter) solve(side int) {
	total := f.shares[0].equations[side]
	for _, s := range f.shares[1:] {
		simd.Axpy(total.normal.Data, 1, s.equations[side].normal.Data)
		simd.Axpy(total.target.Data, 1, s.equations[side].target.Data)
	}
	rank, tall := total.partner.Rows, f.sides[side].tall
	if side == 0 {
		tall.CopyFrom(total.target)
	} else {
		tall.CopyFrom(total.target.T())
	}
	parallel.Ranges(tall.Rows, 64, func(from, to int) {
		normal := simd.NewMatrix(rank, rank)
		for i := from; i < to; i++ {
			pair := 0
			for p := range rank {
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
