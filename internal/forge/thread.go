package forge

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
)

// Thread is a screenshot of a chat or of comments, in which a few people's portraits
// come again and again. They are cut from what photo makes.
func Thread(rng *rand.Rand, w, h int, photo Scene) *raster.Image {
	paper, card, ink := color.Gray{Y: toLevel(between(rng, 225, 290))}, color.Gray{Y: uint8(215 + rng.IntN(41))}, color.Gray{Y: 20}
	if rng.IntN(3) == 0 {
		paper, card, ink = color.Gray{Y: toLevel(between(rng, -20, 35))}, color.Gray{Y: uint8(25 + rng.IntN(30))}, color.Gray{Y: 235}
	}
	side := max(int(float64(w)/between(rng, 7, 17)), 16)
	size := float64(side) * between(rng, 0.28, 0.5)
	c, line, gap := newCanvas(rng, w, h, paper, size), int(1.35*size), int(float64(side)*between(rng, 0.15, 0.45))
	type post struct {
		person int
		box    image.Rectangle
	}
	people, named, carded := 1+rng.IntN(4), rng.IntN(2) == 0, rng.IntN(2) == 0
	names := []string{c.phrase(1), c.phrase(2), c.phrase(2), c.phrase(1)}
	// The header shows one of them too, at another size.
	header := image.Rectangle{Max: image.Pt(side, side).Mul(7 + rng.IntN(7)).Div(10)}.Add(image.Pt(rng.IntN(w/2), gap))
	c.fill(image.Rect(0, 0, w, header.Max.Y+gap), card)
	posts := []post{{0, header}}[:rng.IntN(2)]
	for y := header.Max.Y + 2*gap; y < h; {
		p, lines := post{rng.IntN(people), image.Rect(gap, y, gap+side, y+side)}, 1+rng.IntN(4)
		left := p.box.Max.X + gap + rng.IntN(2)*side*(p.person%2)
		if p.box = p.box.Add(image.Pt(left-gap-p.box.Max.X, 0)); carded {
			c.fill(image.Rect(left, y, w-gap-rng.IntN(w/3), y+line*lines+line/2), card)
		}
		for i := range lines {
			text := c.phrase(1 + rng.IntN(6))
			if named && i == 0 {
				text = names[p.person]
			}
			c.write(left+line/3, y+line*(i+1), ink, text)
		}
		posts, y = append(posts, p), y+max(side, line*(lines+1))+gap+rng.IntN(side)
	}
	m, rounding := imagefile.FromImage(c.RGBA), min(between(rng, -0.1, 1.5), 0.5)
	for person := range people {
		portrait := photo(rng, side, side)
		for _, p := range posts {
			if p.person == person {
				inlayRounded(m, portrait.Resize(p.box.Dx(), p.box.Dy()), p.box.Min, max(rounding, 0)*float64(p.box.Dx()))
			}
		}
	}
	return m
}

// inlayRounded is Inlay with the picture's corners rounded off.
func inlayRounded(m, picture *raster.Image, at image.Point, radius float64) {
	w, h := picture.Y.W, picture.Y.H
	beyond := func(i, length int) float64 {
		return max(math.Abs(float64(i)-float64(length-1)/2)-float64(length)/2+radius, 0)
	}
	for i := range w * h {
		if p := at.Add(image.Pt(i%w, i/w)); p.In(m.Bounds()) {
			cover := min(max(radius+1-math.Hypot(beyond(i%w, w), beyond(i/w, h)), 0), 1)
			for channel, plane := range m.Planes() {
				level := &plane.Row(p.Y)[p.X]
				*level = toLevel(float64(*level) + cover*(float64(picture.Planes()[channel].Pix[i])-float64(*level)))
			}
		}
	}
}
