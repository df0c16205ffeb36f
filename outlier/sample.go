package outlier

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/parallel"
)

// maxSample images are enough to learn from, and take about 200 MB to fit.
const maxSample = 500

// sample is the part of a collection that a model is fitted on, in random order.
type sample struct {
	// pictures are all different, as a copy would vouch for its original.
	pictures []*picture
	// places and failures say what became of each image that was opened.
	places   map[int]int
	failures map[int]error
}

func drawSample(ctx context.Context, images Collection) (*sample, error) {
	s := &sample{places: map[int]int{}, failures: map[int]error{}}
	seen := map[digest]int{}
	// A collection that is nearly all copies or broken files is not read twice over.
	order := rand.New(rand.NewPCG(1, 1)).Perm(images.Len)
	for len(order) > 0 && len(s.pictures) < maxSample && (len(s.places) < 4*maxSample || len(s.pictures) < MinImages) {
		batch := order[:min(len(order), maxSample-len(s.pictures))]
		order = order[len(batch):]
		pictures, errs, digests := make([]*picture, len(batch)), make([]error, len(batch)), make([]digest, len(batch))
		parallel.For(len(batch), func(i int) {
			if errs[i] = ctx.Err(); errs[i] != nil {
				return
			}
			if pictures[i], errs[i] = open(ctx, images, batch[i]); errs[i] == nil {
				digests[i] = pictures[i].digest()
			}
		})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, index := range batch {
			if errs[i] != nil {
				s.failures[index] = errs[i]
				continue
			}
			if _, ok := seen[digests[i]]; !ok {
				seen[digests[i]] = len(s.pictures)
				s.pictures = append(s.pictures, pictures[i])
			}
			s.places[index] = seen[digests[i]]
		}
	}
	return s, nil
}

func (s *sample) tooFew(reference bool) error {
	what, besides := "images", ""
	if reference {
		what = "reference images"
	}
	if copies := len(s.places) - len(s.pictures); copies > 0 {
		besides += fmt.Sprintf("; exact copies: %d", copies)
	}
	if len(s.failures) > 0 {
		besides += fmt.Sprintf("; unreadable: %d", len(s.failures))
	}
	return fmt.Errorf("%w: at least %d different %s are needed to learn what is usual (different: %d%s)",
		ErrTooFew, MinImages, what, len(s.pictures), besides)
}
