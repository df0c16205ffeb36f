package outlier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// MinImages is the fewest different images from which anything is learned.
	MinImages = 10
	// DefaultFalseFlagRate is the share of good images that may be flagged.
	DefaultFalseFlagRate = 0.005
	// ThresholdLevel is the level in a map at which a spot gets its image flagged.
	ThresholdLevel = 128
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
	// Restore asks for a Repair of each outlier that has a place. It needs a layout
	// other than Unrelated.
	Restore bool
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
	// Repair is nil unless Options.Restore is set and the image can be repaired.
	Repair *Repair

	// covered is Box if that is painted over, and foreign says that none of the usual
	// subject is there to repair.
	covered image.Rectangle
	foreign bool
}

// FullMap returns Map at the size of the image.
func (r *Result) FullMap() *image.Gray {
	return raster.Gray(resize(planeOf(r.Map), r.Size.X, r.Size.Y))
}

func planeOf(m *image.Gray) raster.Bytes {
	return raster.Bytes{Pix: m.Pix, W: m.Rect.Dx(), H: m.Rect.Dy()}
}

// Find judges every image, and calls each with the results in order. It stops at
// each's first error. Only a sample of the images is held in memory. With a
// Reference, an empty collection may be passed just to get the model.
func Find(ctx context.Context, images Collection, opts Options, each func(Result) error) (*Model, error) {
	if rate := opts.FalseFlagRate; !(rate >= 0 && rate < 0.5) {
		return nil, fmt.Errorf("the false-flag rate must lie between 0 and 0.5, not %v", rate)
	}
	j, err := newJudge(ctx, images, opts)
	if err != nil {
		return nil, err
	}
	if opts.Fitted != nil {
		opts.Fitted(j.model)
	}
	err = stream(ctx, images, j.opened, func(i int, p *picture, err error) Result {
		result := Result{Err: err}
		if err == nil {
			result = j.judge(p)
		}
		result.Index = i
		return result
	}, each)
	if err != nil {
		return nil, err
	}
	return j.model, nil
}

// judge is a model with what is known of the images that it was fitted on.
type judge struct {
	model *Model
	// heldOut has the results of those images, and so of their copies.
	heldOut map[digest]Result
	// opened is the sample, if it was drawn from the judged images.
	opened   *sample
	restorer *restorer
}

func newJudge(ctx context.Context, images Collection, opts Options) (*judge, error) {
	method := cmp.Or(opts.Method, Auto)
	switch {
	case method != Auto && method != L12DPPCA:
		return nil, fmt.Errorf("unknown method %q: choose %s or %s", method, Auto, L12DPPCA)
	case opts.Restore && (opts.Model != nil || method != Auto):
		return nil, errors.New("restoring needs the images themselves and the default method, not a saved model")
	case opts.Model != nil:
		model := *opts.Model
		model.state.Rate = cmp.Or(opts.FalseFlagRate, model.state.Rate)
		return &judge{model: &model}, nil
	}
	trusted := opts.Reference.Len > 0
	if trusted {
		images = opts.Reference
	}
	drawn, err := drawSample(ctx, images)
	if err != nil {
		return nil, err
	}
	if len(drawn.pictures) < MinImages {
		return nil, drawn.tooFew(MinImages, trusted)
	}
	originals := withoutNearCopies(drawn.pictures)
	model, results, err := fit(ctx, originals, method, cmp.Or(opts.FalseFlagRate, DefaultFalseFlagRate), trusted)
	if err != nil {
		return nil, err
	}
	j := &judge{model: model, heldOut: map[digest]Result{}}
	var good []*picture
	for k, p := range originals {
		if j.heldOut[p.digest] = results[k]; !results[k].Outlier {
			good = append(good, p)
		}
	}
	if !trusted {
		j.opened = drawn
	}
	if opts.Restore {
		j.restorer, err = fitRestorer(ctx, model.state.Camera, good)
	}
	return j, err
}

func (j *judge) judge(p *picture) Result {
	result, known := j.heldOut[p.digest]
	if !known {
		result = j.model.judge(p)
	}
	if j.restorer != nil && !result.foreign && (result.Kind == Defect || result.Kind == Unlike || result.Kind == Blank) {
		result.Repair = j.restorer.repair(p, &result)
	}
	return result
}
