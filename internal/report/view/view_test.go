package view

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/raster"
)

func landscape(w, h int) *raster.Image { return forge.Landscape(rand.New(rand.NewPCG(1, 2)), w, h) }

func TestNoiseAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, size := range []image.Point{{1, 1}, {1, 9}, {9, 1}, {37, 70}} {
		m := raster.NewImage(size.X, size.Y)
		for i := range m.Y.Pix {
			m.Y.Pix[i] = uint8(100 + rng.IntN(9))
		}
		for i, got := range noise(m).Pix {
			var around []int
			for k := range 9 {
				x, y := min(max(i%size.X+k%3-1, 0), size.X-1), min(max(i/size.X+k/3-1, 0), size.Y-1)
				around = append(around, int(m.Y.Row(y)[x]))
			}
			slices.Sort(around)
			if want := distance(m.Y.Pix[i], uint8(around[4])); got != want {
				t.Fatalf("%v: pixel %d is %d, want %d", size, i, got, want)
			}
		}
	}
}

func TestErrorLevelHasNoSeams(t *testing.T) {
	m := landscape(errorLevelTile+45, 70)
	whole, err := jpeg.Decode(bytes.NewReader(JPEG(raster.Gray(m.Y), errorLevelQuality)))
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range errorLevel(m).Pix {
		saved := whole.(*image.Gray).GrayAt(i%m.Y.W, i/m.Y.W).Y
		if want := distance(m.Y.Pix[i], saved); got != want {
			t.Fatalf("pixel %d is %d, want %d", i, got, want)
		}
	}
}

func TestSmoothAreaIsDarkInTheNoise(t *testing.T) {
	m := landscape(64, 64)
	forge.AddNoise(rand.New(rand.NewPCG(5, 6)), m, 3)
	clear(m.Y.Pix[:16*64])
	shown := Noise(m).Y.Pix
	if smooth, grainy := slices.Max(shown[:15*64]), slices.Max(shown[20*64:]); smooth != 0 || grainy != 255 {
		t.Errorf("the smooth area reaches %d, and the grainy one %d", smooth, grainy)
	}
}

func TestGradientColoursTheDirection(t *testing.T) {
	m := raster.NewImage(9, 9)
	for i := range m.Y.Pix {
		m.Y.Pix[i] = uint8(gentleSlope * (i % 9))
	}
	if c := Gradient(m).YCbCr().YCbCrAt(4, 4); c.Y != 128 || c.Cb != 73 || c.Cr != 183 {
		t.Errorf("a gentle slope to the right is %v", c)
	}
}

func TestAlignedSourceEqualsTheCopyOnly(t *testing.T) {
	m := landscape(300, 200)
	source := raster.Region{Box: image.Rect(30, 120, 90, 170), Mask: raster.Bytes{Pix: bytes.Repeat([]byte{255}, 3000), W: 60, H: 50}}
	turn := raster.Affine{0, -1, 380, 1, 0, 80}
	box := forge.Paste(m, source, turn, forge.Brush{}).Target.Box
	meanDifference := func(area image.Rectangle) (mean float64) {
		difference := Difference(m.Crop(area), Aligned(m, area, turn)).Y.Pix
		for _, level := range difference {
			mean += float64(level) / float64(len(difference))
		}
		return mean
	}
	if inside, around := meanDifference(box.Inset(2)), meanDifference(Surroundings(m, box)); inside > 1 || around < 10 {
		t.Errorf("mean difference %.1f inside the copy and %.1f with its surroundings", inside, around)
	}
}

func TestFitKeepsTheShape(t *testing.T) {
	for _, c := range [][4]int{{400, 200, 100, 50}, {60, 80, 60, 80}, {1, 5000, 1, 100}} {
		if got := Fit(raster.NewImage(c[0], c[1]), 100).Bounds().Size(); got != image.Pt(c[2], c[3]) {
			t.Errorf("%d × %d became %v", c[0], c[1], got)
		}
	}
}
