package outlier

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/parallel"
)

const (
	// maxSample images are enough to learn from.
	maxSample = 500
	// batchSize images are worked on side by side before their results are handed on.
	batchSize = 128
)

// sample is the part of a collection that a model is fitted on, in random order.
type sample struct {
	// pictures are all different, as a copy would vouch for its original.
	pictures []*picture
	// opened and failures say what became of each image that was drawn.
	opened   map[int]*picture
	failures map[int]error
}

func drawSample(ctx context.Context, images Collection) (*sample, error) {
	s := &sample{opened: map[int]*picture{}, failures: map[int]error{}}
	seen := map[digest]*picture{}
	order := rand.New(rand.NewPCG(1, 1)).Perm(images.Len)
	// The search for different images in a collection of copies ends early.
	for len(order) > 0 && len(s.pictures) < maxSample && (len(s.opened) < 4*maxSample || len(s.pictures) < MinImages) {
		batch := order[:min(len(order), maxSample-len(s.pictures))]
		order = order[len(batch):]
		pictures, errs := make([]*picture, len(batch)), make([]error, len(batch))
		parallel.For(len(batch), func(i int) {
			if ctx.Err() == nil {
				pictures[i], errs[i] = open(ctx, images, batch[i])
			}
		})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, p := range pictures {
			if errs[i] != nil {
				s.failures[batch[i]] = errs[i]
				continue
			}
			if seen[p.digest] == nil {
				seen[p.digest] = p
				s.pictures = append(s.pictures, p)
			}
			s.opened[batch[i]] = seen[p.digest]
		}
	}
	// An order by content makes the model the same whatever the files are called.
	slices.SortFunc(s.pictures, func(a, b *picture) int { return bytes.Compare(a.digest[:], b.digest[:]) })
	return s, nil
}

func (s *sample) tooFew(needed int, reference bool) error {
	what, besides := "images", ""
	if reference {
		what = "reference images"
	}
	if copies := len(s.opened) - len(s.pictures); copies > 0 {
		besides += fmt.Sprintf("; exact copies: %d", copies)
	}
	if len(s.failures) > 0 {
		besides += fmt.Sprintf("; unreadable: %d", len(s.failures))
	}
	return fmt.Errorf("%w: at least %d different %s are needed to learn what is usual (found: %d%s)",
		ErrTooFew, needed, what, len(s.pictures), besides)
}

// stream calls work for every image on all cores, and each with the results in
// order. It does not open again what the sample, which may be nil, has opened.
func stream[T any](ctx context.Context, images Collection, s *sample, work func(i int, p *picture, err error) T, each func(T) error) error {
	if s == nil {
		s = &sample{}
	}
	for first := 0; first < images.Len; first += batchSize {
		results := make([]T, min(batchSize, images.Len-first))
		parallel.For(len(results), func(i int) {
			if ctx.Err() != nil {
				return
			}
			p, err := s.opened[first+i], s.failures[first+i]
			if p == nil && err == nil {
				p, err = open(ctx, images, first+i)
			}
			results[i] = work(first+i, p, err)
		})
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, result := range results {
			if err := each(result); err != nil {
				return err
			}
		}
	}
	return nil
}
