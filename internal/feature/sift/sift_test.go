package sift

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

func clouds(side int) raster.Floats {
	rng, sum := rand.New(rand.NewPCG(1, 2)), raster.New[float32](side, side)
	for _, sigma := range []float64{1.5, 3, 6} {
		noise := raster.New[float32](side, side)
		for i := range noise.Pix {
			noise.Pix[i] = float32(rng.NormFloat64() * 60 * sigma)
		}
		simd.Axpy(sum.Pix, 1, raster.Blur(noise, sigma).Pix)
	}
	return sum
}

func TestKeypointsFollowTheImage(t *testing.T) {
	const side = 420 // more than one tile
	original := clouds(side)
	for name, change := range map[string]raster.Affine{
		"turned":   raster.Rotation(0.7),
		"enlarged": raster.Scale(1.5, 1.5).Then(raster.Rotation(-2)),
		"mirrored": raster.Scale(-1, 1).Then(raster.Rotation(0.3)),
	} {
		forward := raster.Shift(-side/2, -side/2).Then(change).Then(raster.Shift(100, 100))
		changed := raster.New[float32](200, 200)
		raster.Warp(changed, original, forward.Inverse())
		before, after := Extract(t.Context(), original, Options{Contrast: 1}), Extract(t.Context(), changed, Options{Contrast: 1})
		right, distances := 0, make([]int32, len(before.Points))
		for i, p := range after.Points {
			if change.Det() < 0 {
				hand := Handedness(after.Descriptor(i))
				if Mirror(after.Descriptor(i)); Handedness(after.Descriptor(i)) != -hand {
					t.Fatal("Mirror does not negate Handedness")
				}
			}
			query := (*[Size]uint8)(after.Descriptor(i))
			for j := range distances {
				var sum int32
				for k, level := range (*[Size]uint8)(before.Descriptor(j)) {
					d := int32(level) - int32(query[k])
					sum += (d ^ d>>31) - d>>31
				}
				distances[j] = sum
			}
			match := before.Points[slices.Index(distances, slices.Min(distances))]
			if x, y := forward.Apply(float64(match.X), float64(match.Y)); math.Hypot(x-float64(p.X), y-float64(p.Y)) < 1 {
				right++
			}
		}
		if right < 50 || right < len(after.Points)/2 {
			t.Errorf("%s: %d of %d keypoints match their originals", name, right, len(after.Points))
		}
	}
}

func TestTinyAndFlatImagesHaveNoKeypoints(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {1, 900}, {16, 17}, {500, 20}} {
		if found := Extract(t.Context(), raster.New[float32](size[0], size[1]), Options{Enlarge: 2}); len(found.Points) > 0 {
			t.Errorf("%v: %d keypoints", size, len(found.Points))
		}
	}
}

func BenchmarkExtract(b *testing.B) {
	luma := clouds(1000)
	for b.Loop() {
		b.ReportMetric(float64(len(Extract(b.Context(), luma, Options{Contrast: 1}).Points)), "points")
	}
}
