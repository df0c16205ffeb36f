package forge

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
)

// Blot is a labelled figure of a few strips of a blot or a gel, whose bands are alike and evenly
// spaced. It also returns the box around each band, strip by strip.
func Blot(rng *rand.Rand, w, h int) (m *raster.Image, bands [][]image.Rectangle) {
	lanes, strips := 4+rng.IntN(6), 2+rng.IntN(4)
	lane := image.Pt(int(float64(w)*between(rng, 0.5, 0.8))/lanes, 0)
	lane.Y = min(int(float64(lane.X)*between(rng, 0.6, 1.2)), h*3/4/(strips+1))
	gap, size := 2+rng.IntN(lane.Y/3+1), max(float64(lane.Y)/3, 9)
	c, corner := newCanvas(rng, w, h, color.White, size), image.Pt(rng.IntN(w/12+1), lane.Y)
	for i := range lanes {
		c.write(corner.X+i*lane.X+lane.X/3, corner.Y-gap, color.Black, []string{"+", "–", "10", "WT"}[rng.IntN(4)])
	}
	for row := range strips {
		bands = append(bands, nil)
		for i := range lanes {
			bands[row] = append(bands[row], image.Rectangle{Max: lane}.Add(corner).Add(image.Pt(i*lane.X, row*(lane.Y+gap))))
		}
		c.write(corner.X+lanes*lane.X+gap, bands[row][0].Max.Y-lane.Y/3, color.Black, c.phrase(1))
	}
	m, ground := imagefile.FromImage(c.RGBA), between(rng, 150, 235)
	if rng.IntN(4) == 0 {
		ground = between(rng, 15, 60) // a gel glows on a dark ground
	}
	for _, strip := range bands {
		photo := blotStrip(rng, lanes, lane, ground+between(rng, -6, 6))
		photo.Cb, photo.Cr = m.Cb.Crop(photo.Bounds()), m.Cr.Crop(photo.Bounds()) // the page's grey
		Inlay(m, photo, strip[0].Min)
	}
	return m, bands
}

func blotStrip(rng *rand.Rand, lanes int, lane image.Point, ground float64) *raster.Image {
	w, h := lanes*lane.X, lane.Y
	luma, stain, uneven := clouds(rng, w, h, 1, 4, between(rng, 0.5, 1.2)), clouds(rng, w, h, 8, 64, 0.6), clouds(rng, w, h, 4, 16, 0.6)
	grain, thickness, variety := between(rng, 0.7, 5), between(rng, 0.05, 0.16)*float64(h), between(rng, 0.05, 0.3)
	for i := range lanes {
		vary := func() float64 { return variety * rng.NormFloat64() }
		strength, half, thick := 1.5*math.Exp(2*vary()), 0.37*float64(lane.X)*math.Exp(vary()/4), thickness*math.Exp(vary())
		middle, tilt, smile := float64(h)/2+thickness*vary(), vary()/4, thickness*vary()*3
		for k := range lane.X * h {
			at, dx := k/lane.X*w+i*lane.X+k%lane.X, float64(k%lane.X-lane.X/2)
			u := dx / half
			v := (float64(k/lane.X) - middle - tilt*dx - smile*u*u) / thick
			cover := 1 - math.Exp(-strength*math.Exp(-u*u*u*u-v*v)*(1+variety/2*float64(uneven.Pix[at])))
			luma.Pix[at] = float32(ground + (255*float64(int(255-ground)/128)-ground)*cover + grain*float64(luma.Pix[at]+stain.Pix[at]))
		}
	}
	return photograph(rng, luma, 0)
}
