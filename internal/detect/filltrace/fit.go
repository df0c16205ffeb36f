package filltrace

import (
	"context"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/simd"
)

// fit returns a model that is not yet calibrated. Each of its two readers takes so many steps.
func fit(ctx context.Context, samples []*Sample, steps int, tick func()) (m *Model, err error) {
	var brief, full []*lesson
	for _, s := range samples {
		brief, full = append(brief, &s.brief), append(full, &s.full)
	}
	// Weights that decay this fast keep a network from learning the few scenes of
	// neural fills by heart. Chosen on held-out scenes, as the teacher's constants are.
	schedule := cellnet.Schedule{Steps: steps, Batch: 4, Rate: 3e-3, Decay: 0.3, Tick: tick}
	m = &Model{rules: currentRules}
	if m.examiner, err = fitReader(ctx, full, true, schedule); err == nil {
		m.scout, err = fitReader(ctx, brief, false, schedule)
	}
	return m, err
}

// readers counts the scout and the examiner.
const readers = 2

// fitReader takes lessons that all have descriptors of one bank.
func fitReader(ctx context.Context, lessons []*lesson, withChain bool, schedule cellnet.Schedule) (r *reader, err error) {
	rng, size := rand.New(rand.NewPCG(1, 1)), lessons[0].cells.Size
	patches := drawPatches(lessons, rng)
	own, contrast := simd.NewMatrix(len(patches), size), simd.NewMatrix(len(patches), size)
	for i, p := range patches {
		raw := p.read().Row(0)
		copy(own.Row(i), raw)
		copy(contrast.Row(i), raw)
		for term, value := range raw[size:] {
			simd.Axpy(contrast.Row(i), -value, p.lesson.baseline.Row(term))
		}
	}
	r = &reader{whitening: fitWhitening(own, contrast)}
	if withChain {
		if r.chain, err = fitChain(patches, r.whitening); err != nil {
			return nil, err
		}
	}
	r.net = cellnet.New(r.features(), rng)
	return r, r.net.Train(ctx, schedule, newTeacher(r, lessons, rng).next)
}

// drawPatches draws as many from each lesson, half of them in its fill.
func drawPatches(lessons []*lesson, rng *rand.Rand) (patches []patch) {
	const wanted, mostEach = 30000, 200
	for _, l := range lessons {
		for i := range min(wanted/len(lessons)+2, mostEach) {
			middle := image.Pt(rng.IntN(l.cells.W), rng.IntN(l.cells.H))
			if i%2 == 0 && len(l.filled) > 0 {
				middle = l.filled[rng.IntN(len(l.filled))]
			}
			box := image.Rectangle{middle, middle.Add(image.Pt(1, 1))}.Inset(-patchSide / 2)
			if !box.In(l.truth.Bounds()) {
				continue
			}
			if shares := l.truth.Crop(box).Pix; slices.Min(shares) >= 128 || slices.Max(shares) == 0 {
				patches = append(patches, patch{l, box.Min, shares[0] > 0})
			}
		}
	}
	return patches
}
