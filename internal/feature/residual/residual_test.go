package residual

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/raster"
)

func noise(w, h int, seed uint64) *raster.Image {
	img, rng := raster.NewImage(w, h), rand.New(rand.NewPCG(seed, 0))
	for _, p := range img.Planes() {
		for i := range p.Pix {
			p.Pix[i] = uint8(100 + rng.IntN(12))
		}
	}
	return img
}

func TestDescriptorsDoNotDependOnTiles(t *testing.T) {
	whole, box := noise(300, 290, 1), image.Rect(5*Cell, 3*Cell, 300, 290)
	part := Describe(&raster.Image{Y: whole.Y.Crop(box), Cb: whole.Cb.Crop(box), Cr: whole.Cr.Crop(box)})
	all := Describe(whole)
	for y := 1; y < part.H; y++ {
		for x := 1; x < part.W; x++ {
			if *part.At(x, y) != *all.At(x+5, y+3) {
				t.Fatalf("cell (%d, %d) changed with the crop", x, y)
			}
		}
	}
}

func TestLeftoversDoNotReachSmallImages(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {2, 9}, {7, 3}, {129, 17}, {17, 131}} {
		img := noise(size[0], size[1], 2)
		first := Describe(img)
		Describe(noise(200, 200, 3))
		if !slices.Equal(first.Levels, Describe(img).Levels) {
			t.Errorf("%v: the descriptors depend on the image before", size)
		}
	}
}

func TestGrainAgainstItsDefinition(t *testing.T) {
	img := noise(40, 40, 4)
	at := func(x, y int) float64 { return float64(img.Y.Row(y)[x]) }
	sum := 0.0
	for i := range Cell * Cell {
		x, y, least := 16+i%Cell, 8+i/Cell, math.Inf(1)
		for _, d := range [][2]int{{1, 0}, {0, 1}, {1, 1}, {1, -1}} {
			least = min(least, math.Abs(at(x-d[0], y-d[1])-2*at(x, y)+at(x+d[0], y+d[1])))
		}
		sum += least
	}
	// The logarithm is linear within an octave and rounded down.
	const tolerance = 2.4
	if got, want := float64(Describe(img).At(2, 1).Level(Grain)), 16*math.Log2(1+sum/4); math.Abs(got-want) > tolerance {
		t.Errorf("level %g, want %g", got, want)
	}
}

func TestAPlainImageHasNoDetail(t *testing.T) {
	img := raster.NewImage(20, 20)
	for i := range img.Y.Pix {
		img.Y.Pix[i], img.Cb.Pix[i], img.Cr.Pix[i] = 255, 30, 200
	}
	if d := Describe(img).At(2, 2); slices.Max(d[sumsPerFilter:]) != 0 || d.Level(Brightness) == 0 {
		t.Errorf("got %v", d)
	}
}

func BenchmarkDescribeMegapixel(b *testing.B) {
	img := noise(1000, 1000, 5)
	for b.Loop() {
		Describe(img)
	}
}
