package raster

import (
	"image"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawPlane(t *rapid.T, top uint8) Bytes {
	w, h := rapid.IntRange(1, 24).Draw(t, "w"), rapid.IntRange(1, 24).Draw(t, "h")
	return Bytes{Pix: rapid.SliceOfN(rapid.Uint8Max(top), w*h, w*h).Draw(t, "pixels"), W: w, H: h}
}

func clamped[T Level](p Plane[T], x, y int) T {
	return p.Row(min(max(y, 0), p.H-1))[min(max(x, 0), p.W-1)]
}

func TestFilterMatchesTheDoubleSum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := ToFloats(drawPlane(t, 255))
		across, down := []float32{1, -2, 0.5}, Gaussian(rapid.Float64Range(0, 4).Draw(t, "sigma"))
		dst := New[float32](src.W, src.H)
		Filter(dst, src, across, down)
		for i, got := range dst.Pix {
			var want float32
			for v, d := range down {
				for u, a := range across {
					want += a * d * clamped(src, i%src.W+u-1, i/src.W+v-len(down)/2)
				}
			}
			if math.Abs(float64(got-want)) > 0.01 {
				t.Fatalf("pixel %d = %v, want %v", i, got, want)
			}
		}
	})
}

func TestBlurBytesIsBlurOfTheFloats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := drawPlane(t, 255)
		src, sigma := src.Stretched(src.W, 4*src.H-3), rapid.Float64Range(0, 4).Draw(t, "sigma")
		if got, want := BlurBytes(src, sigma), Blur(ToFloats(src), sigma); !slices.Equal(got.Pix, want.Pix) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestDilateAndErodeMatchTheWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mask, radius := drawPlane(t, 9), rapid.IntRange(0, 9).Draw(t, "radius")
		for i, v := range mask.Pix {
			mask.Pix[i] = v / 9
		}
		grown, shrunk := Dilate(mask, radius), Erode(normalised(mask, 255), radius)
		for i := range mask.Pix {
			var want uint8
			for k := range (2*radius + 1) * (2*radius + 1) {
				want |= 255 * clamped(mask, i%mask.W+k%(2*radius+1)-radius, i/mask.W+k/(2*radius+1)-radius)
			}
			if grown.Pix[i] != want || shrunk.Pix[i] != ^want {
				t.Fatalf("pixel %d: dilated %d, eroded complement %d, want %d", i, grown.Pix[i], shrunk.Pix[i], want)
			}
		}
	})
}

func TestComponentsPartitionTheMaskAndDoNotTouch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mask := drawPlane(t, 1)
		painted := New[uint8](mask.W, mask.H)
		for _, region := range Components(mask, 1) {
			grown := Region{Box: mask.Bounds(), Mask: Dilate(region.Within(mask.Bounds()).Mask, 1)}
			if touched := grown.Overlap(Region{Box: mask.Bounds(), Mask: mask}); touched != region.Area() {
				t.Fatalf("a component of %d pixels touches %d", region.Area(), touched)
			}
			region.Paint(painted, 1)
		}
		if !slices.Equal(painted.Pix, mask.Pix) {
			t.Fatal("the components do not add up to the mask")
		}
	})
}

func TestFillHolesFillsOnlyWhatIsEnclosed(t *testing.T) {
	mask := Bytes{W: 5, H: 3, Pix: []uint8{0, 1, 0, 1, 1, 1, 0, 1, 0, 0, 0, 1, 0, 1, 1}}
	want := []uint8{0, 255, 0, 255, 255, 255, 255, 255, 0, 0, 0, 255, 0, 255, 255}
	if got := FillHoles(mask, 9).Pix; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestResizeKeepsARampInPlace(t *testing.T) {
	src := New[float32](240, 60)
	for i := range src.Pix {
		src.Pix[i] = float32(i % src.W)
	}
	for _, w := range []int{20, 100, 240, 500} {
		got, want := Resize(src, w, w/4).Row(1)[w/2], (float64(w/2)+0.5)*240/float64(w)-0.5
		if math.Abs(float64(got)-want) > 0.01 {
			t.Errorf("width %d: the middle is %v, want %v", w, got, want)
		}
	}
}

func TestARegionMappedThereAndBackIsUnchanged(t *testing.T) {
	bounds := image.Rect(0, 0, 100, 100)
	region := Region{Box: image.Rect(10, 20, 13, 22), Mask: Bytes{W: 3, H: 2, Pix: []uint8{255, 0, 0, 255, 255, 255}}}
	m := Rotation(math.Pi / 2).Then(Scale(-2, 2)).Then(Shift(5.5, 7.5))
	there := region.Mapped(m, bounds)
	back := there.Mapped(m.Inverse(), bounds)
	if there.Area() != 16 || back.Box != region.Box || !slices.Equal(back.Mask.Pix, region.Mask.Pix) {
		t.Fatalf("there %v, back %v", there, back)
	}
}
