package filterbank

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

func noise(seed uint64, w, h int, gain float32) raster.Floats {
	rng, p := rand.New(rand.NewPCG(seed, 1)), raster.New[float32](w, h)
	for i := range p.Pix {
		p.Pix[i] = 128 + gain*(100*rng.Float32()-50)
	}
	return p
}

// slowFeatures describes one cell by the definition, a pixel at a time.
func slowFeatures(b *Bank, y, cb, cr raster.Floats, col, row int) []float32 {
	pool := func(p raster.Floats, scale int, at func(i int) float32) (sum float32) {
		b.tent(row, scale, p.H, func(y int, down float32) {
			b.tent(col, scale, p.W, func(x int, across float32) { sum += down * across * at(y*p.W+x) })
		})
		return sum
	}
	features := make([]float32, colours)
	respond := func(p raster.Floats, scale int, gradients [][2]int) {
		centre, wide := raster.Filtered(p, smoothing).Pix, raster.Filtered(p, surround).Pix
		filters := []func(int) float32{func(i int) float32 { return 2 * (centre[i] - wide[i]) }}
		for _, step := range gradients {
			filters = append(filters, func(i int) float32 { return centre[i+step[1]*p.W+step[0]] - centre[i-step[1]*p.W-step[0]] })
		}
		for _, filter := range filters {
			for _, sign := range []float32{1, -1} {
				pooled := pool(p, scale, func(i int) float32 { return max(sign*filter(i), 0) })
				features = append(features, textureGain*float32(math.Pow(float64(pooled+floor), 0.25)))
			}
		}
	}
	pyramid := []raster.Floats{y, raster.Halve(y), raster.Halve(raster.Halve(y))}
	for scale, p := range pyramid {
		respond(p, scale, steps[:])
	}
	for i, p := range []raster.Floats{pyramid[2], raster.Halve(cb), raster.Halve(cr)} {
		if features[i] = colourGain * pool(p, 2, func(i int) float32 { return p.Pix[i] }); i > 0 {
			respond(p, 2, nil)
		}
	}
	return features
}

func TestDescribeAgreesWithTheDefinition(t *testing.T) {
	const w, h = 48, 32
	y, cb, cr := noise(1, w, h, 1), noise(2, w/2, h/2, 1), noise(3, w/2, h/2, 1)
	for _, cell := range []int{4, 8} {
		b := New(w/cell, h/cell, cell)
		got := b.Describe(y, cb, cr)
		for i := range got.Cols {
			for d, want := range slowFeatures(b, y, cb, cr, i%b.cols, i/b.cols) {
				if !(math.Abs(float64(got.At(d, i)-want)) < 1e-3) {
					t.Fatalf("cells of %d: feature %d of cell %d is %v, want %v", cell, d, i, got.At(d, i), want)
				}
			}
		}
	}
}

func TestBrighteningIsTheSlopeInLight(t *testing.T) {
	describe := func(gain float32) []float32 {
		y := noise(1, 32, 32, 1)
		simd.Affine(y.Pix, y.Pix, gain, 0)
		column := simd.NewMatrix(Length, 1)
		column.CopyFrom(New(4, 4, 8).Describe(y, noise(2, 16, 16, gain), noise(3, 16, 16, gain)).Slice(0, Length, 5, 6))
		return column.Data
	}
	before, after, slope := describe(1), describe(1.01), make([]float32, Length)
	Brightening(slope, before)
	for d := range slope {
		if got := (after[d] - before[d]) / 0.01; math.Abs(float64(got-slope[d])) > 0.02 {
			t.Errorf("feature %d changes by %v, not %v", d, got, slope[d])
		}
	}
}

func TestSpotsTellSignPlaneAndPlace(t *testing.T) {
	const cols, rows, side, cell = 8, 6, 4, 2*8 + 5 // cell is in column 5 of row 2
	planes := [colours]raster.Floats{noise(1, cols*side, rows*side, 0), noise(1, cols*side, rows*side, 0), noise(1, cols*side, rows*side, 0)}
	planes[1].Row(2*side + 1)[5*side+1] -= 60
	spots := New(cols, rows, 2*side).Spots(planes[0], planes[1], planes[2])
	const darkInCb = SpotLength/colours + 1
	if row := spots.Row(darkInCb); slices.Index(row, slices.Max(row)) != cell || row[cell] < 3*spots.At(darkInCb-1, cell) {
		t.Errorf("the spot gives %v as dark and %v as light", row[cell], spots.At(darkInCb-1, cell))
	}
	if got := slices.Max(spots.Row(1)); math.Abs(float64(got)-floor) > 1e-3 {
		t.Errorf("a flat plane gives %v", got)
	}
}
