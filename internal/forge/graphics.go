package forge

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
)

var words = strings.Fields("the claim was paid in full total amount figure and of a sample panel with invoice " +
	"Settings Reply Share Forward Delivered 12.50 100.00 2024 8.99 kitchen roof water damage report")

// canvas draws flat graphics.
type canvas struct {
	*image.RGBA
	rng  *rand.Rand
	face font.Face
}

func newCanvas(rng *rand.Rand, w, h int, paper color.Color, textSize float64) canvas {
	typeface, _ := opentype.Parse([][]byte{goregular.TTF, gomono.TTF, gobold.TTF}[rng.IntN(3)]) // they are valid
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: textSize, DPI: 72, Hinting: font.Hinting(2 * rng.IntN(2))})
	c := canvas{image.NewRGBA(image.Rect(0, 0, w, h)), rng, face}
	c.fill(c.Rect, paper)
	return c
}

func (c canvas) fill(r image.Rectangle, paint color.Color) {
	draw.Draw(c, r, image.NewUniform(paint), image.Point{}, draw.Src)
}

func (c canvas) write(x, y int, ink color.Color, text string) {
	(&font.Drawer{Dst: c.RGBA, Src: image.NewUniform(ink), Face: c.face, Dot: fixed.P(x, y)}).DrawString(text)
}

func (c canvas) phrase(length int) string {
	chosen := make([]string, length)
	for i := range chosen {
		chosen[i] = words[c.rng.IntN(len(words))]
	}
	return strings.Join(chosen, " ")
}

func (c canvas) colour() color.RGBA {
	return color.RGBA{uint8(c.rng.IntN(230)), uint8(c.rng.IntN(230)), uint8(c.rng.IntN(230)), 255}
}

// symbol returns a function that draws the same shaded star, disc or polygon anywhere.
func (c canvas) symbol(radius int) func(x, y int) {
	points, depth, shading, paint := float64(3+c.rng.IntN(4)), between(c.rng, 0, 0.35), between(c.rng, -0.3, 0.6), c.colour()
	stamp := image.NewNRGBA(image.Rect(-radius, -radius, radius+1, radius+1))
	for y := -radius; y <= radius; y++ {
		for x := -radius; x <= radius; x++ {
			edge := float64(radius) * (1 - depth + depth*math.Cos(points*math.Atan2(float64(y), float64(x))))
			lit := func(v uint8) uint8 { return toLevel(float64(v) * (1 - max(shading, 0)*float64(y)/float64(radius))) }
			stamp.SetNRGBA(x, y, color.NRGBA{lit(paint.R), lit(paint.G), lit(paint.B), toLevel(255 * (edge - math.Hypot(float64(x), float64(y))))})
		}
	}
	return func(x, y int) { draw.Draw(c.RGBA, stamp.Rect.Add(image.Pt(x, y)), stamp, stamp.Rect.Min, draw.Over) }
}

// Blank is white paper.
func Blank(w, h int) *raster.Image {
	return imagefile.FromImage(raster.Gray(Rectangle(image.Rect(0, 0, w, h)).Mask))
}

// Page is rendered text in which words and whole lines come again.
func Page(rng *rand.Rand, w, h int) *raster.Image {
	size := between(rng, 11, 44)
	c := newCanvas(rng, w, h, color.Gray{Y: toLevel(between(rng, 235, 280))}, size)
	refrain := c.phrase(12)
	for y := int(2 * size); y < h; y += int(1.5 * size) {
		line := refrain
		if rng.IntN(6) > 0 {
			line = c.phrase(2 + rng.IntN(w/20+1))
		}
		c.write(int(size), y, color.Black, line)
	}
	return imagefile.FromImage(c.RGBA)
}

// Receipt is a scan of a printed list with equal amounts, on paper with a grain.
func Receipt(rng *rand.Rand, w, h int) *raster.Image {
	size := between(rng, 18, 40)
	c := newCanvas(rng, w, h, color.White, size)
	for y := int(2 * size); y < h; y += int(1.6 * size) {
		c.write(int(size), y, color.Black, c.phrase(1+rng.IntN(2)))
		c.write(w-int(5*size), y, color.Black, []string{"12.50", "8.99", "100.00", "12.50", "47.20"}[rng.IntN(5)])
	}
	luma, printed := raster.New[float32](w, h), raster.ToFloats(imagefile.FromImage(c.RGBA).Y)
	raster.Warp(luma, printed, raster.Rotation(between(rng, -0.01, 0.01)))
	grain, ink, light := clouds(rng, w, h, 1, 4, 1), clouds(rng, w, h, 2, 8, 1), clouds(rng, w, h, 128, 256, 0.5)
	roughness := float32(between(rng, 1, 5))
	for i, v := range luma.Pix {
		paper := 222 + roughness*grain.Pix[i] + 3*light.Pix[i]
		luma.Pix[i] = paper - (1-v/255)*(165+3*roughness*ink.Pix[i])
	}
	return photograph(rng, luma, 0.5)
}

// Sign is a photo of large, clean lettering.
func Sign(rng *rand.Rand, w, h int) *raster.Image {
	size := between(rng, 24, 110)
	c := newCanvas(rng, w, h, color.White, size)
	for y := int(size); y < h; y += int(1.3 * size) {
		c.write(rng.IntN(int(size)), y, color.Black, c.phrase(4))
	}
	cover, light := raster.New[float32](w, h), clouds(rng, w, h, 128, 256, 0.5)
	askew := raster.Rotation(between(rng, -0.1, 0.1)).Then(raster.Scale(between(rng, 0.9, 1), between(rng, 0.9, 1)))
	raster.Warp(cover, raster.ToFloats(imagefile.FromImage(c.RGBA).Y), askew)
	cover = raster.Blur(cover, between(rng, 0.5, 1.6))
	m, shade, board := raster.NewImage(w, h), between(rng, 0, 0.04), between(rng, 20, 235)
	ink := math.Mod(board+between(rng, 90, 165), 255)
	for channel, plane := range m.Planes() {
		if channel > 0 {
			board, ink, shade = between(rng, 90, 166), between(rng, 90, 166), 0
		}
		for i, v := range cover.Pix {
			plane.Pix[i] = toLevel((ink + float64(v)/255*(board-ink)) * (1 + shade*float64(light.Pix[i])))
		}
	}
	AddNoise(rng, m, between(rng, 0.2, 2))
	return m
}

// Table is a grid of shaded cells with numbers, many of them equal.
func Table(rng *rand.Rand, w, h int) *raster.Image {
	size := 9 + rng.IntN(16)
	c, cell, values := newCanvas(rng, w, h, color.Gray{Y: uint8(rng.IntN(256))}, float64(size)), image.Pt(size*(2+rng.IntN(3)), size*(3+rng.IntN(3))/2), 3+rng.IntN(60)
	for y := 0; y < h; y += cell.Y {
		for x := 0; x < w; x += cell.X {
			value := rng.IntN(values) * 255 / values
			c.fill(image.Rect(x+1, y+1, x+cell.X, y+cell.Y), color.Gray{Y: uint8(value)})
			c.write(x+2, y+(cell.Y+size)/2, color.Gray{Y: uint8(255 * (1 - value/128))}, fmt.Sprint(value))
		}
	}
	return imagefile.FromImage(c.RGBA)
}

// shade fills r with a colour that darkens downwards.
func (c canvas) shade(r image.Rectangle, paint color.RGBA, by float64) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		lit := func(v uint8) uint8 { return toLevel(float64(v) + by*(0.5-float64(y-r.Min.Y)/float64(r.Dy()))) }
		c.fill(image.Rect(r.Min.X, y, r.Max.X, y+1), color.RGBA{lit(paint.R), lit(paint.G), lit(paint.B), 255})
	}
}

// DateStamp prints a camera's date, with its repeated digits, in a corner of m, and returns m.
func DateStamp(rng *rand.Rand, m *raster.Image) *raster.Image {
	size := float64(m.Y.W) * between(rng, 0.025, 0.06)
	c, n := newCanvas(rng, m.Y.W, m.Y.H, color.Transparent, size), 10+rng.IntN(3)
	c.write(m.Y.W-int(11*size), m.Y.H-int(size), color.White, fmt.Sprintf("20%d/%d/%d %d:20", n, n, n, n))
	c.printOn(m, [][3]float64{{165, 35, 192}, {255, 128, 128}, {226, 1, 149}}[rng.IntN(3)], 1)
	return m
}

// printOn inks m wherever something has been drawn on the canvas.
func (c canvas) printOn(m *raster.Image, ink [3]float64, opacity float64) {
	for channel, plane := range m.Planes() {
		for i, v := range plane.Pix {
			plane.Pix[i] = toLevel(float64(v) + opacity*float64(c.Pix[4*i+3])/255*(ink[channel]-float64(v)))
		}
	}
}

// Caption writes the same words or a logo a few times over m, as labels, memes and
// watermarks do, and returns m.
func Caption(rng *rand.Rand, m *raster.Image) *raster.Image {
	w, h, size := m.Y.W, m.Y.H, between(rng, 11, 44)
	letters := newCanvas(rng, w, h, color.Transparent, size)
	shadow := canvas{image.NewRGBA(letters.Rect), rng, letters.face}
	text, logo, withLogo := letters.phrase(1+rng.IntN(3)), letters.symbol(int(size*0.7)), rng.IntN(3) == 0
	for range 2 + rng.IntN(3) {
		x, y := rng.IntN(w*2/3), int(size)+rng.IntN(h)
		for _, d := range []image.Point{{-1, -1}, {2, -1}, {-1, 2}, {2, 2}} {
			shadow.write(x+d.X, y+d.Y, color.White, text)
		}
		if letters.write(x, y, color.White, text); withLogo {
			logo(x-int(size), y-int(size/3))
		}
	}
	if rng.IntN(3) == 0 {
		shadow.printOn(m, [3]float64{0, 128, 128}, 1)
	}
	letters.printOn(m, [][3]float64{{255, 128, 128}, {76, 85, 255}, {226, 1, 149}, {10, 128, 128}}[rng.IntN(4)], min(between(rng, 0.4, 2), 1))
	return m
}

// Screenshot is a list of rows with the same icons, labels and buttons, in a light or a dark theme.
func Screenshot(rng *rand.Rand, w, h int) *raster.Image {
	paper, card, ink := color.Gray{Y: 240}, color.Gray{Y: 255}, color.Gray{Y: 30}
	if rng.IntN(3) == 0 {
		paper, card, ink = color.Gray{Y: 18}, color.Gray{Y: 40}, color.Gray{Y: 230}
	}
	unit := 10 + rng.IntN(22)
	c := newCanvas(rng, w, h, paper, float64(unit))
	if rng.IntN(3) == 0 {
		c.shade(c.Rect, c.colour(), 120)
	}
	icons, accent, label := []func(x, y int){c.symbol(3 * unit / 2), c.symbol(3 * unit / 2), c.symbol(unit)}, c.colour(), c.phrase(1)
	gloss := max(between(rng, -60, 90), 0)
	c.shade(image.Rect(0, 0, w, 2*unit), accent, gloss)
	for y := 3 * unit; y < h; y += (5 + rng.IntN(2)) * unit {
		c.fill(image.Rect(unit, y, w-unit-rng.IntN(2)*unit, y+4*unit), card)
		icons[rng.IntN(len(icons))](3*unit, y+2*unit)
		c.write(6*unit, y+3*unit/2, ink, c.phrase(1+rng.IntN(3)))
		c.write(6*unit, y+3*unit, accent, "Reply · Share")
		c.shade(image.Rect(w-9*unit, y+unit, w-3*unit, y+3*unit), accent, gloss)
		c.write(w-8*unit-unit/2, y+7*unit/3, color.White, label)
	}
	m := imagefile.FromImage(c.RGBA)
	// Two windows of one program, or a screenshot with a photo in it.
	switch part := image.Rect(0, 0, w/2, h); rng.IntN(4) {
	case 0:
		part.Max.Y = min(h, (3+rng.IntN(8))*unit)
		Inlay(m, m.Crop(part), image.Pt(w/2, rng.IntN(2)*unit))
	case 1:
		Inlay(m, Landscape(rng, w, h/2), image.Pt(0, h/2))
	}
	return m
}

// Inlay puts a picture into m, with its corner at a point.
func Inlay(m, picture *raster.Image, at image.Point) {
	for channel, plane := range picture.Planes() {
		draw.Draw(raster.Gray(m.Planes()[channel]), plane.Bounds().Add(at), raster.Gray(plane), image.Point{}, draw.Src)
	}
}

// Chart is a scatter plot with a grid, labels, and a few symbols that each stand many times.
func Chart(rng *rand.Rand, w, h int) *raster.Image {
	size := between(rng, 11, 24)
	c, gap := newCanvas(rng, w, h, color.White, size), int(size*between(rng, 3, 7))
	for at := gap; at < max(w, h); at += gap {
		c.fill(image.Rect(gap, at, w, at+1), color.Gray{Y: 200})
		c.fill(image.Rect(at, 0, at+1, h-gap/2), color.Gray{Y: 200})
		c.write(2, at, color.Black, fmt.Sprint(at/gap, "00.0"))
		c.write(at, h-4, color.Black, fmt.Sprint(at/gap, ".00"))
	}
	for range 3 {
		symbol := c.symbol(4 + rng.IntN(20))
		for range 2 + rng.IntN(25) {
			symbol(rng.IntN(w), rng.IntN(h))
		}
	}
	return imagefile.FromImage(c.RGBA)
}
