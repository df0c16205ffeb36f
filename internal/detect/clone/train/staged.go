package main

import (
	"image"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/raster"
)

// Staged pictures hold the copies that chance seldom makes, and that look most like real
// repeats: large ones, ones in a row with their source, panels of a figure, and amounts on a receipt.

// stagedPicture returns the n-th staged picture made from a photo.
func stagedPicture(row manifest.Row, photo *raster.Image, n int) made {
	rng := seeded("staged "+row.Set+row.Group, n)
	m := variant(rng, photo)
	if n%2 == 0 {
		return figure(rng, m)
	}
	recipe := randomRecipe(rng)
	recipe.InLine = chance(rng, 0.6)
	if chance(rng, 0.5) {
		recipe.Side, recipe.Pastes = int(logBetween(rng, 0.3, 0.6)*float64(min(m.Y.W, m.Y.H))), 1
	}
	return send(rng, m, forge.Clone(rng, m, recipe))
}

// figure lays parts of a photo out as panels on a chart or a page. In most, one panel stands twice.
func figure(rng *rand.Rand, photo *raster.Image) made {
	panel, gap := photo.Bounds().Size().Div(2).Sub(image.Pt(rng.IntN(photo.Y.W/4), rng.IntN(photo.Y.H/4))), 4+rng.IntN(30)
	m := []forge.Scene{forge.Chart, forge.Chart, forge.Page}[rng.IntN(3)](rng, 2*panel.X+3*gap+rng.IntN(250), 2*panel.Y+3*gap+rng.IntN(40))
	var places [4]image.Point
	for i := range places {
		places[i] = image.Pt(gap+i%2*(panel.X+gap), gap+i/2*(panel.Y+gap))
		forge.Inlay(m, photo.Crop(image.Rectangle{Max: panel}.Add(image.Pt(i%2*panel.X, i/2*panel.Y))), places[i])
	}
	if chance(rng, 0.3) {
		return send(rng, m, nil)
	}
	order := rng.Perm(len(places))
	box, move := image.Rectangle{Max: panel}.Add(places[order[0]]), places[order[1]].Sub(places[order[0]])
	change := raster.Scale(1, 1)
	if chance(rng, 0.3) {
		change = raster.Scale(-1, float64(2*rng.IntN(2)-1))
	}
	// A page layout puts panels between pixels as often as not.
	x, y, off := float64(box.Min.X+box.Max.X-1)/2, float64(box.Min.Y+box.Max.Y-1)/2, float64(rng.IntN(2))*rng.Float64()
	transform := raster.Shift(-x, -y).Then(change).Then(raster.Shift(x+float64(move.X)+off*float64(min(move.X*move.X, 1)), y+float64(move.Y)+off*float64(min(move.Y*move.Y, 1))))
	result := send(rng, m, []forge.Copy{forge.Paste(m, forge.Rectangle(box), transform, forge.Brush{})})
	result.undirected = true
	return result
}

// receiptPicture returns the n-th receipt. In half of them a piece of the print was copied down its column.
func receiptPicture(n int) made {
	rng := seeded("receipt", n)
	m := forge.Receipt(rng, 380+rng.IntN(160), 300+rng.IntN(160))
	if n%2 == 0 {
		return send(rng, m, nil)
	}
	size := image.Pt(50+rng.IntN(90), 28+rng.IntN(24))
	box := image.Rectangle{Max: size}.Add(image.Pt([]int{20, m.Y.W - 60 - size.X}[rng.IntN(2)], rng.IntN(m.Y.H/2-size.Y)))
	down := m.Y.H/2 + rng.IntN(m.Y.H/2-size.Y) - box.Min.Y
	return send(rng, m, []forge.Copy{forge.Paste(m, forge.Rectangle(box), raster.Shift(float64(rng.IntN(5)-2), float64(down)), forge.Brush{})})
}

func send(rng *rand.Rand, m *raster.Image, copies []forge.Copy) (result made) {
	if len(copies) > 0 {
		result.families = [][]forge.Copy{copies}
	}
	result.travel(rng, m)
	return result
}
