package filltrace

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/simd"
)

// teacher chooses the windows that the network learns from.
type teacher struct {
	model   *Model
	samples []*Sample
	rng     *rand.Rand
	// cumulative sums up the samples' chances to be drawn.
	cumulative []float64
	// mistakes are untouched places that were lately taken for fills.
	mistakes []spot
}

// spot is a cell of a sample.
type spot struct {
	sample *Sample
	at     image.Point
}

func newTeacher(m *Model, samples []*Sample, rng *rand.Rand) *teacher {
	t, sum := &teacher{model: m, samples: samples, rng: rng}, 0.0
	for _, s := range samples {
		sum += math.Sqrt(float64(len(s.truth.Pix)))
		t.cumulative = append(t.cumulative, sum)
	}
	return t
}

func (t *teacher) next() cellnet.Example {
	chosen := t.choose()
	s := chosen.sample
	var window image.Rectangle
	window.Min.X, window.Max.X = t.span(chosen.at.X, s.cells.W)
	window.Min.Y, window.Max.Y = t.span(chosen.at.Y, s.cells.H)

	e := cellnet.Example{Grid: t.model.grid(s.view, window)}
	e.Truth, e.Weight = s.answers(window)
	t.dropFeatures(e.Basis)
	if s.untouched() {
		e.Scored = func(scores []float32) {
			const remembered = 300
			if worst := slices.Max(scores); worst > 0 {
				cell := slices.Index(scores, worst) / kinds
				at := window.Min.Add(image.Pt(cell%window.Dx(), cell/window.Dx()))
				t.mistakes = append(t.mistakes[max(len(t.mistakes)-remembered, 0):], spot{s, at})
			}
		}
	}
	return e
}

func (t *teacher) choose() spot {
	const repeatedShare, inFillShare = 0.12, 0.8
	if n := len(t.mistakes); n > 0 && t.rng.Float64() < repeatedShare {
		i := t.rng.IntN(n)
		chosen := t.mistakes[i]
		t.mistakes = slices.Delete(t.mistakes, i, i+1)
		return chosen
	}
	i, _ := slices.BinarySearch(t.cumulative, t.rng.Float64()*t.cumulative[len(t.samples)-1])
	s := t.samples[i]
	if len(s.filled) > 0 && t.rng.Float64() < inFillShare {
		return spot{s, s.filled[t.rng.IntN(len(s.filled))]}
	}
	return spot{s, image.Pt(t.rng.IntN(s.cells.W), t.rng.IntN(s.cells.H))}
}

// span returns a random stretch of cells around at, within [0, n).
func (t *teacher) span(at, n int) (from, to int) {
	const shortest, longest = 24, 48
	length := min(shortest+t.rng.IntN(longest-shortest+1), n)
	from = min(max(at-length/4-t.rng.IntN(length/2+1), 0), n-length)
	return from, from + length
}

// dropFeatures hides a few features, so that the network leans on none alone.
func (t *teacher) dropFeatures(basis simd.Matrix) {
	const dropped = 0.15
	gains := make([]float32, basis.Cols)
	for j := range gains {
		if t.rng.Float64() >= dropped {
			gains[j] = 1 / (1 - dropped)
		}
	}
	for i := range basis.Rows {
		simd.Multiply(basis.Row(i), basis.Row(i), gains)
	}
}

// answers returns the right scores of a window, and how much each counts. Inside a
// fill of one kind, the other kind's score may be anything.
func (s *Sample) answers(window image.Rectangle) (truth, weights []float32) {
	shares, filled := s.truth.Crop(window), 0.0
	for _, share := range shares.Pix {
		filled += float64(share) / 255
	}
	// A fill of more cells than usual counts for more than a small one, but not by its area.
	const usualFill, sizePower = 100, 0.35
	weight := float32(min(1, math.Pow(usualFill/(filled+1), sizePower)))
	byKind := [kinds]float32{Smooth: 2 * weight, Textured: weight}

	truth, weights = make([]float32, kinds*len(shares.Pix)), make([]float32, kinds*len(shares.Pix))
	for i, share := range shares.Pix {
		switch at := kinds*i + int(s.kind); {
		case share == 0:
			copy(weights[kinds*i:], byKind[:])
		case !blank(s.cells.At(window.Min.X+i%shares.W, window.Min.Y+i/shares.W)):
			truth[at], weights[at] = float32(share)/255, byKind[s.kind]
		}
	}
	return truth, weights
}
