package main

import (
	"image"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// Staged pictures hold the copies that chance seldom makes, and that look most like real
// repeats: large ones, ones in a row with their source, panels of a figure, bands of a blot, and amounts on a receipt.
// Threads hold the real repeats that look most like copies.

// stagings is the number of kinds of picture that are staged from a photo.
const stagings = 4

// stagedPicture returns the n-th staged picture made from a photo.
func stagedPicture(row manifest.Row, photo *raster.Image, n int) made {
	rng := seeded("staged "+row.Set+row.Group, n)
	m := variant(rng, photo)
	switch n % stagings {
	case 0:
		return figure(rng, m, image.Pt(2, 2))
	case 1:
		return figure(rng, m, image.Pt(2+rng.IntN(4), 1+rng.IntN(5)))
	case 2:
		return thread(rng, m)
	}
	recipe := randomRecipe(rng)
	recipe.InLine = chance(rng, 0.6)
	if chance(rng, 0.5) {
		recipe.Side, recipe.Pastes = int(logBetween(rng, 0.3, 0.6)*float64(min(m.Y.W, m.Y.H))), 1
	}
	return made{}.send(rng, m, forge.Clone(rng, m, recipe))
}

// figure lays parts of a photo out as panels on a chart or a page. In most, one panel stands twice.
func figure(rng *rand.Rand, photo *raster.Image, grid image.Point) made {
	panel := image.Pt(int(logBetween(rng, 0.55, 1)*float64(photo.Y.W/grid.X)), int(logBetween(rng, 0.55, 1)*float64(photo.Y.H/grid.Y)))
	gap, margin := 2+rng.IntN(min(panel.X, panel.Y)/5+1), rng.IntN(350)
	// Only large panels stand far apart: a small one alone on white is what a portrait looks like.
	if grid.X <= 3 && chance(rng, 0.7) {
		gap, margin = int(logBetween(rng, 0.15, 1.2/float64(grid.X))*float64(panel.X)), rng.IntN(panel.X*3/grid.X/2+1)
	}
	plate := image.Pt(grid.X*(panel.X+gap)+gap, grid.Y*(panel.Y+gap)+gap)
	m := []forge.Scene{forge.Chart, forge.Chart, forge.Page}[rng.IntN(3)](rng, plate.X+margin, plate.Y+rng.IntN(80))
	if chance(rng, 0.75) {
		forge.Inlay(m, forge.Blank(plate.X, plate.Y), image.Point{})
	}
	places := make([]image.Point, grid.X*grid.Y)
	for i := range places {
		column, row := i%grid.X, i/grid.X
		places[i] = image.Pt(gap+column*(panel.X+gap), gap+row*(panel.Y+gap))
		forge.Inlay(m, photo.Crop(image.Rectangle{Max: panel}.Add(image.Pt(column*panel.X, row*panel.Y))), places[i])
	}
	if chance(rng, 0.3) {
		return made{}.send(rng, m, nil)
	}
	order := rng.Perm(len(places))
	box, move := image.Rectangle{Max: panel}.Add(places[order[0]]), places[order[1]].Sub(places[order[0]])
	transform := layOver(rng, box, move)
	return made{undirected: true}.send(rng, m, []forge.Copy{forge.Paste(m, forge.Rectangle(box), transform, forge.Brush{})})
}

// thread is a chat whose portraits are parts of a photo. Some show the photo, or a strip of it, with a copy in it.
func thread(rng *rand.Rand, photo *raster.Image) made {
	w := max(int(logBetween(rng, 400, 1300)), photo.Y.W+20)
	m := forge.Thread(rng, w, int(logBetween(rng, 0.7, 1.6)*float64(w)), func(rng *rand.Rand, w, h int) *raster.Image {
		side := int(logBetween(rng, 0.3, 0.6) * float64(min(photo.Y.W, photo.Y.H)))
		return photo.Crop(image.Rect(0, 0, side, side).Add(image.Pt(rng.IntN(photo.Y.W/2-side/2), 0))).Resize(w, h)
	})
	if chance(rng, 0.6) {
		return made{drawn: true}.send(rng, m, nil)
	}
	// The portraits came from the photo's top, so its bottom repeats none of them.
	shown := photo.Crop(image.Rect(0, max(photo.Y.H*6/10, photo.Y.H-m.Y.H/2), photo.Y.W, photo.Y.H))
	recipe, at := randomRecipe(rng), image.Pt(m.Y.W-shown.Y.W-10, m.Y.H-shown.Y.H-10)
	recipe.Side, recipe.InLine = min(recipe.Side, shown.Y.H/2), chance(rng, 0.5)
	copies, move := forge.Clone(rng, shown, recipe), raster.Shift(float64(at.X), float64(at.Y))
	forge.Inlay(m, shown, at)
	for i, c := range copies {
		copies[i] = moved(c, move, m.Bounds())
	}
	return made{drawn: true}.send(rng, m, copies)
}

// screenPicture returns the n-th picture made from a screenshot or a plot, which stays untouched.
func screenPicture(row manifest.Row, screen *raster.Image, n int) made {
	rng := seeded(row.Set+row.Group, n)
	m := variant(rng, screen)
	if chance(rng, 0.35) {
		// Manuals seldom show a dark theme.
		simd.Narrow(m.Y.Pix, raster.ToFloats(m.Y).Pix, -0.85, 240)
	}
	return made{drawn: true}.send(rng, m, nil)
}

// receiptPicture returns the n-th receipt. In half of them a piece of the print was copied down its column.
func receiptPicture(n int) made {
	rng := seeded("receipt", n)
	m := forge.Receipt(rng, 380+rng.IntN(160), 300+rng.IntN(160))
	if n%2 == 0 {
		return made{}.send(rng, m, nil)
	}
	size := image.Pt(50+rng.IntN(90), 28+rng.IntN(24))
	box := image.Rectangle{Max: size}.Add(image.Pt([]int{20, m.Y.W - 60 - size.X}[rng.IntN(2)], rng.IntN(m.Y.H/2-size.Y)))
	down := m.Y.H/2 + rng.IntN(m.Y.H/2-size.Y) - box.Min.Y
	return made{}.send(rng, m, []forge.Copy{forge.Paste(m, forge.Rectangle(box), raster.Shift(float64(rng.IntN(5)-2), float64(down)), forge.Brush{})})
}

// blotPicture returns the n-th figure of blots. In half of them one band, or a few, stand twice.
func blotPicture(n int) made {
	rng := seeded("blot", n)
	m, bands := forge.Blot(rng, 450+rng.IntN(450), 300+rng.IntN(300))
	if n%2 == 0 {
		return made{}.send(rng, m, nil)
	}
	lanes, count := len(bands[0]), 1+rng.IntN(2)*rng.IntN(3)
	pick := func() image.Rectangle {
		strip, first := bands[rng.IntN(len(bands))], rng.IntN(lanes-count+1)
		return strip[first].Union(strip[first+count-1])
	}
	source, target := pick(), pick()
	for source.Overlaps(target) {
		target = pick()
	}
	transform := layOver(rng, source, target.Min.Sub(source.Min))
	return made{undirected: true}.send(rng, m, []forge.Copy{forge.Paste(m, forge.Rectangle(source.Inset(1+rng.IntN(3))), transform, forge.Brush{})})
}

// layOver returns the map that moves a panel, and sometimes flips it.
func layOver(rng *rand.Rand, box image.Rectangle, move image.Point) raster.Affine {
	change := raster.Scale(1, 1)
	if chance(rng, 0.3) {
		change = raster.Scale(-1, float64(2*rng.IntN(2)-1))
	}
	// A page layout puts panels between pixels as often as not.
	x, y, off := float64(box.Min.X+box.Max.X-1)/2, float64(box.Min.Y+box.Max.Y-1)/2, float64(rng.IntN(2))*rng.Float64()
	return raster.Shift(-x, -y).Then(change).Then(raster.Shift(x+float64(move.X)+off*float64(min(move.X*move.X, 1)), y+float64(move.Y)+off*float64(min(move.Y*move.Y, 1))))
}

// send lets a picture travel with the copies of one source in it, if any.
func (d made) send(rng *rand.Rand, m *raster.Image, copies []forge.Copy) made {
	if len(copies) > 0 {
		d.families = [][]forge.Copy{copies}
	}
	d.travel(rng, m)
	return d
}
