package outlier

import (
	"context"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/subspace"
)

const (
	// The paper's experiments use these.
	paperSide, paperRank = 64, 14
	// paperLimit is the smoothed error, in units of σ, that is ThresholdLevel in a
	// map of the paper's method. Its score is not the peak of its map.
	paperLimit = 5

	// Beside the other models, a small and brief fit is used, as it is made for every fold.
	thumbRank, thumbViews, thumbIterations = 8, 64, 4
)

// lowRank is L1-2DPPCA on thumbs.
type lowRank struct {
	Model *subspace.Laplace
	// Scales has one over the usual error of each cell.
	Scales []float32
}

func asMatrix(p raster.Floats) subspace.Matrix {
	return subspace.Matrix{Data: p.Pix, Rows: p.H, Cols: p.W}
}

func asPlane(m subspace.Matrix) raster.Floats {
	return raster.Floats{Pix: m.Data, W: m.Cols, H: m.Rows}
}

func fitThumbs(ctx context.Context, views []*view, opts subspace.Options) (*subspace.Laplace, error) {
	thumbs := make([]subspace.Matrix, len(views))
	for k, v := range views {
		thumbs[k] = asMatrix(v.thumb)
	}
	return subspace.FitLaplace(ctx, thumbs, opts)
}

func fitLowRank(ctx context.Context, views []*view) (*lowRank, error) {
	views = views[:min(len(views), thumbViews)]
	model, err := fitThumbs(ctx, views, subspace.Options{Rows: thumbRank, Cols: thumbRank, MaxIterations: thumbIterations})
	if err != nil {
		return nil, err
	}
	l := &lowRank{Model: model, Scales: make([]float32, views[0].features.Cols)}
	for _, v := range views {
		errors := l.errors(v)
		simd.AddProducts(l.Scales, errors, errors)
	}
	simd.Affine(l.Scales, l.Scales, 1/float32(len(views)), mean(l.Scales)/float32(2*len(views)))
	simd.InverseRoots(l.Scales, l.Scales)
	return l, nil
}

// errors returns the mean of 1/β over each cell.
func (l *lowRank) errors(v *view) []float32 {
	errors := inverse(l.Model.InferWith(asMatrix(v.thumb), 2).Beta)
	for len(errors.Pix) > v.features.Cols {
		errors = raster.Halve(errors)
	}
	return errors.Pix
}

// inverse overwrites β with 1/β, the error in units of σ.
func inverse(beta subspace.Matrix) raster.Floats {
	simd.Multiply(beta.Data, beta.Data, beta.Data)
	simd.InverseRoots(beta.Data, beta.Data)
	return asPlane(beta)
}

func (l *lowRank) standardised(errors []float32) []float32 {
	out := make([]float32, len(errors))
	simd.Multiply(out, errors, l.Scales)
	return out
}

func paperThumb(p *picture) raster.Floats { return shrink(p.y, paperSide, paperSide) }
