// Package parts draws small seeded photos of a made-up part, for tests and examples.
package parts

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
)

// Side is the width and height of a photo.
const Side = 64

// Photo shows a striped key with a hole, turned by up to turn radians either way,
// in light and noise that differ with the seed.
func Photo(seed int, turn float64) *image.RGBA {
	rng, m := rand.New(rand.NewPCG(uint64(seed), 7)), image.NewRGBA(image.Rect(0, 0, Side, Side))
	sin, cos := math.Sincos(turn * (2*rng.Float64() - 1))
	left, top, light := Side/2+2*rng.Float64()-1, Side/2+2*rng.Float64()-1, 0.95+0.1*rng.Float64()
	inside := func(distance float64) float64 { return min(max(0.5-distance/1.5, 0), 1) }
	for i := range Side * Side {
		x, y := float64(i%Side)-left, float64(i/Side)-top
		u, v := cos*x+sin*y, cos*y-sin*x
		head, shaft := math.Hypot(u+11, v), max(math.Abs(u-6)-18, math.Abs(v-2)-7)
		level := light*(50+inside(max(min(head-13, shaft), 4-head))*(120+25*math.Sin(u/2))) + 2*rng.NormFloat64()
		m.SetRGBA(i%Side, i/Side, color.RGBA{uint8(level), uint8(0.9 * level), uint8(0.7 * level), 255})
	}
	return m
}

// Stained paints a box of the photo blue, and returns the photo.
func Stained(m *image.RGBA, box image.Rectangle) *image.RGBA {
	draw.Draw(m, box, image.NewUniform(color.RGBA{30, 60, 160, 255}), image.Point{}, draw.Src)
	return m
}
