package jpeggrid

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/detect/detecttest"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const width, height = 384, 288

var hole = image.Rect(150, 170, 230, 240)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 4)) }

// photo returns a scene that has been through one JPEG compression.
func photo(seed uint64, quality int) *raster.Image {
	return forge.Saved(forge.Landscape(seeded(seed), width, height), quality).Image
}

// repaint replaces the pixels in box by those of a scene that was never compressed.
func repaint(m *raster.Image, box image.Rectangle) {
	other := forge.Landscape(seeded(99), m.Y.W, m.Y.H)
	for x, y := range forge.Rectangle(box).Points() {
		m.Y.Row(y)[x] = other.Y.Row(y)[x]
	}
}

var harness = detecttest.Harness{Detector: Detector{}}

func TestFindsRepaintedAreaThroughEachHistory(t *testing.T) {
	for _, history := range []struct {
		first, second int
		crop          image.Point
	}{
		{75, forge.Lossless, image.Point{}},
		{95, forge.Lossless, image.Pt(3, 6)},
		{75, 90, image.Point{}},
		{55, 75, image.Point{}},
		{70, 95, image.Pt(5, 2)},
		{70, 95, image.Pt(0, 3)},
	} {
		t.Run(fmt.Sprint(history), func(t *testing.T) {
			m := photo(1, history.first)
			saved := func() *detect.Subject {
				return forge.Saved(m.Crop(image.Rectangle{history.crop, m.Bounds().Max}), history.second)
			}
			if evidence, best := harness.Run(t, saved()); best.Score > 0 || evidence.Heat.Empty() {
				t.Errorf("before the edit: score %.2f, gaps %v; want a lattice and no finding", best.Score, evidence.Gaps)
			}
			repaint(m, hole)
			_, best := harness.Run(t, saved())
			if overlap := detecttest.F1(best.Target, forge.Rectangle(hole.Sub(history.crop))); best.Score < detect.Strong || overlap < 0.8 {
				t.Errorf("score %.2f, F1 %.2f: %s", best.Score, overlap, best.Summary)
			}
		})
	}
}

func TestLooksUnderAJPEGThatLostItsHeader(t *testing.T) {
	m := photo(2, 60)
	repaint(m, hole)
	if _, best := harness.Run(t, &detect.Subject{Image: forge.Saved(m, 85).Image}); best.Score < detect.Strong {
		t.Errorf("score %.2f", best.Score)
	}
}

func TestEstimatesTheStepsOfTheFile(t *testing.T) {
	subject := forge.Saved(forge.Landscape(seeded(3), width, height), 85)
	luma := subject.Image.Crop(image.Rect(2, 5, width, height)).Y
	l := findLattice(luma, new(originCosts(luma)), nil)
	if l == nil || l.origin != image.Pt(6, 3) {
		t.Fatalf("lattice %+v, want one at (6, 3)", l)
	}
	for k, c := range l.combs {
		if want := unit * int(subject.JPEG.Steps[k]); c.step > 0 && !c.onlyZero && c.step != want {
			t.Errorf("frequency %d has the step %d, want %d", k, c.step, want)
		}
	}
}

func TestMarksTheTargetOfACopyAndNotItsSource(t *testing.T) {
	m := photo(4, 80)
	pasted := forge.Paste(m, forge.Rectangle(hole), raster.Shift(-117, 10), forge.Brush{})
	evidence, best := harness.Run(t, &detect.Subject{Image: m})
	if len(evidence.Findings) != 1 || detecttest.F1(best.Target, pasted.Target) < 0.85 {
		t.Fatalf("%d findings, the best at %v; want one at %v", len(evidence.Findings), best.Target.Box, pasted.Target.Box)
	}
	if !strings.Contains(best.Summary, "3 px to the right of and 2 px below") {
		t.Errorf("the summary does not give the displacement: %s", best.Summary)
	}
}

func TestAccusesNoInnocentImage(t *testing.T) {
	adjusted := func(change func(x, y int, level float64) float64) *raster.Image {
		m := photo(5, 70)
		for x, y := range forge.Rectangle(m.Bounds()).Points() {
			m.Y.Row(y)[x] = uint8(change(x, y, float64(m.Y.Row(y)[x])) + 0.5)
		}
		return m
	}
	framed := func(m *raster.Image) *raster.Image {
		for i, plane := range photo(6, 70).Planes() {
			for y := range plane.H {
				copy(m.Planes()[i].Row(y + 61)[43:], plane.Row(y))
			}
		}
		return m
	}
	for name, m := range map[string]*raster.Image{
		"never compressed":  forge.Landscape(seeded(7), width, height),
		"heavy":             photo(7, 15),
		"twice":             forge.Saved(photo(7, 60).Crop(image.Rect(3, 4, width, height)), 85).Image,
		"blown out":         forge.Saved(forge.BlownOut(seeded(8), width, height), 75).Image,
		"windows":           forge.Windows(seeded(9), width, height),
		"page":              forge.Saved(forge.Page(seeded(10), width, height), 75).Image,
		"chart":             forge.Saved(forge.Chart(seeded(11), width, height), 75).Image,
		"date stamp":        forge.DateStamp(seeded(12), photo(12, 75)),
		"in a screenshot":   framed(forge.Screenshot(seeded(13), 520, 420)),
		"letterboxed":       framed(raster.NewImage(width+43, 420)),
		"dimmed highlights": adjusted(func(_, _ int, level float64) float64 { return min(level, 35+0.75*level) }),
		"vignette": adjusted(func(x, y int, level float64) float64 {
			return level * min(1, 1.4-math.Hypot(float64(x)/width-0.5, float64(y)/height-0.5))
		}),
	} {
		for _, quality := range []int{forge.Lossless, 92} {
			if _, best := harness.Run(t, forge.Saved(m, quality)); best.Score >= detect.Strong {
				t.Errorf("%s at quality %d scores %.2f: %s", name, quality, best.Score, best.Summary)
			}
		}
	}
}

func TestTakesTheWordsOfALineForAWatermark(t *testing.T) {
	m := photo(20, 75)
	repaint(m, image.Rect(112, 168, 176, 200))
	if _, best := harness.Run(t, &detect.Subject{Image: m}); best.Score < detect.Strong {
		t.Errorf("one area scores %.2f: %s", best.Score, best.Summary)
	}
	repaint(m, image.Rect(200, 168, 264, 200))
	if evidence, best := harness.Run(t, &detect.Subject{Image: m}); len(evidence.Findings) != 2 || best.Score != detect.Weak {
		t.Errorf("%d areas in a line score %.2f: %s", len(evidence.Findings), best.Score, best.Summary)
	}
}

func TestHonoursIgnore(t *testing.T) {
	m := photo(14, 75)
	repaint(m, hole)
	subject := &detect.Subject{Image: m, Ignore: raster.New[uint8](width, height)}
	forge.Rectangle(hole).Paint(subject.Ignore, 1)
	if _, best := harness.Run(t, subject); best.Score > 0 {
		t.Errorf("the ignored edit scores %.2f", best.Score)
	}
}

func TestSaysWhatItCouldNotExamine(t *testing.T) {
	scene := forge.Landscape(seeded(15), width, height)
	halfBlank := scene.Crop(scene.Bounds())
	clear(halfBlank.Y.Pix[:width*height/2])
	for want, subject := range map[detect.Reason]*detect.Subject{
		detect.TooSmall:      {Image: raster.NewImage(1, 1)},
		detect.NoTrace:       {Image: scene},
		detect.TooCompressed: forge.Saved(scene, 50),
		detect.TooFlat:       {Image: forge.Saved(halfBlank, 75).Image},
	} {
		if evidence, _ := harness.Run(t, subject); len(evidence.Gaps) != 1 || evidence.Gaps[0].Reason != want {
			t.Errorf("gaps %v, want %s", evidence.Gaps, want)
		}
	}
}

func TestTakesAnySizeAndAnyHeader(t *testing.T) {
	rng := seeded(16)
	for range 40 {
		subject := &detect.Subject{Image: photo(17, 1+rng.IntN(100)).Crop(image.Rect(0, 0, 50+rng.IntN(90), 50+rng.IntN(90)))}
		subject.JPEG = &detect.JPEG{GridX: rng.IntN(side), GridY: rng.IntN(side)}
		limit := 1 << rng.IntN(17)
		for k := range subject.JPEG.Steps {
			subject.JPEG.Steps[k] = uint16(rng.IntN(limit))
		}
		if _, best := harness.Run(t, subject); best.Score >= detect.Strong {
			t.Errorf("score %.2f with the steps %v", best.Score, subject.JPEG.Steps)
		}
	}
}

func TestKeepsTheContract(t *testing.T) {
	m := photo(18, 75)
	repaint(m, hole)
	harness.CheckContract(t, m)
}

func TestHistogramSnapsEveryCoefficient(t *testing.T) {
	rng := seeded(19)
	var got histogram
	for range 50 {
		sample, step, limit := make([]simd.Spectrum, rng.IntN(99)), 1+rng.IntN(60), 1+rng.IntN(2*bins)
		var want [bins]uint16
		for i := range sample {
			v := rng.IntN(limit)
			if sample[i][7] = uint16(v); v < bins-1 {
				v = snapped(v, step)
			}
			want[min(v, bins-1)]++
		}
		if got.count(sample, 7, step); got.counts != want {
			t.Fatalf("the counts of %d values under %d differ at the step %d", len(sample), limit, step)
		}
	}
}
