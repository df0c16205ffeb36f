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
	reader  *reader
	lessons []*lesson
	rng     *rand.Rand
	// cumulative sums up the lessons' chances to be drawn.
	cumulative []float64
	// mistakes are untouched places that were lately taken for fills.
	mistakes []spot
}

// spot is a cell of a lesson.
type spot struct {
	lesson *lesson
	at     image.Point
}

func newTeacher(r *reader, lessons []*lesson, rng *rand.Rand) *teacher {
	t, sum := &teacher{reader: r, lessons: lessons, rng: rng}, 0.0
	for _, l := range lessons {
		sum += math.Sqrt(float64(len(l.truth.Pix)))
		t.cumulative = append(t.cumulative, sum)
	}
	return t
}

func (t *teacher) next() cellnet.Example {
	chosen := t.choose()
	l := chosen.lesson
	var window image.Rectangle
	window.Min.X, window.Max.X = t.span(chosen.at.X, l.cells.W)
	window.Min.Y, window.Max.Y = t.span(chosen.at.Y, l.cells.H)

	e := cellnet.Example{Grid: t.reader.grid(l.view, window)}
	e.Truth, e.Weight = l.answers(window)
	t.dropFeatures(e.Basis)
	if l.untouched {
		e.Scored = func(scores []float32) {
			const remembered = 300
			if worst := slices.Max(scores); worst > 0 {
				cell := slices.Index(scores, worst) / kinds
				at := window.Min.Add(image.Pt(cell%window.Dx(), cell/window.Dx()))
				t.mistakes = append(t.mistakes[max(len(t.mistakes)-remembered, 0):], spot{l, at})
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
	i, _ := slices.BinarySearch(t.cumulative, t.rng.Float64()*t.cumulative[len(t.lessons)-1])
	l := t.lessons[i]
	if len(l.filled) > 0 && t.rng.Float64() < inFillShare {
		return spot{l, l.filled[t.rng.IntN(len(l.filled))]}
	}
	return spot{l, image.Pt(t.rng.IntN(l.cells.W), t.rng.IntN(l.cells.H))}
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
func (l *lesson) answers(window image.Rectangle) (truth, weights []float32) {
	shares, filled := l.truth.Crop(window), 0.0
	for _, share := range shares.Pix {
		filled += float64(share) / 255
	}
	// A fill of more cells than usual counts for more than a small one, but not by its area.
	const usualFill, sizePower = 100, 0.35
	weight := float32(min(1, math.Pow(usualFill/(filled+1), sizePower)))
	byKind := [kinds]float32{Smooth: 2 * weight, Textured: weight}

	truth, weights = make([]float32, kinds*len(shares.Pix)), make([]float32, kinds*len(shares.Pix))
	for i, share := range shares.Pix {
		switch at := kinds*i + int(l.kind); {
		case share == 0:
			copy(weights[kinds*i:], byKind[:])
		case !blank(l.cells.At(window.Min.X+i%shares.W, window.Min.Y+i/shares.W)):
			truth[at], weights[at] = float32(share)/255, byKind[l.kind]
		}
	}
	return truth, weights
}
