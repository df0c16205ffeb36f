package outlier

import (
	"cmp"
	"context"
	"slices"

	"github.com/pentimento/pentimento/internal/parallel"
)

const (
	// Suspects are sought with roughFolds. Scores come from folds, or from twice as
	// many in a sample of up to smallSample, which can spare few images.
	roughFolds, folds, smallSample = 3, 5, 100

	// maxSuspects is the largest share of a collection that may be outliers.
	maxSuspects = 0.4
	// Outliers hide each other, so the images above each of these scores in turn, in
	// standard deviations, are left out of the next fit. Leaving out a fixed share
	// instead would cost a rare kind of good image its peers, and get all of it flagged.
	doubtful, suspicious = 2, 2.5
)

// fit returns a model, and the held-out result of each picture. If the pictures
// are trusted, all count as good.
func fit(ctx context.Context, pictures []*picture, method Method, rate float64, trusted bool) (*Model, []Result, error) {
	c, views, err := newCamera(ctx, pictures, method)
	if err != nil {
		return nil, nil, err
	}
	m := &Model{state{Camera: c, Rate: rate}}
	suspect := make([]bool, len(views))
	// The paper's method relies on its Laplace errors alone.
	if !trusted && method == Auto {
		if suspect, err = m.findSuspects(ctx, views); err != nil {
			return nil, nil, err
		}
	}
	count := folds
	if len(views) <= smallSample {
		count *= 2
	}
	found, err := crossExamine(ctx, c, views, suspect, count)
	if err != nil {
		return nil, nil, err
	}
	m.state.Calibration = calibrate(found, trusted)
	if !trusted {
		suspect = above(m.scores(found), suspicious)
	}
	if m.state.Examiner, err = fitExaminer(ctx, c, choose(views, suspect, func(int) bool { return true }), false); err != nil {
		return nil, nil, err
	}
	results := make([]Result, len(views))
	parallel.For(len(views), func(k int) { results[k] = m.conclude(views[k], &found[k]) })
	return m, results, nil
}

func (m *Model) findSuspects(ctx context.Context, views []*view) ([]bool, error) {
	c, suspect := m.state.Camera, make([]bool, len(views))
	for _, limit := range []float64{doubtful, suspicious} {
		found, err := crossExamine(ctx, c, views, suspect, roughFolds)
		if err != nil {
			return nil, err
		}
		m.state.Calibration = calibrate(found, false)
		suspect = above(m.scores(found), limit)
	}
	return suspect, nil
}

// crossExamine examines each view with a model of the good views in the other folds.
func crossExamine(ctx context.Context, c *camera, views []*view, suspect []bool, folds int) ([]evidence, error) {
	found, errs := make([]evidence, len(views)), make([]error, folds)
	parallel.For(folds, func(fold int) {
		others := choose(views, suspect, func(k int) bool { return k%folds != fold })
		var e *examiner
		if e, errs[fold] = fitExaminer(ctx, c, others, folds == roughFolds); errs[fold] != nil {
			return
		}
		parallel.For((len(views)-fold+folds-1)/folds, func(i int) {
			found[fold+i*folds] = e.examine(c, views[fold+i*folds])
		})
	})
	return found, cmp.Or(errs...)
}

// choose returns the views that are wanted and not suspect.
func choose(views []*view, suspect []bool, wanted func(k int) bool) (chosen []*view) {
	for k, v := range views {
		if !suspect[k] && wanted(k) {
			chosen = append(chosen, v)
		}
	}
	return chosen
}

func (m *Model) scores(found []evidence) []float64 {
	scores := make([]float64, len(found))
	for k := range found {
		scores[k] = m.score(&found[k])
	}
	return scores
}

// above marks the scores above limit, but no more than maxSuspects of them.
func above(scores []float64, limit float64) []bool {
	limit = max(limit, slices.Sorted(slices.Values(scores))[int(float64(len(scores))*(1-maxSuspects))])
	marks := make([]bool, len(scores))
	for k, score := range scores {
		marks[k] = score > limit
	}
	return marks
}
