package filltrace

import (
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/feature/residual"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/raster"
)

// ground is a landscape without its sky.
func ground(seed uint64, w, h int) *raster.Image {
	rng := rand.New(rand.NewPCG(seed, 7))
	m, box := forge.Landscape(rng, w, 2*h), image.Rect(0, h, w, 2*h)
	m = &raster.Image{Y: m.Y.Crop(box), Cb: m.Cb.Crop(box), Cr: m.Cr.Crop(box)}
	forge.AddNoise(rng, m, 2)
	return m
}

// blurDisc paints out a disc, and returns it.
func blurDisc(m *raster.Image, centre image.Point, radius int) raster.Region {
	box := image.Rectangle{centre, centre}.Inset(-radius)
	disc := raster.Region{Box: box, Mask: raster.New[uint8](box.Dx(), box.Dy())}
	for i := range disc.Mask.Pix {
		if x, y := i%box.Dx()-radius, i/box.Dx()-radius; x*x+y*y < radius*radius {
			disc.Mask.Pix[i] = 255
		}
	}
	for _, plane := range m.Planes() {
		blurred := raster.ToBytes(raster.Blur(raster.ToFloats(plane.Crop(box)), float64(radius)/3))
		for x, y := range disc.Points() {
			plane.Row(y)[x] = blurred.Row(y - box.Min.Y)[x-box.Min.X]
		}
	}
	return disc
}

func examine(t testing.TB, d Detector, subject *detect.Subject) detect.Evidence {
	t.Helper()
	evidence, err := d.Detect(t.Context(), subject)
	if err != nil {
		t.Fatal(err)
	}
	return evidence
}

func expectFound(t *testing.T, evidence detect.Evidence, hole raster.Region, least float64) {
	t.Helper()
	if len(evidence.Findings) == 0 {
		t.Fatal("nothing was found")
	}
	best := evidence.Findings[0]
	f1 := 2 * float64(best.Target.Overlap(hole)) / float64(best.Target.Area()+hole.Area())
	if best.Score < least || f1 < 0.85 {
		t.Errorf("score %.2f, F1 %.2f", best.Score, f1)
	}
}

func TestFindsASmoothFill(t *testing.T) {
	for _, c := range []struct {
		name                  string
		w, h, radius, quality int
		least                 float64
	}{
		{"lossless", 403, 301, 40, forge.Lossless, detect.Strong},
		{"JPEG", 403, 301, 40, 96, detect.Weak},
		{"large", 1200, 1030, 220, 95, detect.Strong},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := ground(1, c.w, c.h)
			hole := blurDisc(m, image.Pt(c.w/3, c.h/2), c.radius)
			evidence := examine(t, Detector{}, forge.Saved(m, c.quality))
			expectFound(t, evidence, hole, c.least)
			inside, outside := evidence.Heat.Row(c.h / 16)[c.w/24], evidence.Heat.Row(c.h / 16)[c.w/9]
			if inside < 128 || outside > 50 {
				t.Errorf("the heat is %d inside and %d outside", inside, outside)
			}
		})
	}
}

func TestSuspectsNoDecoy(t *testing.T) {
	for _, decoy := range append([]forge.Decoy{{Name: "landscape", Make: forge.Landscape}}, forge.Decoys...) {
		for seed, quality := range []int{forge.Lossless, forge.Lossless, 92, 70} {
			subject := forge.Saved(decoy.Make(rand.New(rand.NewPCG(uint64(seed), 1)), 480, 360), quality)
			for _, finding := range examine(t, Detector{}, subject).Findings {
				if finding.Score >= detect.Weak {
					t.Errorf("%s at quality %d: %.2f, %s", decoy.Name, quality, finding.Score, finding.Summary)
				}
			}
		}
	}
}

// before puts the ground's pixels in front of a backdrop wherever cover is positive.
// The two blend where it is below 1. The backdrop has no noise.
func before(backdrop [3]raster.Floats, seed uint64, cover func(x, y float64) float64) *raster.Image {
	m := ground(seed, backdrop[0].W, backdrop[0].H)
	for p, plane := range m.Planes() {
		for i, front := range plane.Pix {
			share := min(max(cover(float64(i%plane.W), float64(i/plane.W)), 0), 1)
			plane.Pix[i] = uint8(share*float64(front) + (1-share)*float64(backdrop[p].Pix[i]) + 0.5)
		}
	}
	return m
}

func TestSuspectsNoSmoothBackground(t *testing.T) {
	const w, h = 450, 300
	var bokeh, gradient [3]raster.Floats
	for p, plane := range forge.Specks(rand.New(rand.NewPCG(3, 3)), w, h).Planes() {
		bokeh[p], gradient[p] = raster.Blur(raster.ToFloats(plane), 7), raster.New[float32](w, h)
		for i := range gradient[p].Pix {
			gradient[p].Pix[i] = [3]float32{150, 160, 100}[p] + float32(i/w)/float32(4+8*p)
		}
	}
	covers := map[string]func(x, y float64) float64{
		"nothing":                          func(_, _ float64) float64 { return 0 },
		"a horizon":                        func(x, y float64) float64 { return y - 120 + 20*math.Sin(x/40) },
		"a subject":                        func(x, y float64) float64 { return 100 - math.Hypot(x-225, y-170) },
		"a furry face that leaves corners": func(x, y float64) float64 { return (220 - math.Hypot(x-190, y-170)) / 14 },
	}
	for behind, backdrop := range map[string][3]raster.Floats{"bokeh": bokeh, "a gradient": gradient} {
		for front, cover := range covers {
			for seed, quality := range []int{forge.Lossless, 90, 75} {
				for _, finding := range examine(t, Detector{}, forge.Saved(before(backdrop, uint64(seed), cover), quality)).Findings {
					if finding.Score >= detect.Weak {
						t.Errorf("%s before %s at quality %d: %.2f, %s", front, behind, quality, finding.Score, finding.Summary)
					}
				}
			}
		}
	}
}

func TestOnlyAFillsSurroundingsAreExamined(t *testing.T) {
	m := ground(6, 1400, 900)
	hole := blurDisc(m, image.Pt(1100, 620), 36)
	expectFound(t, examine(t, Detector{}, &detect.Subject{Image: m}), hole, detect.Weak)

	var examined atomic.Int64
	p := newPicture(m, raster.Bytes{})
	describe := p.describe
	p.describe = func(window image.Rectangle) residual.Map {
		examined.Add(int64(window.Dx() * window.Dy()))
		return describe(window)
	}
	if _, err := builtIn().score(t.Context(), p); err != nil || 3*int(examined.Load()) > p.cells.Dx()*p.cells.Dy() {
		t.Errorf("%d cells of %v were examined, %v", examined.Load(), p.cells, err)
	}
}

func TestWindowsHoldEveryHunchAndDoNotOverlap(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 100 {
		cells := image.Rect(0, 0, 8+rng.IntN(400), 8+rng.IntN(300))
		var hunches, wanted []image.Rectangle
		for range rng.IntN(12) {
			corner := image.Pt(rng.IntN(cells.Dx()), rng.IntN(cells.Dy()))
			hunch := image.Rectangle{corner, corner.Add(image.Pt(1+rng.IntN(60), 1+rng.IntN(9)))}.Intersect(cells)
			hunches, wanted = append(hunches, hunch), append(wanted, windowAround(hunch, cells))
		}
		windows := joined(wanted, cells)
		for i, window := range windows {
			if !window.In(cells) || slices.ContainsFunc(windows[:i], window.Overlaps) {
				t.Fatalf("windows %v in %v", windows, cells)
			}
		}
		for _, hunch := range hunches {
			if !slices.ContainsFunc(windows, hunch.Inset(-leastMargin).Intersect(cells).In) {
				t.Fatalf("%v and its margin are in none of %v", hunch, windows)
			}
		}
	}
}

func TestIgnoredFillIsNotReported(t *testing.T) {
	m := ground(2, 480, 300)
	hidden, shown := blurDisc(m, image.Pt(110, 150), 40), blurDisc(m, image.Pt(350, 150), 40)
	subject := &detect.Subject{Image: m, Ignore: raster.New[uint8](480, 300)}
	hidden.Paint(subject.Ignore, 255)
	evidence := examine(t, Detector{}, subject)
	expectFound(t, evidence, shown, detect.Strong)
	for _, finding := range evidence.Findings[1:] {
		if finding.Score >= detect.Weak {
			t.Errorf("also found %v", finding.Target.Box)
		}
	}
	if heat := evidence.Heat.Row(150 / 8)[110/8]; heat != 0 {
		t.Errorf("the ignored area has the heat %d", heat)
	}
}

func TestGaps(t *testing.T) {
	for _, c := range []struct {
		subject *detect.Subject
		want    []detect.Reason
	}{
		{&detect.Subject{Image: raster.NewImage(1, 1)}, []detect.Reason{detect.TooSmall}},
		{&detect.Subject{Image: raster.NewImage(5000, 63)}, []detect.Reason{detect.TooSmall}},
		{&detect.Subject{Image: raster.NewImage(64, 65)}, []detect.Reason{detect.TooFlat}},
		{forge.Saved(ground(3, 200, 200), 40), []detect.Reason{detect.TooCompressed}},
		{forge.Saved(ground(3, 200, 200), 99), nil},
	} {
		evidence := examine(t, Detector{}, c.subject)
		var got []detect.Reason
		for _, gap := range evidence.Gaps {
			got = append(got, gap.Reason)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.subject.Image.Bounds(), got, c.want)
		}
	}
}

func TestOnlyPixelsAreEvidence(t *testing.T) {
	m := ground(4, 300, 300)
	blurDisc(m, image.Pt(150, 150), 40)
	subject := forge.Saved(m, 85)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	asJPEG := examine(t, Detector{}, subject)
	runtime.GOMAXPROCS(4)
	asPixels := examine(t, Detector{}, &detect.Subject{Image: subject.Image})
	if !reflect.DeepEqual(asJPEG.Findings, asPixels.Findings) || !slices.Equal(asJPEG.Heat.Pix, asPixels.Heat.Pix) {
		t.Error("the evidence depends on the file's format or the number of cores")
	}
}

func TestStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Detector{}).Detect(ctx, &detect.Subject{Image: ground(5, 100, 100)}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestReducedIsTheMeanOfSixteen(t *testing.T) {
	p, rng := raster.New[uint8](23, 14), rand.New(rand.NewPCG(6, 6))
	for i := range p.Pix {
		p.Pix[i] = uint8(min(rng.IntN(400), 255))
	}
	small := reduced(p)
	for i, got := range small.Pix {
		sum := 0
		for _, v := range p.Crop(image.Rect(0, 0, 4, 4).Add(image.Pt(i%small.W, i/small.W).Mul(4))).Pix {
			sum += int(v)
		}
		if int(got) != (sum+8)/16 {
			t.Fatalf("pixel %d is %d, and its sum %d", i, got, sum)
		}
	}
}

func BenchmarkDetect(b *testing.B) {
	subject := &detect.Subject{Image: ground(7, 2000, 1500)}
	b.ReportAllocs()
	for b.Loop() {
		examine(b, Detector{}, subject)
	}
	b.ReportMetric(float64(b.Elapsed().Milliseconds())/float64(b.N)/3, "ms/MP")
}
