package outlier

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	xdraw "golang.org/x/image/draw"

	"github.com/pentimento/pentimento/internal/parts"
	"github.com/pentimento/pentimento/internal/raster"
)

// mounted shows a photo at the given side, in the middle of a ground of its own colour.
func mounted(m *image.RGBA, size image.Point, side int) *image.RGBA {
	out := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(out, out.Rect, image.NewUniform(color.RGBA{50, 45, 35, 255}), image.Point{}, draw.Src)
	xdraw.CatmullRom.Scale(out, image.Rect(0, 0, side, side).Add(size.Sub(image.Pt(side, side)).Div(2)), m, m.Rect, draw.Src, nil)
	return out
}

func TestShapeAndFramingAreNoDefects(t *testing.T) {
	images := photos(0, 24, 0)
	parts.Stained(images[0].(*image.RGBA), stain)
	for i, m := range images {
		images[i] = mounted(m.(*image.RGBA), []image.Point{{96, 96}, {96, 96}, {128, 96}, {96, 96}, {96, 128}}[i%5], []int{72, 72, 92, 72, 52, 72}[i%6])
	}
	_, results := find(t, images, Options{})
	expect(t, results, Defect)
	if !image.Pt(55, 49).In(results[0].Box) {
		t.Errorf("the box %v misses the stain", results[0].Box)
	}
}

func TestAFifthOfAnotherColourIsUsual(t *testing.T) {
	images := photos(0, 40, 0)
	parts.Stained(images[0].(*image.RGBA), stain)
	for _, m := range images[32:] {
		for pixel := range slices.Chunk(m.(*image.RGBA).Pix, 4) {
			if pixel[0] > 80 {
				pixel[1] -= pixel[1] / 8
			}
		}
	}
	_, results := find(t, images, Options{})
	expect(t, results, Defect)
}

func TestALongTailWidensTheNormAndAGapDoesNot(t *testing.T) {
	for gap, want := range map[float64]int{0: 0, 8: 30} {
		rng, found := rand.New(rand.NewPCG(1, 5)), make([]evidence, 130)
		for k := range found {
			if found[k].values[localTest] = rng.NormFloat64(); k < 30 {
				found[k].values[localTest] = gap + 2.5 + float64(k)/15
			}
		}
		c, flagged := calibrate(found, false), 0
		for k := range found {
			if c.scores(&found[k])[localTest] > c.threshold(DefaultFalseFlagRate) {
				flagged++
			}
		}
		if flagged < want || flagged > want+1 {
			t.Errorf("with a gap of %v, %d are flagged, want %d", gap, flagged, want)
		}
	}
}

func TestNearCopiesAreLearnedFromOnce(t *testing.T) {
	images := photos(0, 12, 0)
	for i := range 8 {
		again := parts.Photo(i, 0)
		for k := 0; k < len(again.Pix); k += 12 {
			again.Pix[k]++
		}
		images = append(images, again)
	}
	model, results := find(t, images, Options{})
	if expect(t, results); model.Images() != 12 {
		t.Errorf("learned from %d images, want 12", model.Images())
	}
}

func TestPaintedBoxesAndBlankImagesAreNamed(t *testing.T) {
	images, box := photos(0, 20, 0), image.Rect(13, 19, 35, 44)
	for i, area := range []image.Rectangle{box, images[1].Bounds()} {
		draw.Draw(images[i].(*image.RGBA), area, image.White, image.Point{}, draw.Src)
	}
	_, results := find(t, images, Options{Restore: true})
	expect(t, results, Blank, Blank)
	if results[1].Repair != nil {
		t.Error("a whole image was invented")
	}
	if _, mask := results[0].Repair.Patch(); mask.GrayAt(box.Min.X, box.Min.Y).Y == 0 || mask.GrayAt(box.Max.X-1, box.Max.Y-1).Y == 0 {
		t.Error("the repair leaves a corner of the box")
	}
	if results[0].Box != box || !strings.HasPrefix(results[0].Reason, "partly covered") || !strings.HasPrefix(results[1].Reason, "blank") {
		t.Errorf("box %v, reasons %q and %q", results[0].Box, results[0].Reason, results[1].Reason)
	}
}

func TestAGlareIsNoPaintedBox(t *testing.T) {
	p := raster.New[uint8](64, 64)
	for i := range p.Pix {
		x, y := i%64-30, i/64-30
		p.Pix[i] = uint8(max(255-max(x*x+y*y-400, 0), 40))
	}
	if blank := largestBlank(p); blank.Empty() || !paintedBox(p, blank).Empty() {
		t.Errorf("blank %v, painted %v", blank, paintedBox(p, blank))
	}
}

func TestAFaintSpotInAFineGrainIsFound(t *testing.T) {
	rng, images := rand.New(rand.NewPCG(6, 6)), make([]image.Image, 20)
	for k := range images {
		m := image.NewGray(image.Rect(0, 0, 96, 96))
		for i := range m.Pix {
			if m.Pix[i] = uint8(100 + rng.IntN(40)); k == 0 && image.Pt(i%96, i/96).In(image.Rect(60, 30, 65, 35)) {
				m.Pix[i] -= 30
			}
		}
		images[k] = m
	}
	model, results := find(t, images, Options{})
	if expect(t, results, Defect); model.Layout() != Unrelated || !image.Pt(62, 32).In(results[0].Box) {
		t.Errorf("layout %s, box %v", model.Layout(), results[0].Box)
	}
}
