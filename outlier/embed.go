package outlier

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pentimento/pentimento/subspace"
)

// MaxRank is the largest rank of an embedding. Fitting takes time in its square.
const MaxRank = paperSide

// EmbedOptions adjust Embed. The zero value is the paper's setting.
type EmbedOptions struct {
	// Method is subspace.L12DPPCA by default.
	Method subspace.Method
	// Rank is that of each side, 14 by default, which makes 196 features.
	Rank int
	// Reference, if not empty, is what the model is fitted on. Features are comparable
	// between runs that have the same Reference.
	Reference Collection
}

// Embedding is the features of one image, or why it could not be opened.
type Embedding struct {
	Index    int
	Features []float32
	Err      error
}

// Embed fits a low-rank model to a sample of the images, as grey pictures of
// 64 × 64, and calls each with the features of every image in order.
func Embed(ctx context.Context, images Collection, opts EmbedOptions, each func(Embedding) error) error {
	rank, learned := cmp.Or(opts.Rank, paperRank), images
	if rank < 1 || rank > MaxRank {
		return fmt.Errorf("the rank must be from 1 to %d, not %d", MaxRank, rank)
	}
	if opts.Reference.Len > 0 {
		learned = opts.Reference
	}
	drawn, err := drawSample(ctx, learned)
	if err != nil {
		return err
	}
	if len(drawn.pictures) < 2 {
		return drawn.tooFew(2, opts.Reference.Len > 0)
	}
	thumbs := make([]subspace.Matrix, len(drawn.pictures))
	for k, p := range drawn.pictures {
		thumbs[k] = asMatrix(paperThumb(p))
	}
	model, err := subspace.Fit(ctx, cmp.Or(opts.Method, subspace.L12DPPCA), thumbs, subspace.Options{Rows: rank, Cols: rank})
	if err != nil {
		return err
	}
	if opts.Reference.Len > 0 {
		drawn = nil
	}
	return stream(ctx, images, drawn, func(i int, p *picture, err error) Embedding {
		if err != nil {
			return Embedding{Index: i, Err: err}
		}
		return Embedding{Index: i, Features: model.Features(asMatrix(paperThumb(p)))}
	}, each)
}
