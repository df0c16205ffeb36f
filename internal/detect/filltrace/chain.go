package filltrace

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/svm"
)

// The mixture sees the strongest axes of the descriptor and of its contrast with the baseline.
const (
	ownAxes, contrastAxes = 16, 8
	chainAxes             = ownAxes + contrastAxes
	components            = 16
	// patchSide is the side, in cells, of the patches whose Fisher vectors the SVM is fitted to.
	patchSide = 3
)

// chain is the mixture, its Fisher vector and a linear SVM. The Fisher vector is
// left linear, so a patch's margin is the mean of its cells', and those are read
// from tables without building any vector.
type chain struct {
	mixture *bggmm.Mixture
	// plane holds the SVM's weights, and then its bias.
	plane []float32
	// projection is built when first needed, which for most images is never.
	projection func() *bggmm.Projection
}

func newChain(mixture *bggmm.Mixture, plane []float32) *chain {
	return &chain{mixture, plane, sync.OnceValue(func() *bggmm.Projection { return mixture.Table().Projection(plane[:len(plane)-1]) })}
}

// chainBasis returns the part of a view's basis that makes the mixture's samples, for descriptors of n bytes.
func chainBasis(basis simd.Matrix, n int) simd.Matrix {
	part := simd.NewMatrix(n+contentTerms, chainAxes)
	part.Slice(0, part.Rows, 0, ownAxes).CopyFrom(basis.Slice(0, part.Rows, 0, ownAxes))
	part.Slice(0, part.Rows, ownAxes, chainAxes).CopyFrom(basis.Slice(0, part.Rows, n, n+contrastAxes))
	return part
}

// addMargins writes the margins of some cells after their raw values.
func (c *chain) addMargins(raw, basis simd.Matrix) {
	// One cell's margin can be wild where a patch's is not.
	const limit, atOnce = 4, 64
	axes, margins := simd.NewMatrix(min(raw.Rows, atOnce), chainAxes), []float32(nil)
	for from := 0; from < raw.Rows; from += atOnce {
		n := min(atOnce, raw.Rows-from)
		simd.Mul(axes.Slice(0, n, 0, chainAxes), raw.Slice(from, from+n, 0, basis.Rows), basis)
		margins = c.projection().Apply(margins, bggmm.Samples{Values: axes.Data[:n*chainAxes], Dim: chainAxes})
		for i, margin := range margins {
			raw.Row(from + i)[basis.Rows] = min(max(margin+c.plane[len(c.plane)-1], -limit), limit)
		}
	}
}

// patch is a square of cells that lies all inside a fill or all outside.
type patch struct {
	lesson *lesson
	corner image.Point
	filled bool
}

func (p patch) read() simd.Matrix {
	raw := simd.NewMatrix(patchSide*patchSide, p.lesson.cells.Size+contentTerms)
	for y := range patchSide {
		readCells(raw.Slice(y*patchSide, (y+1)*patchSide, 0, raw.Cols), p.lesson.cells, p.corner.X, p.corner.Y+y)
	}
	return raw
}

// fitChain takes patches that are sorted by their lesson.
func fitChain(patches []patch, w whitening) (*chain, error) {
	if !slices.ContainsFunc(patches, func(p patch) bool { return p.filled }) {
		return nil, errors.New("too few masks mark an area of 32 × 32 px or more")
	}
	const perPatch = patchSide * patchSide * chainAxes
	all, middles := make([]float32, len(patches)*perPatch), bggmm.Samples{Dim: chainAxes}
	var basis simd.Matrix
	for i, p := range patches {
		if i == 0 || p.lesson != patches[i-1].lesson {
			basis = chainBasis(w.basis(p.lesson.baseline, 0), p.lesson.cells.Size)
		}
		axes := simd.AsMatrix(all[i*perPatch:], patchSide*patchSide, chainAxes)
		simd.Mul(axes, p.read(), basis)
		middles.Values = append(middles.Values, axes.Row(axes.Rows/2)...)
	}
	mixture, _, err := bggmm.Fit(middles, bggmm.Options{Components: components, MaxIterations: 30, Levels: 256})
	if err != nil {
		return nil, fmt.Errorf("fitting the mixture: %w", err)
	}

	// Each entry has about unit variance for one cell, and the SVM wants vectors of about unit length.
	table, vectors, labels := mixture.Table(), make([][]float32, len(patches)), make([]bool, len(patches))
	scale := float32(1 / math.Sqrt(float64(table.FisherLen())))
	shrink := func(v []float32) []float32 {
		out := make([]float32, len(v))
		simd.Axpy(out, scale, v)
		return out
	}
	parallel.For(len(patches), func(i int) {
		cells := bggmm.Samples{Values: all[i*perPatch:][:perPatch], Dim: chainAxes}
		vectors[i], labels[i] = shrink(table.Fisher(nil, cells)), patches[i].filled
	})
	machine, err := svm.FitLinear(vectors, labels, svm.Options{C: 0.5, Balanced: true, MaxIterations: 40})
	if err != nil {
		return nil, fmt.Errorf("fitting the SVM: %w", err)
	}
	return newChain(mixture, append(shrink(machine.Weights), float32(machine.Bias))), nil
}
