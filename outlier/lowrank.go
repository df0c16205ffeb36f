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
	views = views[:min(len(views), 64)]
	rank := int(8)
	model, err := fitThumbs(ctx, views, subspace.Options{Rows: rank, Cols: rank, MaxIterations: 4})
	if err != nil {
		return nil, err
	}
	l := &lowRank{Model: model, Scales: make([]float32, len(views[0].thumb.Pix)/4)}
	for _, v := range views {
		errors := l.errors(v.thumb)
		simd.AddProducts(l.Scales, errors, errors)
	}
	simd.Affine(l.Scales, l.Scales, 1/float32(len(views)), mean(l.Scales)/float32(2*len(views)))
	simd.InverseRoots(l.Scales, l.Scales)
	return l, nil
}

// errors returns the mean of 1/β over each cell.
func (l *lowRank) errors(thumb raster.Floats) []float32 {
	return raster.Halve(inverse(l.Model.InferRoughly(asMatrix(thumb), 2).Beta)).Pix
}

// inverse overwrites β with 1/β, the error in units of σ.
func inverse(beta subspace.Matrix) raster.Floats {
	simd.Multiply(beta.Data, beta.Data, beta.Data)
	simd.InverseRoots(beta.Data, beta.Data)
	return asPlane(beta)
}

func (l *lowRank) distances(thumb raster.Floats) []float32 {
	errors := l.errors(thumb)
	simd.Multiply(errors, errors, l.Scales)
	return errors
}
