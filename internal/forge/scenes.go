package forge

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// Scene makes an untouched picture of a given size.
type Scene func(rng *rand.Rand, w, h int) *raster.Image

// Decoy is a kind of untouched picture that is full of repeats.
type Decoy struct {
	Name string
	Make Scene
	Kind Kind
}

// Kind says how alike a decoy's repeats are.
type Kind int

// The kinds of decoy.
const (
	// Grainy pictures are photos in which a real copy could be told from the repeats.
	Grainy Kind = iota
	// Lettered ones are photos with lettering that is too clean for that.
	Lettered
	// Drawn ones never passed through a camera.
	Drawn
)

// Decoys lists every kind of picture that must not be accused.
var Decoys = []Decoy{
	{"windows", Windows, Grainy},
	{"tiles", Tiles, Grainy},
	{"fence", Fence, Grainy},
	{"blown-out", BlownOut, Grainy},
	{"specks", Specks, Grainy},
	{"receipt", Receipt, Grainy},
	{"date stamp", func(rng *rand.Rand, w, h int) *raster.Image { return DateStamp(rng, Landscape(rng, w, h)) }, Grainy},
	{"caption", func(rng *rand.Rand, w, h int) *raster.Image { return Caption(rng, Landscape(rng, w, h)) }, Lettered},
	{"sign", Sign, Lettered},
	{"text", Page, Drawn},
	{"table", Table, Drawn},
	{"screenshot", Screenshot, Drawn},
	{"thread", func(rng *rand.Rand, w, h int) *raster.Image { return Thread(rng, w, h, Landscape) }, Drawn},
	{"chart", Chart, Drawn},
}

// clouds returns noise with a deviation of about 1, and detail from finest to
// coarsest pixels in size. Each octave is roughness times as strong as the one above.
func clouds(rng *rand.Rand, w, h int, finest, coarsest, roughness float64) raster.Floats {
	sum, weight, energy := raster.Floats{}, 1.0, 0.0
	for size := coarsest; size >= finest; size, weight = size/2, weight*roughness {
		layer := raster.New[float32](int(float64(w)/size)+2, int(float64(h)/size)+2)
		for i := range layer.Pix {
			layer.Pix[i] = float32(weight * rng.NormFloat64())
		}
		if layer = raster.Blur(layer, 0.6); !sum.Empty() {
			simd.Axpy(layer.Pix, 1, raster.Resize(sum, layer.W, layer.H).Pix)
		}
		sum, energy = layer, energy+weight*weight/6
	}
	out := raster.New[float32](w, h)
	simd.Axpy(out.Pix, float32(1/math.Sqrt(energy)), raster.Resize(sum, w, h).Pix)
	return out
}

// between returns a number from low to high.
func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

// photograph turns a plane of luminance into a photo: tinted, a little soft, and noisy.
func photograph(rng *rand.Rand, luma raster.Floats, colourful float32) *raster.Image {
	m := raster.NewImage(luma.W, luma.H)
	m.Y = raster.ToBytes(raster.Blur(luma, between(rng, 0.5, 0.9)))
	for _, plane := range []raster.Bytes{m.Cb, m.Cr} {
		simd.Narrow(plane.Pix, clouds(rng, luma.W, luma.H, 8, 128, 0.6).Pix, colourful, float32(between(rng, 120, 136)))
	}
	AddNoise(rng, m, between(rng, 0.5, 2.5))
	return m
}

// Landscape is rough ground under a nearly flat sky. Nothing in it repeats.
func Landscape(rng *rand.Rand, w, h int) *raster.Image {
	ground, patches := clouds(rng, w, h, 1, 64, 0.85), clouds(rng, w, h, 4, 64, 0.6)
	sky, horizon := clouds(rng, w, h, 8, 256, 0.5), clouds(rng, w, 1, 2, 128, 0.5)
	for i, v := range ground.Pix {
		ground.Pix[i] = 105 + 24*v + 22*min(max(8*patches.Pix[i], -1), 1)
		if height := float32(i/w) / float32(h); height < 0.3+0.06*horizon.Pix[i%w] {
			ground.Pix[i] = 180 + 60*height + 5*sky.Pix[i]
		}
	}
	return photograph(rng, ground, 9)
}

// BlownOut is a landscape that is so overexposed, or so dark, that much of it is one level.
func BlownOut(rng *rand.Rand, w, h int) *raster.Image {
	m := Landscape(rng, w, h)
	simd.Narrow(m.Y.Pix, raster.ToFloats(m.Y).Pix, 3, float32(between(rng, -420, -60)))
	return m
}

// Specks is a field of spots of like shape, as stars, cells, lights out of focus and the
// bands of a blot are.
func Specks(rng *rand.Rand, w, h int) *raster.Image {
	luma, size, hardness, ground := clouds(rng, w, h, 16, 128, 0.5), between(rng, 3, 18), between(rng, 1, 7), between(rng, 10, 235)
	stretch, variety, uneven := max(between(rng, -2, 3), 1), between(rng, 0.03, 0.4), clouds(rng, w, h, 4, 16, 0.6)
	for i, v := range luma.Pix {
		luma.Pix[i] = float32(ground) + 2*v
	}
	for range 5 + rng.IntN(50) {
		x, y, radius := rng.IntN(w), rng.IntN(h), size*math.Exp(variety*rng.NormFloat64())
		height := (255*float64(int(255-ground)/128) - ground) * 0.6 * math.Exp(variety*rng.NormFloat64())
		box := image.Rect(x, y, x, y).Inset(-int(3 * radius * stretch)).Intersect(luma.Bounds())
		for i := range box.Dx() * box.Dy() {
			px, py := box.Min.X+i%box.Dx(), box.Min.Y+i/box.Dx()
			if r := math.Hypot(float64(px-x)/stretch, float64(py-y)) / radius; r < 3 {
				luma.Pix[py*w+px] += float32(height/(1+math.Exp(2*hardness*(r*r-1)))) * (1 + float32(variety)/4*uneven.Pix[py*w+px])
			}
		}
	}
	return photograph(rng, luma, float32(rng.IntN(2)))
}

// repeating photographs a wall that repeats a motif, which gives the level at a point of
// the unit square. The view is a little askew, the light uneven and the wall not quite clean.
func repeating(rng *rand.Rand, w, h int, periodX, periodY float64, motif func(u, v float64) float64) *raster.Image {
	luma, light, dirt := raster.New[float32](w, h), clouds(rng, w, h, 64, 256, 0.5), clouds(rng, w, h, 2, 16, 0.8)
	turn, tiltX, tiltY := raster.Rotation(between(rng, -0.03, 0.03)), between(rng, -1e-4, 1e-4), between(rng, -1e-4, 1e-4)
	shade, grime := between(rng, 0.01, 0.08), between(rng, 0.3, 4)
	for i := range luma.Pix {
		var level float64
		for _, within := range [4][2]float64{{-0.125, -0.375}, {0.375, -0.125}, {0.125, 0.375}, {-0.375, 0.125}} {
			x, y := turn.Apply(float64(i%w-w/2)+within[0], float64(i/w-h/2)+within[1])
			depth := max(1+tiltX*x+tiltY*y, 0.2)
			u, v := x/depth/periodX, y/depth/periodY
			level += motif(u-math.Floor(u), v-math.Floor(v)) / 4
		}
		luma.Pix[i] = float32(level*(1+shade*float64(light.Pix[i])) + grime*float64(dirt.Pix[i]))
	}
	return photograph(rng, luma, 2)
}

// Windows is a façade of equal windows.
func Windows(rng *rand.Rand, w, h int) *raster.Image {
	wall, glass, frame := between(rng, 120, 210), between(rng, 20, 90), between(rng, 60, 240)
	width, height := between(rng, 0.2, 0.4), between(rng, 0.2, 0.4)
	return repeating(rng, w, h, between(rng, 24, 110), between(rng, 30, 130), func(u, v float64) float64 {
		outside := max(math.Abs(u-0.5)-width, math.Abs(v-0.5)-height)
		switch {
		case outside > 0:
			return wall
		case outside > -0.04 || math.Abs(u-0.5) < 0.015 || math.Abs(v-0.4) < 0.012:
			return frame
		}
		return glass + 30*v
	})
}

// Tiles is a floor of tiles with one printed pattern.
func Tiles(rng *rand.Rand, w, h int) *raster.Image {
	const side = 96
	pattern, period := clouds(rng, side, side, 8, 32, 0.8), between(rng, 28, 120)
	return repeating(rng, w, h, period, period, func(u, v float64) float64 {
		if min(u, v) < 0.05 {
			return 70
		}
		return 160 + 45*math.Tanh(2*float64(pattern.Row(int(v * (side - 1)))[int(u*(side-1))]))
	})
}

// Fence is a row of pointed pales on a rail.
func Fence(rng *rand.Rand, w, h int) *raster.Image {
	paint, behind, width := between(rng, 150, 235), between(rng, 30, 110), between(rng, 0.15, 0.4)
	return repeating(rng, w, h, between(rng, 14, 60), between(rng, 120, 400), func(u, v float64) float64 {
		if math.Abs(u-0.5) < min(width, 4*(v-0.1)) || math.Abs(v-0.4) < 0.03 {
			return paint - 25*u
		}
		return behind
	})
}
