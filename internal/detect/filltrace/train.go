package filltrace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// Options steers training. The zero value is usable.
type Options struct {
	// Steps is how long each network learns. By default it grows with the number of samples.
	Steps int
	// Progress, if not nil, is called up to Stages times as the work goes on, never concurrently.
	Progress func()
}

// Stages is the number of equal parts that Options.Progress counts.
const Stages = 100

// Outcome is how a sample fared with a model that had not seen its group.
type Outcome struct {
	// Score is that of the best finding.
	Score float64
	// F1 compares the pixels of the Strong findings with the mask.
	F1 float64
}

const folds = 3

// Train fits a model, and sets its scales by cross-validation with each group kept
// whole. It returns each sample's outcome in that cross-validation. The same samples
// give the same model on any number of cores.
func Train(ctx context.Context, samples []*Sample, opts Options) (*Model, []Outcome, error) {
	fold, err := deal(samples)
	if err != nil {
		return nil, nil, err
	}
	// With more, a network learns a few scenes by heart.
	const stepsPerSample, fewestSteps, mostSteps = 2, 2000, 40000
	steps := cmp.Or(opts.Steps, min(max(stepsPerSample*len(samples), fewestSteps), mostSteps))
	tick := ticker(readers*folds*steps, opts.Progress)

	// The last model leaves out no fold.
	var models [folds + 1]*Model
	var failures [folds + 1]error
	areas := make([][]area, len(samples))
	parallel.For(len(models), func(job int) {
		k := len(models) - 1 - job
		var seen []*Sample
		for i, s := range samples {
			if fold[i] != k {
				seen = append(seen, s)
			}
		}
		models[k], failures[k] = fit(ctx, seen, max(steps*len(seen)/len(samples), 1), tick)
		for i, s := range samples {
			if fold[i] == k && failures[k] == nil {
				var o odds
				if o, failures[k] = models[k].score(ctx, s.picture); failures[k] == nil {
					areas[i] = models[k].areas(o)
				}
			}
		}
	})
	if err := cmp.Or(failures[:]...); err != nil {
		return nil, nil, err
	}
	model := models[folds]
	model.calibrate(samples, areas)
	outcomes := make([]Outcome, len(samples))
	parallel.For(len(samples), func(i int) { outcomes[i] = model.outcome(samples[i], areas[i]) })
	return model, outcomes, nil
}

// deal gives each scene to a fold in turn, those with the most fills first, so that
// all folds have about as many.
func deal(samples []*Sample) ([]int, error) {
	type scene struct{ fills, untouched, fold int }
	var scenes []*scene
	sceneOf, named := make([]*scene, len(samples)), map[string]*scene{}
	var withFills, withUntouched int
	for i, s := range samples {
		if named[s.group] == nil || s.group == "" {
			named[s.group] = new(scene)
			scenes = append(scenes, named[s.group])
		}
		if sceneOf[i] = named[s.group]; s.untouched() {
			sceneOf[i].untouched++
		} else {
			sceneOf[i].fills++
		}
	}
	slices.SortStableFunc(scenes, func(a, b *scene) int { return b.fills - a.fills })
	for i, s := range scenes {
		s.fold = i % folds
		withFills, withUntouched = withFills+min(s.fills, 1), withUntouched+min(s.untouched, 1)
	}
	if min(withFills, withUntouched) < folds {
		return nil, fmt.Errorf("training needs fills in %d scenes or more, and untouched images of as many: it has %d and %d", folds, withFills, withUntouched)
	}
	fold := make([]int, len(samples))
	for i, s := range sceneOf {
		fold[i] = s.fold
	}
	return fold, nil
}

// calibrate sets the scales from the areas that were found in untouched images.
func (m *Model) calibrate(samples []*Sample, areas [][]area) {
	for kind := range m.scales {
		var peaks []float64
		for i, s := range samples {
			if !s.untouched() {
				continue
			}
			peak := 0.0
			for _, a := range areas[i] {
				if a.kind == Kind(kind) {
					peak = max(peak, a.strength)
				}
			}
			peaks = append(peaks, peak)
		}
		m.scales[kind] = scaleFor(peaks)
	}
}

// scaleFor takes the greatest strength in each untouched image. There are never
// enough to count a rate of 1 in 800, so it fits an exponential tail to the highest.
func scaleFor(peaks []float64) detect.Scale {
	const (
		// The kinds share the detector's allowance.
		strongRate, weakRate    = 1. / 800 / kinds, 1. / 80 / kinds
		tailShare, shortestTail = 0.02, 5
		// The tail counts one more image that lies this far out, so that a few
		// quiet images do not pass for proof that none is ever loud.
		assumedExcess = 1
	)
	slices.Sort(peaks)
	n := min(max(int(tailShare*float64(len(peaks))), shortestTail), len(peaks)-1)
	start, excess, count := peaks[len(peaks)-n-1], float64(assumedExcess), 1.0
	for _, peak := range peaks[len(peaks)-n:] {
		if peak > start {
			excess, count = excess+peak-start, count+1
		}
	}
	at := func(rate float64) float64 {
		return start + excess/count*math.Log(count/float64(len(peaks))/rate)
	}
	// However quiet they are, a finding must be likely by the networks' own odds.
	const leastWeak, leastGap = 0.5, 1
	weak := max(at(weakRate), leastWeak)
	return detect.Scale{Faint: weak / 2, Weak: weak, Strong: max(at(strongRate), weak+leastGap)}
}

func (m *Model) outcome(s *Sample, areas []area) (o Outcome) {
	var marked raster.Region
	for _, a := range m.choose(areas) {
		if o.Score = max(o.Score, a.score); a.score >= detect.Strong {
			marked = marked.Union(a.pixels(s.size))
		}
	}
	o.F1 = 2 * float64(marked.Overlap(s.hole)) / float64(max(marked.Area()+s.hole.Area(), 1))
	return o
}

// ticker returns a function to call after each of so many steps.
func ticker(steps int, progress func()) func() {
	var lock sync.Mutex
	done, told := 0, 0
	return func() {
		lock.Lock()
		defer lock.Unlock()
		for done++; progress != nil && told < min(Stages*done/steps, Stages); told++ {
			progress()
		}
	}
}
