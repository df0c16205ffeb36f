package forge

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/raster"
)

// Marked draws many lines, dots, rings, boxes or numbers on a part of m, as analysts and
// their programs do, and returns m.
func Marked(rng *rand.Rand, m *raster.Image) *raster.Image {
	w, h := m.Y.W, m.Y.H
	c := newCanvas(rng, w, h, color.Transparent, between(rng, 9, 26))
	kind, size, pen, soft := rng.IntN(6), between(rng, 2, 9), between(rng, 0.5, 2.2), rng.IntN(2) == 0
	middleX, middleY, spread, heading := between(rng, 0, float64(w)), between(rng, 0, float64(h)), between(rng, 20, 120), between(rng, 0, math.Pi)
	scatter, inks := math.Pi*math.Pow(rng.Float64(), 2), []int{1, 1, 2, 8}[rng.IntN(4)]
	for range inks {
		clear(c.Pix)
		for range 1 + int(between(rng, 8, 110))/inks {
			x, y := middleX+spread*rng.NormFloat64(), middleY+spread*rng.NormFloat64()
			angle := heading + scatter*between(rng, -1, 1)
			switch kind {
			case 0:
				c.stroke(x, y, angle, 0, between(rng, 10, 300), pen, soft)
			case 1: // an outline or a scribble
				c.stroke(x, y, angle, between(rng, -0.04, 0.04), between(rng, 10, 90), pen, soft)
			case 2:
				c.dot(math.Round(x), math.Round(y), size, soft)
			case 3:
				c.stroke(math.Round(x), math.Round(y), 0, 1/(size+1), 7*(size+1), pen/2+0.3, soft)
			case 4:
				corner := image.Pt(int(x), int(y))
				c.fill(image.Rectangle{corner, corner.Add(image.Pt(2, 2).Mul(int(size)))}, color.White)
			default:
				c.write(int(x), int(y), color.White, c.phrase(1))
			}
		}
		paint := c.colour()
		level, cb, cr := color.RGBToYCbCr(paint.R/115*255, paint.G/115*255, paint.B/115*255)
		c.printOn(m, [3]float64{float64(level), float64(cb), float64(cr)}, 1)
	}
	return m
}

// stroke draws a line that turns by bend at each pixel.
func (c canvas) stroke(x, y, angle, bend, length, pen float64, soft bool) {
	for range int(length) {
		if soft {
			c.dot(x, y, pen, soft)
		} else {
			c.dot(math.Round(x), math.Round(y), pen, soft)
		}
		sin, cos := math.Sincos(angle)
		x, y, angle = x+cos, y+sin, angle+bend
	}
}

func (c canvas) dot(x, y, radius float64, soft bool) {
	box := image.Rect(int(x-radius)-1, int(y-radius)-1, int(x+radius)+2, int(y+radius)+2).Intersect(c.Rect)
	for row := box.Min.Y; row < box.Max.Y; row++ {
		for column := box.Min.X; column < box.Max.X; column++ {
			cover := min(max(radius+0.5-math.Hypot(float64(column)-x, float64(row)-y), 0), 1)
			if !soft {
				cover = math.Round(cover)
			}
			alpha := &c.Pix[c.PixOffset(column, row)+3]
			*alpha = max(*alpha, toLevel(255*cover))
		}
	}
}

// Posterised reduces m to a few levels, as in a mask, a depth map, a fax or a false-colour
// picture, and returns m. The levels may be dithered, and parts blanked out.
func Posterised(rng *rand.Rand, m *raster.Image) *raster.Image {
	luma := raster.ToFloats(m.Y)
	smooth, broad := raster.Blur(luma, between(rng, 0.3, 2.5)), raster.Blur(luma, 4)
	step, dither, blank := 4*math.Pow(32, rng.Float64()), max(between(rng, -3, 1), 0), between(rng, -12, 4)
	var levels [65]uint8
	shuffled := rng.IntN(3) == 0
	for i := range levels {
		if levels[i] = toLevel(float64(i) * step); shuffled {
			levels[i] = uint8(rng.IntN(256))
		}
	}
	for i, v := range smooth.Pix {
		x, y := i%luma.W, i/luma.W
		threshold := float64((x^y)&1<<3|y&1<<2|(x^y)&2|y&2>>1)/16 - 0.5
		if m.Y.Pix[i] = levels[int(float64(v)/step+0.5+dither*threshold)]; float64(v-broad.Pix[i]) < blank {
			m.Y.Pix[i] = 0
		}
	}
	return m
}

// Emblem is a smoothly shaded drawing in which a few shapes come again in other colours,
// as in a logo, a diagram or a rendering.
func Emblem(rng *rand.Rand, w, h int) *raster.Image {
	m := raster.NewImage(w, h)
	shade(rng, m, m.Bounds(), func(float64, float64) float64 { return 1 })
	for range 2 + rng.IntN(4) {
		radius, lobes, depth, edge := between(rng, 10, 60), float64(2+rng.IntN(4)), between(rng, 0, 0.3), between(rng, 0.7, 2.5)
		squash, shear, wave := between(rng, 0.6, 1.4), between(rng, -0.5, 0.5), between(rng, 0, 0.2)*radius
		middle := image.Pt(rng.IntN(w), rng.IntN(h))
		for range 1 + rng.IntN(6) {
			at := middle.Add(image.Pt(int(radius*between(rng, -2.2, 2.2)), int(radius*between(rng, -2.2, 2.2))))
			shade(rng, m, image.Rectangle{at, at}.Inset(-int(2*radius)).Intersect(m.Bounds()), func(x, y float64) float64 {
				u, v := x-float64(at.X), y-float64(at.Y)
				u, v = u+shear*v, (v+wave*math.Sin(3*u/radius))/squash
				return (radius*(1-depth+depth*math.Cos(lobes*math.Atan2(v, u))) - math.Hypot(u, v)) / edge
			})
		}
	}
	return m
}

// shade paints a grey gradient over box, as far as cover exceeds 0, and fully from 1.
func shade(rng *rand.Rand, m *raster.Image, box image.Rectangle, cover func(x, y float64) float64) {
	level, contrast, pace := between(rng, 40, 215), between(rng, 0, 70), between(rng, 0.005, 0.04)
	sin, cos := math.Sincos(between(rng, 0, 2*math.Pi))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if share := min(cover(float64(x), float64(y)), 1); share > 0 {
				i, paint := y*m.Y.W+x, level+contrast*math.Sin(pace*(cos*float64(x)+sin*float64(y)))
				m.Y.Pix[i], m.Cb.Pix[i], m.Cr.Pix[i] = toLevel(share*paint+(1-share)*float64(m.Y.Pix[i])), 128, 128
			}
		}
	}
}

// BeforeAndAfter returns the left half of m beside the same half with marks on it.
func BeforeAndAfter(rng *rand.Rand, m *raster.Image) *raster.Image {
	half := m.Crop(image.Rect(0, 0, m.Y.W/2-rng.IntN(2)*rng.IntN(12), m.Y.H))
	for range 1 + rng.IntN(3) {
		Marked(rng, half)
	}
	Inlay(m, half, image.Pt(m.Y.W-half.Y.W, 0))
	return m
}
