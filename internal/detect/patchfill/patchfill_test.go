package patchfill

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/detect"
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

func run(t *testing.T, subject *detect.Subject) (evidence detect.Evidence, best detect.Finding) {
	t.Helper()
	evidence, err := Detector{}.Detect(t.Context(), subject)
	if err != nil {
		t.Fatal(err)
	}
	if len(evidence.Findings) > 0 {
		best = evidence.Findings[0]
	}
	return evidence, best
}

func f1(a, b raster.Region) float64 { return 2 * float64(a.Overlap(b)) / float64(a.Area()+b.Area()) }

func TestModelFitsTheFeatures(t *testing.T) {
	if want := 4 * netCount * len(cellnet.Blank(featureCount).Weights); len(weights) != want {
		t.Errorf("model.bin has %d bytes, want %d: rebuild it", len(weights), want)
	}
	m, _ := filled(1, exemplar)
	s := newPlanes(m).survey(t.Context(), everywhere(m.Bounds()))
	if got := len(s.appendCell([]float32{0, 0}, 3, 4)); got != featureCount {
		t.Errorf("a cell has %d features, want %d", got, featureCount)
	}
}

func TestFindsEachKindOfFill(t *testing.T) {
	for name, how := range map[string]forge.Mosaic{"exemplar": exemplar, "content-aware": contentAware, "brush": brush} {
		m, hole := filled(2, how)
		for _, quality := range []int{forge.Lossless, 90} {
			_, best := run(t, forge.Saved(m, quality))
			if overlap := f1(best.Target, hole); best.Score < detect.Strong || overlap < 0.75 {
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
	_, best := run(t, &detect.Subject{Image: m})
	if overlap := f1(best.Target, hole); best.Score < detect.Strong || overlap < 0.85 {
		t.Errorf("score %.2f, F1 %.2f", best.Score, overlap)
	}
}

func TestSearchFindsTheOffsetOfAPiece(t *testing.T) {
	const x, y = 252, 220
	// One is within the sweep's reach, and the other only in the index.
	for want, radius := range map[offset]int{{15, -14}: 10, {-131, 20}: 16} {
		m := forge.Landscape(seeded(4), width, height)
		forge.Paste(m, disc(x+int(want.x), y+int(want.y), radius), raster.Shift(float64(-want.x), float64(-want.y)), forge.Brush{})
		s := newPlanes(m).survey(t.Context(), everywhere(m.Bounds()))
		if got := s.fields[1].at(x/cellSide, y/cellSide); got.best != want {
			t.Errorf("got %+v, want %v", *got, want)
		}
	}
}

func TestFocusDoesNotChangeWhatIsSwept(t *testing.T) {
	m, _ := filled(5, exemplar)
	where := stripes(m.Bounds())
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
		if _, best := run(t, forge.Saved(m, 90)); best.Score >= detect.Strong {
			t.Errorf("score %.2f: %s", best.Score, best.Summary)
		}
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
	stamped := func(rng *rand.Rand, w, h int) *raster.Image { return forge.DateStamp(rng, forge.Landscape(rng, w, h)) }
	for name, scene := range map[string]func(*rand.Rand, int, int) *raster.Image{
		"landscape": forge.Landscape, "blown out": forge.BlownOut, "windows": forge.Windows, "tiles": forge.Tiles, "fence": forge.Fence,
		"page": forge.Page, "receipt": forge.Receipt, "screenshot": forge.Screenshot, "chart": forge.Chart,
		"checkerboard": checkerboard, "date stamp": stamped,
	} {
		m := scene(seeded(7), width, height)
		for _, quality := range []int{forge.Lossless, 85, 30} {
			if _, best := run(t, forge.Saved(m, quality)); best.Score >= detect.Strong {
				t.Errorf("%s at quality %d scores %.2f at %v", name, quality, best.Score, best.Target.Box)
			}
		}
	}
}

func TestHonoursIgnore(t *testing.T) {
	m, hole := filled(8, exemplar)
	subject := &detect.Subject{Image: m, Ignore: raster.New[uint8](width, height)}
	hole.Grown(16, m.Bounds()).Paint(subject.Ignore, 1)
	if _, best := run(t, subject); best.Score >= detect.Weak {
		t.Errorf("the ignored fill scores %.2f", best.Score)
	}
}

func TestSaysWhatItCouldNotExamine(t *testing.T) {
	for want, subject := range map[detect.Reason]*detect.Subject{
		detect.TooSmall:      {Image: raster.NewImage(500, 1)},
		detect.TooFlat:       {Image: raster.NewImage(width, height)},
		detect.TooCompressed: forge.Saved(forge.Landscape(seeded(9), width, height), 40),
	} {
		if evidence, _ := run(t, subject); !slices.ContainsFunc(evidence.Gaps, func(g detect.Gap) bool { return g.Reason == want }) {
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
		if _, best := run(t, &detect.Subject{Image: m}); best.Score >= detect.Weak {
			t.Errorf("noise of %v px scores %.2f", size, best.Score)
		}
	}
}

func TestIsTheSameOnAnyNumberOfCores(t *testing.T) {
	m, _ := filled(11, contentAware)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, _ := run(t, &detect.Subject{Image: m})
	runtime.GOMAXPROCS(5)
	if five, _ := run(t, &detect.Subject{Image: m}); !reflect.DeepEqual(one, five) {
		t.Error("the evidence differs")
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m, _ := filled(12, exemplar)
	if _, err := (Detector{}).Detect(ctx, &detect.Subject{Image: m}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}

func TestTrainingLearnsItsLessons(t *testing.T) {
	m, hole := filled(13, exemplar)
	lessons := []Lesson{
		NewLesson(t.Context(), &detect.Subject{Image: m}, hole),
		NewLesson(t.Context(), &detect.Subject{Image: forge.Landscape(seeded(13), width, height)}, raster.Region{}),
	}
	file, err := Train(t.Context(), seeded(13), lessons, 70)
	if err != nil {
		t.Fatal(err)
	}
	net := cellnet.Blank(featureCount)
	if _, err := binary.Decode(file, binary.LittleEndian, net.Weights); err != nil {
		t.Fatal(err)
	}
	odds, err := net.Score(t.Context(), lessons[0].grid(lessons[0].bounds()))
	if err != nil {
		t.Fatal(err)
	}
	row := odds[220/cellSide*lessons[0].w*cellnet.Outputs:]
	if inside, outside := row[220/cellSide*cellnet.Outputs], row[5*cellnet.Outputs]; inside < outside+1 {
		t.Errorf("log odds of %.1f in the hole and %.1f beside it", inside, outside)
	}
}
