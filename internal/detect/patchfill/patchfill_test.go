package patchfill

import (
	"bytes"
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/detect/detecttest"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/raster"
)

const width, height = 400, 320

var (
	exemplar     = forge.Mosaic{Radius: 5, Spacing: 5, Reach: 22, Tries: 200, Reuse: true}
	contentAware = forge.Mosaic{Radius: 4, Spacing: 3, Reach: 120, Tries: 100, Loyalty: 0.5, Softness: 0.5}
	brush        = forge.Mosaic{Radius: 14, Spacing: 14, Reach: 120, Tries: 16, Loyalty: 0.3, Softness: 0.3}
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 5)) }

func disc(x, y, radius int) raster.Region {
	r := raster.Region{Box: image.Rect(x, y, x, y).Inset(-radius), Mask: raster.New[uint8](2*radius, 2*radius)}
	for i := range r.Mask.Pix {
		if dx, dy := i%r.Mask.W-radius, i/r.Mask.W-radius; dx*dx+dy*dy < radius*radius {
			r.Mask.Pix[i] = 255
		}
	}
	return r
}

// filled returns a landscape with a hole in its ground.
func filled(seed uint64, how forge.Mosaic) (*raster.Image, raster.Region) {
	m, hole := forge.Landscape(seeded(seed), width, height), disc(220, 220, 48)
	how.Fill(seeded(seed), m, hole)
	return m, hole
}

var harness = detecttest.Harness{Detector: Detector{}}

func everywhere(bounds image.Rectangle) focus {
	f := newFocus(bounds)
	f.add(f.Bounds())
	return f
}

func surveyAll(t *testing.T, m *raster.Image) *survey {
	return newPlanes(m.Y, nil).survey(t.Context(), raster.New[float32](m.Y.W/squareSide, m.Y.H/squareSide), everywhere(m.Bounds()))
}

func TestModelFitsTheFeatures(t *testing.T) {
	if file, err := builtIn().encode(); err != nil || !bytes.Equal(file, weights) {
		t.Errorf("model.bin has %d bytes, want %d: rebuild it (%v)", len(weights), len(file), err)
	}
	m, _ := filled(1, exemplar)
	s := surveyAll(t, m)
	if got := len(s.appendCell(nil, 3, 4)); got != cellFeatures {
		t.Errorf("a cell has %d features, want %d", got, cellFeatures)
	}
	glances := scouting{s.planes, 1, 1, []glance{{whole: noMatch}}}
	for _, whole := range []match{noMatch, {best: offset{9, 9}}} {
		glances.glances[0].whole = whole
		if got := len(glances.appendSquare(nil, new(candidates), 0, 0)); got != glanceFeatures {
			t.Errorf("a square has %d features, want %d", got, glanceFeatures)
		}
	}
}

func TestScoutPointsToTheFillAndLittleElse(t *testing.T) {
	m, hole := filled(14, exemplar)
	subject := forge.Saved(m, 85)
	hunches, err := builtIn().hunches(t.Context(), newPlanes(subject.Image.Y, subject.JPEG), subject)
	if err != nil {
		t.Fatal(err)
	}
	where := shortlist(m.Bounds(), hunches, worthALook, 1)
	for x, y := range hole.Points() {
		if !where.has(x, y) {
			t.Fatalf("(%d, %d) is out of focus", x, y)
		}
	}
	if squares := (raster.Region{Mask: where.Bytes}).Area(); 4*squares > len(where.Pix) {
		t.Errorf("%d of %d squares are in focus", squares, len(where.Pix))
	}
}

func TestFindsEachKindOfFill(t *testing.T) {
	for name, how := range map[string]forge.Mosaic{"exemplar": exemplar, "content-aware": contentAware, "brush": brush} {
		m, hole := filled(2, how)
		for _, quality := range []int{forge.Lossless, 90} {
			_, best := harness.Run(t, forge.Saved(m, quality))
			if overlap := detecttest.F1(best.Target, hole); best.Score < detect.Strong || overlap < 0.75 {
				t.Errorf("%s at quality %d: score %.2f, F1 %.2f: %s", name, quality, best.Score, overlap, best.Summary)
			}
			if best.Source.Overlap(best.Target) > 0 || name == "brush" && best.Source.Area() < hole.Area()/4 {
				t.Errorf("%s at quality %d: %d px of source, %d of them in the target", name, quality, best.Source.Area(), best.Source.Overlap(best.Target))
			}
		}
	}
}

func TestFindsAFillInALargePhoto(t *testing.T) {
	m, hole := forge.Landscape(seeded(3), 2000, 1400), disc(1300, 900, 230)
	exemplar.Fill(seeded(3), m, hole)
	_, best := harness.Run(t, &detect.Subject{Image: m})
	if overlap := detecttest.F1(best.Target, hole); best.Score < detect.Strong || overlap < 0.85 {
		t.Errorf("score %.2f, F1 %.2f", best.Score, overlap)
	}
}

func TestSearchFindsTheOffsetOfAPiece(t *testing.T) {
	const x, y = 252, 220
	// One is within the sweep's reach, and the other only in the index.
	for want, radius := range map[offset]int{{15, -14}: 10, {-131, 20}: 16} {
		m := forge.Landscape(seeded(4), width, height)
		forge.Paste(m, disc(x+int(want.x), y+int(want.y), radius), raster.Shift(float64(-want.x), float64(-want.y)), forge.Brush{})
		s := surveyAll(t, m)
		if got := s.fields[1].at(x/cellSide, y/cellSide); got.best != want {
			t.Errorf("got %+v, want %v", *got, want)
		}
	}
}

func TestFocusDoesNotChangeWhatIsSwept(t *testing.T) {
	m, _ := filled(5, exemplar)
	where, rng := newFocus(m.Bounds()), seeded(5)
	for i := range where.Pix {
		where.Pix[i] = uint8(rng.IntN(3) / 2)
	}
	all, part := sweepNearby(t.Context(), m.Y, everywhere(m.Bounds())), sweepNearby(t.Context(), m.Y, where)
	for i := range all.blocks {
		if where.has(i%all.w*blockSide, i/all.w*blockSide) && (all.blocks[i] != part.blocks[i] || all.patches[i] != part.patches[i]) {
			t.Fatalf("block (%d, %d) differs", i%all.w, i/all.w)
		}
	}
}

func TestLeavesAPlainCopyToTheCloneDetector(t *testing.T) {
	turned := raster.Shift(-100, -220).Then(raster.Rotation(0.08)).Then(raster.Shift(290, 230))
	for _, transform := range []raster.Affine{raster.Shift(181, 13), turned} {
		m := forge.Landscape(seeded(6), width, height)
		forge.Paste(m, disc(100, 220, 50), transform, forge.Brush{})
		if _, best := harness.Run(t, forge.Saved(m, 90)); best.Score >= detect.Strong {
			t.Errorf("score %.2f: %s", best.Score, best.Summary)
		}
	}
}

func TestTellsASlantedRowFromAFill(t *testing.T) {
	linksOf := func(offsets ...offset) (links []link) {
		for _, d := range offsets {
			links = append(links, link{offset: d})
		}
		return links
	}
	if share := inSlantedRows(linksOf(offset{2, -7}, offset{-2, 7}, offset{4, -14}, offset{-4, 13}, offset{9, 3})); share != 0.8 {
		t.Errorf("%.2f of a row's links run both ways, want 0.8", share)
	}
	if share := inSlantedRows(linksOf(offset{2, -7}, offset{2, -7}, offset{4, -14}, offset{6, -21}, offset{9, 3})); share != 0 {
		t.Errorf("%.2f of a fill's links run both ways, want 0", share)
	}
}

func TestAccusesNoInnocentImage(t *testing.T) {
	checkerboard := func(_ *rand.Rand, w, h int) *raster.Image {
		m := raster.NewImage(w, h)
		for i := range m.Y.Pix {
			m.Y.Pix[i], m.Cb.Pix[i], m.Cr.Pix[i] = uint8(40+170*((i%w/13+i/w/13)%2)), 128, 128
		}
		return m
	}
	changed := func(change func(*rand.Rand, *raster.Image) *raster.Image) func(*rand.Rand, int, int) *raster.Image {
		return func(rng *rand.Rand, w, h int) *raster.Image { return change(rng, forge.Landscape(rng, w, h)) }
	}
	for name, scene := range map[string]func(*rand.Rand, int, int) *raster.Image{
		"landscape": forge.Landscape, "blown out": forge.BlownOut, "windows": forge.Windows, "tiles": forge.Tiles, "fence": forge.Fence,
		"page": forge.Page, "receipt": forge.Receipt, "screenshot": forge.Screenshot, "chart": forge.Chart,
		"checkerboard": checkerboard, "emblem": forge.Emblem, "date stamp": changed(forge.DateStamp), "marked": changed(forge.Marked),
		"posterised": changed(forge.Posterised), "before and after": changed(forge.BeforeAndAfter),
	} {
		m := scene(seeded(7), width, height)
		for _, quality := range []int{forge.Lossless, 85, 30} {
			if _, best := harness.Run(t, forge.Saved(m, quality)); best.Score >= detect.Strong {
				t.Errorf("%s at quality %d scores %.2f at %v", name, quality, best.Score, best.Target.Box)
			}
		}
	}
}

func TestHonoursIgnore(t *testing.T) {
	m, hole := filled(8, exemplar)
	subject := &detect.Subject{Image: m, Ignore: raster.New[uint8](width, height)}
	hole.Grown(16, m.Bounds()).Paint(subject.Ignore, 1)
	if _, best := harness.Run(t, subject); best.Score >= detect.Weak {
		t.Errorf("the ignored fill scores %.2f", best.Score)
	}
}

func TestSaysWhatItCouldNotExamine(t *testing.T) {
	for want, subject := range map[detect.Reason]*detect.Subject{
		detect.TooSmall:      {Image: raster.NewImage(500, 1)},
		detect.TooFlat:       {Image: raster.NewImage(width, height)},
		detect.TooCompressed: forge.Saved(forge.Landscape(seeded(9), width, height), 40),
	} {
		if evidence, _ := harness.Run(t, subject); !slices.ContainsFunc(evidence.Gaps, func(g detect.Gap) bool { return g.Reason == want }) {
			t.Errorf("gaps %v, want %s", evidence.Gaps, want)
		}
	}
}

func TestTakesAnySize(t *testing.T) {
	rng := seeded(10)
	sizes := []image.Point{{70_000, minSide}, {minSide, 70_000}}
	for i := range 34 {
		sizes = append(sizes, image.Pt(minSide+i, minSide+rng.IntN(70)))
	}
	for _, size := range sizes {
		m := raster.NewImage(size.X, size.Y)
		for i := range m.Y.Pix {
			m.Y.Pix[i] = uint8(100 + rng.IntN(32))
		}
		if _, best := harness.Run(t, &detect.Subject{Image: m}); best.Score >= detect.Weak {
			t.Errorf("noise of %v px scores %.2f", size, best.Score)
		}
	}
}

func TestKeepsTheContract(t *testing.T) {
	m, _ := filled(11, contentAware)
	harness.CheckContract(t, m)
}

func TestAnEarlierImageLeavesNoTrace(t *testing.T) {
	m, _ := filled(12, brush)
	want := (&planes{}).of(m.Y, nil).scout(t.Context())
	other := forge.Saved(forge.Landscape(seeded(12), width+37, height+11), 60)
	if got := newPlanes(other.Image.Y, other.JPEG).of(m.Y, nil).scout(t.Context()); !bytes.Equal(got.values, want.values) {
		t.Error("the features depend on what the memory held before")
	}
}

func TestTrainingLearnsItsLessonsAndRepeatsItself(t *testing.T) {
	m, hole := filled(13, exemplar)
	// The judges see only what the scout cannot clear, such as a plain copy.
	copied := forge.Landscape(seeded(15), width, height)
	forge.Paste(copied, disc(100, 220, 50), raster.Shift(181, 13), forge.Brush{})
	pictures := []Picture{{Luma: m.Y, Hole: hole}, {Luma: copied.Y}}
	train := func(steps int) []byte {
		file, err := Train(t.Context(), seeded(13), pictures, steps)
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	first := train(4)
	if runtime.GOMAXPROCS(3); !bytes.Equal(first, train(4)) {
		t.Error("a second training gives other weights")
	}
	learnt, err := decodeModel(train(100))
	if err != nil {
		t.Fatal(err)
	}
	subject, p := &detect.Subject{Image: m}, newPlanes(m.Y, nil)
	hunches, _ := learnt.hunches(t.Context(), p, subject)
	odds, _ := learnt.judge(t.Context(), p.survey(t.Context(), hunches, everywhere(m.Bounds())), subject)
	for side, grid := range map[int]raster.Floats{squareSide: hunches, cellSide: odds} {
		if inside, outside := grid.Row(220 / side)[220/side], grid.Row(220 / side)[40/side]; inside < outside+1 {
			t.Errorf("log odds of %.1f in the hole and %.1f beside it, for %d px", inside, outside, side)
		}
	}
}
