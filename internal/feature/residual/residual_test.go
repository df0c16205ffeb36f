package residual

import (
	"hash/crc32"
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

func describe(b *Bank, img *raster.Image) Map { return b.Describe(img, b.Grid(img.Bounds().Size())) }

// Saved models were trained on these very bytes.
func TestFullDescriptorsNeverChange(t *testing.T) {
	if got := crc32.ChecksumIEEE(describe(Full, noise(301, 205, 6)).Levels); got != 0xb412e7dd {
		t.Errorf("checksum %#x", got)
	}
}

func TestDescriptorsDoNotDependOnTiles(t *testing.T) {
	img, window := noise(300, 290, 1), image.Rect(5, 1, 19, 17)
	for _, b := range []*Bank{Full, Brief} {
		if !slices.Equal(b.Describe(img, window).Levels, describe(b, img).Crop(window).Levels) {
			t.Errorf("the descriptors of %d bytes changed with the window", b.Size())
		}
	}
}

func TestLeftoversDoNotReachSmallImages(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {2, 9}, {7, 3}, {129, 17}, {17, 131}} {
		for _, b := range []*Bank{Full, Brief} {
			img := noise(size[0], size[1], 2)
			first := describe(b, img)
			describe(Full, noise(200, 200, 3))
			if !slices.Equal(first.Levels, describe(b, img).Levels) {
				t.Errorf("%v: the descriptors depend on the image before", size)
			}
		}
	}
}

func TestBriefIsTheMeanOfFourCells(t *testing.T) {
	img, cells := noise(160, 112, 7), *Brief
	cells.span = 1
	fine, coarse := describe(&cells, img), describe(Brief, img)
	for i, got := range coarse.Levels {
		x, y, k, sum := i/coarse.Size%coarse.W, i/coarse.Size/coarse.W, i%coarse.Size, 2
		for j := range 4 {
			sum += int(fine.At(2*x+j%2, 2*y+j/2)[k])
		}
		if int(got) != sum/4 {
			t.Fatalf("level %d of (%d, %d) is %d, want %d", k, x, y, got, sum/4)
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
	if got, want := float64(describe(Full, img).At(2, 1).Level(Grain)), 16*math.Log2(1+sum/4); math.Abs(got-want) > tolerance {
		t.Errorf("level %g, want %g", got, want)
	}
}

func TestAPlainImageHasNoDetail(t *testing.T) {
	img := raster.NewImage(20, 20)
	for i := range img.Y.Pix {
		img.Y.Pix[i], img.Cb.Pix[i], img.Cr.Pix[i] = 255, 30, 200
	}
	if d := describe(Full, img).At(2, 2); slices.Max(d[sumsPerFilter:]) != 0 || d.Level(Brightness) == 0 {
		t.Errorf("got %v", d)
	}
}

func BenchmarkDescribeMegapixel(b *testing.B) {
	img := noise(1000, 1000, 5)
	for name, bank := range map[string]*Bank{"full": Full, "brief": Brief} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				describe(bank, img)
			}
		})
	}
}
