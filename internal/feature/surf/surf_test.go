package surf

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/raster"
)

func texture(w, h int) raster.Floats {
	random, noise := rand.New(rand.NewPCG(1, 1)), raster.New[float32](w, h)
	for i := range noise.Pix {
		noise.Pix[i] = 128 + 400*float32(random.NormFloat64())
	}
	return raster.Blur(noise, 3)
}

// boxDeterminant is the Hessian's determinant, summed pixel by pixel.
func boxDeterminant(grey raster.Bytes, x, y, lobe int) float64 {
	var xx, yy, xy float64
	second := func(along, across int) float64 {
		switch {
		case max(across, -across) >= lobe:
			return 0
		case max(along, -along) <= lobe/2:
			return -2
		}
		return 1
	}
	for v := -3 * lobe / 2; v <= 3*lobe/2; v++ {
		for u := -3 * lobe / 2; u <= 3*lobe/2; u++ {
			level := float64(grey.Row(y + v)[x+u]) / float64(9*lobe*lobe)
			xx, yy = xx+level*second(u, v), yy+level*second(v, u)
			if u*v != 0 && max(u, -u, v, -v) <= lobe {
				xy += math.Copysign(level, float64(u*v))
			}
		}
	}
	return xx*yy - diagonalWeight*diagonalWeight*xy*xy
}

func TestLayersMatchPlainBoxFilters(t *testing.T) {
	const width, row = 192, 48
	grey := raster.ToBytes(texture(width-1, 100))
	for _, step := range []int{1, 2, 4} {
		p, samples := splitPhases(integrate(grey), step), (grey.W+step-1)/step
		l := newLayer(p, 7, samples)
		l.advance(p, row/step, grey.H/step, make([]float32, samples))
		for x := l.margin; x < samples-l.margin; x++ {
			if got, want := l.rows[2][x], boxDeterminant(grey, x*step, row, 7); math.Abs(float64(got)-want) > 1e-3 {
				t.Fatalf("step %d, column %d: %v, want %v", step, x, got, want)
			}
		}
	}
}

func TestBlobsAreFoundAtTheirPlaceAndSize(t *testing.T) {
	for _, sigma := range []float64{3, 4.5, 7, 10, 15, 22} {
		grey := raster.New[uint8](300, 280)
		for i := range grey.Pix {
			dx, dy := float64(i%grey.W)-150.3, float64(i/grey.W)-139.6
			grey.Pix[i] = uint8(20.5 + 200*math.Exp(-(dx*dx+dy*dy)/(2*sigma*sigma)))
		}
		points, _ := Extract(grey, 1)
		if len(points) != 1 {
			t.Fatalf("sigma %v: nothing found", sigma)
		}
		// Box filters peak at about 0.7 of a blob's sigma.
		if p := points[0]; math.Hypot(float64(p.X)-150.3, float64(p.Y)-139.6) > 0.2 || math.Abs(float64(p.Scale)/sigma-0.7) > 0.08 {
			t.Errorf("sigma %v: found %+v", sigma, p)
		}
	}
}

func TestDescriptorsMatchAcrossRotationAndScaling(t *testing.T) {
	const angle = 0.6
	first, second := texture(320, 320), raster.New[float32](320, 320)
	move := raster.Shift(-160, -160).Then(raster.Rotation(angle)).Then(raster.Scale(1.25, 1.25)).Then(raster.Shift(160, 160))
	raster.Warp(second, first, move.Inverse())
	before, from := Extract(raster.ToBytes(first), 400)
	after, to := Extract(raster.ToBytes(second), 400)
	central, matched := 0, 0
	for i, p := range before {
		if math.Hypot(float64(p.X-160), float64(p.Y-160)) > 100 {
			continue
		}
		likeness := make([]float32, len(after))
		for j := range after {
			likeness[j] = vek32.Dot(from[i*Length:][:Length], to[j*Length:][:Length])
		}
		q := after[vek32.ArgMax(likeness)]
		x, y := move.Apply(float64(p.X), float64(p.Y))
		if central++; math.Hypot(x-float64(q.X), y-float64(q.Y)) < 3 && math.Cos(float64(q.Angle-p.Angle)-angle) > 0.9 {
			matched++
		}
	}
	if central < 50 || 2*matched < central {
		t.Errorf("%d of %d points match", matched, central)
	}
}

func TestAnySizeIsSafeAndFlatImagesHaveNoPoints(t *testing.T) {
	for size := 1; size < 180; size += 7 {
		Extract(raster.ToBytes(texture(size, 181-size)), 100)
		if points, _ := Extract(raster.New[uint8](size, size), 100); len(points) > 0 {
			t.Errorf("a flat image has %d points", len(points))
		}
	}
}

func BenchmarkExtract(b *testing.B) {
	grey := raster.ToBytes(texture(800, 532))
	for b.Loop() {
		Extract(grey, 820)
	}
}
