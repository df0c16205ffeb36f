package outlier

import (
	"cmp"
	"context"
	"slices"

	"github.com/pentimento/pentimento/internal/parallel"
)

const folds = 5

// suspicions are the scores above which images are left out of the next fit, when
// none is known to be good. At first many outliers hide each other, so all that
// are worse than usual go; the good ones among them come back in the next round.
var suspicions = []float64{0, 2, 3}

// fit returns a model, and the held-out result of each picture.
func fit(ctx context.Context, pictures []*picture, method Method, rate float64, trusted bool) (*Model, []Result, error) {
	c, views, err := newCamera(ctx, pictures, method)
	if err != nil {
		return nil, nil, err
	}
	m := &Model{state{Camera: c, Rate: rate}}
	suspect := make([]bool, len(views))
	for round := 0; round < len(suspicions) && !trusted && method == Auto; round++ {
		found, err := crossExamine(ctx, c, views, suspect, true)
		if err != nil {
			return nil, nil, err
		}
		m.state.Calibration = calibrate(found, trusted)
		suspect = m.suspects(found, suspicions[round])
	}
	found, err := crossExamine(ctx, c, views, suspect, false)
	if err != nil {
		return nil, nil, err
	}
	m.state.Calibration = calibrate(found, trusted)
	if !trusted {
		suspect = m.suspects(found, suspicions[len(suspicions)-1])
	}
	if m.state.Examiner, err = fitExaminer(ctx, c, choose(views, suspect, -1), false); err != nil {
		return nil, nil, err
	}
	results := make([]Result, len(views))
	parallel.For(len(views), func(k int) { results[k] = m.conclude(views[k], &found[k]) })
	return m, results, nil
}

// crossExamine examines each view with a model of the good views in the other folds.
func crossExamine(ctx context.Context, c *camera, views []*view, suspect []bool, rough bool) ([]evidence, error) {
	found := make([]evidence, len(views))
	var errs [folds]error
	parallel.For(folds, func(fold int) {
		var e *examiner
		if e, errs[fold] = fitExaminer(ctx, c, choose(views, suspect, fold), rough); errs[fold] != nil {
			return
		}
		parallel.For((len(views)-fold+folds-1)/folds, func(i int) {
			found[fold+i*folds] = e.examine(c, views[fold+i*folds])
		})
	})
	return found, cmp.Or(errs[:]...)
}

// choose returns the views that are neither suspect nor in the fold.
func choose(views []*view, suspect []bool, fold int) (chosen []*view) {
	for k, v := range views {
		if !suspect[k] && k%folds != fold {
			chosen = append(chosen, v)
		}
	}
	return chosen
}

// suspects marks the images that score above limit, but never more than the worst 40 %.
func (m *Model) suspects(found []evidence, limit float64) []bool {
	worst := make([]float64, len(found))
	for k := range found {
		_, worst[k] = m.worst(&found[k])
	}
	limit = max(limit, slices.Sorted(slices.Values(worst))[len(worst)*60/100])
	suspect := make([]bool, len(found))
	for k, score := range worst {
		suspect[k] = score > limit
	}
	return suspect
}
