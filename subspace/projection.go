package subspace

import (
	"context"
	"fmt"
	"slices"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// sweeps is how often a two-sided method alternates.
const sweeps = 3

// projection is the model X ≈ M + L Lᵀ(X − M)R Rᵀ of the methods without
// probabilities. left and right are Lᵀ and Rᵀ, with orthonormal rows.
type projection struct {
	mean        Matrix
	left, right simd.Matrix
}

// finder returns count orthonormal directions, as rows, for the rows of vectors.
type finder func(vectors simd.Matrix, count int) simd.Matrix

func fitProjection(ctx context.Context, method Method, samples []Matrix, opts Options) (Model, error) {
	twoSided := method == GLRAM || method == L1B2DPCA
	missing, err := check(samples, opts, twoSided)
	if err != nil {
		return nil, err
	}
	if missing {
		return nil, fmt.Errorf("%s cannot fit samples with missing entries: use %s", method, L12DPPCA)
	}
	p := &projection{mean: Matrix{make([]float32, len(samples[0].Data)), samples[0].Rows, samples[0].Cols}}
	for _, x := range samples {
		simd.Axpy(p.mean.Data, 1/float32(len(samples)), x.Data)
	}
	rows, cols := p.mean.Rows, p.mean.Cols
	if method == PCA {
		rows, cols = 1, rows*cols
	}
	stack := simd.NewMatrix(len(samples)*rows, cols)
	for k, x := range samples {
		simd.Subtract(stack.Data[k*rows*cols:][:rows*cols], x.Data, p.mean.Data)
	}
	find := principalDirections
	if method == L12DPCA || method == L1B2DPCA {
		find = l1Directions
	}
	if twoSided {
		p.left, p.right = alternate(stack, rows, opts, find)
	} else {
		p.left, p.right = identity(rows), find(stack, min(opts.Cols, cols))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

// alternate finds Lᵀ from the columns of every Y R, and Rᵀ from the rows of every
// LᵀY, in turn. stack holds the centred samples Y one below the other.
func alternate(stack simd.Matrix, rows int, opts Options, find finder) (left, right simd.Matrix) {
	count, cols := stack.Rows/rows, stack.Cols
	r, c := min(opts.Rows, rows), min(opts.Cols, cols)
	right = find(stack, c)
	if rows == 1 {
		return identity(1), right
	}
	byColumn, byRow := simd.NewMatrix(count*c, rows), simd.NewMatrix(count*r, cols)
	block := func(m simd.Matrix, k int) simd.Matrix {
		return m.Slice(k*m.Rows/count, (k+1)*m.Rows/count, 0, m.Cols)
	}
	for range sweeps {
		parallel.For(count, func(k int) { simd.Mul(block(byColumn, k), right, block(stack, k).T()) })
		left = find(byColumn, r)
		parallel.For(count, func(k int) { simd.Mul(block(byRow, k), left, block(stack, k)) })
		right = find(byRow, c)
	}
	return left, right
}

func (p *projection) core(x Matrix) simd.Matrix {
	mustMatch(x, p.mean)
	y := simd.NewMatrix(p.left.Cols, p.right.Cols)
	simd.Subtract(y.Data, x.Data, p.mean.Data)
	return product(product(p.left, y), p.right.T())
}

func (p *projection) Features(x Matrix) []float32 { return p.core(x).Data }

func (p *projection) Reconstruct(x Matrix) Matrix {
	return expand(p.mean, p.left, p.core(x), p.right)
}

// expand returns M + L B Rᵀ.
func expand(mean Matrix, left, core, right simd.Matrix) Matrix {
	mean.Data = slices.Clone(mean.Data)
	simd.MulAdd(simd.AsMatrix(mean.Data, left.Cols, right.Cols), left.T(), product(core, right))
	return mean
}
