package outlier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// MinImages is the fewest different images from which anything is learned.
	MinImages = 10
	// DefaultFalseFlagRate is the share of good images that may be flagged.
	DefaultFalseFlagRate = 0.005
	// ThresholdLevel is the level in a map at which a spot gets its image flagged.
	ThresholdLevel = 128

	// batchSize images are judged side by side before their results are handed on.
	batchSize = 128
)

// ErrTooFew is wrapped by the error for a collection of fewer than MinImages.
var ErrTooFew = errors.New("too few images")

// Collection is a numbered set of images that are opened when needed, so that it
// may be much larger than memory.
type Collection struct {
	Len int
	// Open returns image i. It is called from several goroutines at once.
	Open func(ctx context.Context, i int) (image.Image, error)
}

// Images returns a collection of images that are already in memory.
func Images(images ...image.Image) Collection {
	return Collection{len(images), func(_ context.Context, i int) (image.Image, error) { return images[i], nil }}
}

// Method names a way to score images.
type Method string

const (
	// Auto suits the tests to the layout. It is the default.
	Auto Method = "auto"
	// L12DPPCA is the mean β of Ju et al. alone, on grey images of 64 × 64.
	L12DPPCA Method = "l1-2dppca"
)

// Layout says what the images of a collection have in common.
type Layout string

const (
	// Aligned images show the same thing in the same place, up to small shifts.
	Aligned Layout = "aligned"
	// Posed images show the same thing, turned or moved.
	Posed Layout = "posed"
	// Unrelated images share no template: textures, many views, or any photos.
	Unrelated Layout = "unrelated"
)

// Kind is the sort of reason for which an image is flagged.
type Kind string

// The kinds. All are relative to the collection: a dark image is darker than the rest.
const (
	Defect    Kind = "defect"
	Unlike    Kind = "unlike"
	Blurred   Kind = "blurred"
	Noisy     Kind = "noisy"
	Dark      Kind = "dark"
	WashedOut Kind = "washed-out"
	Blank     Kind = "blank"
)

// Options adjust Find. The zero value is right for most collections.
type Options struct {
	// Reference holds images that are known to be good. If it is empty, the usual is
	// learned from the judged images themselves.
	Reference Collection
	// Model, if not nil, is used as it is, in place of Reference and Method.
	Model  *Model
	Method Method
	// FalseFlagRate is the share of good images that may be flagged, below 0.5.
	// Zero means DefaultFalseFlagRate, or the rate of Model.
	FalseFlagRate float64
	// Fitted, if not nil, is called with the model before the first result.
	Fitted func(*Model)
}

// Result is the judgement of one image.
type Result struct {
	// Index is the image's number in its collection.
	Index int
	// Err is why the image could not be opened. The other fields are then zero.
	Err error
	// Score is how far the image lies beyond the usual one, in standard deviations.
	Score float64
	// Outlier reports whether Score exceeds the model's Threshold.
	Outlier bool
	// Kind and Reason, a phrase for people, are empty unless the image is an outlier.
	Kind   Kind
	Reason string
	// Box surrounds a Defect or a Blank area, in pixels from the image's top left.
	Box image.Rectangle
	// Size is the image's width and height.
	Size image.Point
	// Map is a coarse picture, to be stretched over the image, of how unusual each
	// place is. All maps of a model share one scale: see ThresholdLevel.
	Map *image.Gray
}

// FullMap returns Map at the size of the image.
func (r *Result) FullMap() *image.Gray {
	coarse := raster.Bytes{Pix: r.Map.Pix, W: r.Map.Rect.Dx(), H: r.Map.Rect.Dy()}
	return raster.Gray(raster.ToBytes(raster.Resize(raster.ToFloats(coarse), r.Size.X, r.Size.Y)))
}

// Find judges every image, and calls each with the results in order. It stops at
// each's first error. Memory does not grow with the number of images. With a
// Reference or an empty collection it may be used just to get the model.
func Find(ctx context.Context, images Collection, opts Options, each func(Result) error) (*Model, error) {
	if rate := opts.FalseFlagRate; !(rate >= 0 && rate < 0.5) {
		return nil, fmt.Errorf("the false-flag rate must lie between 0 and 0.5, not %v", rate)
	}
	model, known, err := modelFor(ctx, images, opts)
	if err != nil {
		return nil, err
	}
	if opts.Fitted != nil {
		opts.Fitted(model)
	}
	results := make([]Result, batchSize)
	for first := 0; first < images.Len; first += batchSize {
		results = results[:min(batchSize, images.Len-first)]
		parallel.For(len(results), func(i int) {
			result, ok := known[first+i]
			if !ok && ctx.Err() == nil {
				if p, err := open(ctx, images, first+i); err != nil {
					result.Err = err
				} else {
					result = model.judge(p)
				}
			}
			result.Index = first + i
			results[i] = result
		})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, result := range results {
			if err := each(result); err != nil {
				return nil, err
			}
		}
	}
	return model, nil
}

// modelFor returns the model that opts ask for, and the results of those judged
// images that it was fitted on.
func modelFor(ctx context.Context, images Collection, opts Options) (*Model, map[int]Result, error) {
	if opts.Model != nil {
		model := *opts.Model
		model.state.Rate = cmp.Or(opts.FalseFlagRate, model.state.Rate)
		return &model, nil, nil
	}
	method := cmp.Or(opts.Method, Auto)
	if method != Auto && method != L12DPPCA {
		return nil, nil, fmt.Errorf("unknown method %q: choose %s or %s", method, Auto, L12DPPCA)
	}
	trusted := opts.Reference.Len > 0
	if trusted {
		images = opts.Reference
	}
	drawn, err := drawSample(ctx, images)
	if err != nil {
		return nil, nil, err
	}
	if len(drawn.pictures) < MinImages {
		return nil, nil, drawn.tooFew(trusted)
	}
	model, results, err := fit(ctx, drawn.pictures, method, cmp.Or(opts.FalseFlagRate, DefaultFalseFlagRate), trusted)
	if err != nil || trusted {
		return model, nil, err
	}
	known := make(map[int]Result)
	for index, place := range drawn.places {
		known[index] = results[place]
	}
	for index, err := range drawn.failures {
		known[index] = Result{Err: err}
	}
	return model, known, nil
}
