package filltrace

import (
	"context"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/feature/residual"
	"github.com/pentimento/pentimento/internal/simd"
)

// fit returns a model that is not yet calibrated.
func fit(ctx context.Context, samples []*Sample, steps int, tick func()) (*Model, error) {
	rng := rand.New(rand.NewPCG(1, 1))
	patches := drawPatches(samples, rng)
	if !slices.ContainsFunc(patches, func(p patch) bool { return p.filled }) {
		return nil, errNoFills
	}
	own, contrast := simd.NewMatrix(len(patches), residual.Size), simd.NewMatrix(len(patches), residual.Size)
	for i, p := range patches {
		raw := p.read().Row(0)
		copy(own.Row(i), raw)
		copy(contrast.Row(i), raw)
		for term, value := range raw[residual.Size:] {
			simd.Axpy(contrast.Row(i), -value, p.sample.baseline.Row(term))
		}
	}
	m := &Model{whitening: fitWhitening(own, contrast), net: cellnet.New(features, rng)}
	var err error
	if m.chain, err = fitChain(patches, m.whitening); err != nil {
		return nil, err
	}
	// Weights that decay this fast keep the network from learning the few scenes of
	// neural fills by heart. Chosen on held-out scenes, as the teacher's constants are.
	schedule := cellnet.Schedule{Steps: steps, Batch: 4, Rate: 3e-3, Decay: 0.3, Tick: tick}
	return m, m.net.Train(ctx, schedule, newTeacher(m, samples, rng).next)
}

// drawPatches draws as many from each sample, half of them in its fill.
func drawPatches(samples []*Sample, rng *rand.Rand) (patches []patch) {
	const wanted, mostEach = 30000, 200
	for _, s := range samples {
		for i := range min(wanted/len(samples)+2, mostEach) {
			middle := image.Pt(rng.IntN(s.cells.W), rng.IntN(s.cells.H))
			if i%2 == 0 && len(s.filled) > 0 {
				middle = s.filled[rng.IntN(len(s.filled))]
			}
			box := image.Rectangle{middle, middle.Add(image.Pt(1, 1))}.Inset(-patchSide / 2)
			if !box.In(s.truth.Bounds()) {
				continue
			}
			if shares := s.truth.Crop(box).Pix; slices.Min(shares) >= 128 || slices.Max(shares) == 0 {
				patches = append(patches, patch{s, box.Min, shares[0] > 0})
			}
		}
	}
	return patches
}
