package main

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// smallestSide has room for a hole and its sources.
	smallestSide = 200
	// leastDetail, in levels between neighbours, is what a fill must have to leave anything to find.
	leastDetail = 0.35
)

// maker makes training images from one photo.
type maker struct {
	*rand.Rand
	// sizes holds the photo as it is and, if it is large, reduced.
	sizes []*raster.Image
}

func newMaker(rng *rand.Rand, photo *raster.Image) maker {
	m := maker{rng, []*raster.Image{photo}}
	for min(photo.Y.W, photo.Y.H) > 380 {
		photo = scaled(photo, 0.55)
		m.sizes = append(m.sizes, photo)
	}
	return m
}

func scaled(m *raster.Image, factor float64) *raster.Image {
	return m.Resize(int(float64(m.Y.W)*factor), int(float64(m.Y.H)*factor))
}

// between draws evenly on a logarithmic scale.
func (m maker) between(low, high float64) float64 { return low * math.Pow(high/low, m.Float64()) }

func (m maker) oneIn(n int) bool { return m.IntN(n) == 0 }

// each shows the images, with their holes.
func (m maker) each(rounds int, show func(*detect.Subject, raster.Region)) {
	add := func(picture *raster.Image, hole raster.Region) { show(m.saved(picture, hole)) }
	// A larger photo has more to be mistaken for a fill.
	for range rounds * min(len(m.sizes)+1, 4) / 3 {
		add(m.view(), raster.Region{})
	}
	for round := range rounds {
		if round%2 == 0 {
			add(m.lookalike(), raster.Region{})
		}
		picture := m.view()
		if hole := m.paintOut(picture); !hole.Box.Empty() {
			add(picture, hole)
		}
	}
}

// saved returns the picture and its hole as they might reach a user.
func (m maker) saved(picture *raster.Image, hole raster.Region) (*detect.Subject, raster.Region) {
	picture, hole = m.published(picture, hole)
	return forge.Saved(picture, m.quality(hole.Box.Empty())), hole
}

// view returns a part of the photo at some size, perhaps from a JPEG.
func (m maker) view() *raster.Image {
	photo := m.sizes[m.IntN(len(m.sizes))]
	w, h := min(int(m.between(240, 520)), photo.Y.W), min(int(m.between(240, 420)), photo.Y.H)
	view := photo.Crop(image.Rect(0, 0, w, h).Add(image.Pt(m.IntN(photo.Y.W-w+1), m.IntN(photo.Y.H-h+1))))
	if m.oneIn(8) {
		view = scaled(view, m.between(0.7, 1.5))
	}
	if m.oneIn(8) {
		forge.AddNoise(m.Rand, view, m.between(0.5, 3))
	}
	if m.oneIn(4) {
		view = forge.Saved(view, 50+m.IntN(48)).Image
	}
	return view
}

// lookalike returns an untouched image in which things repeat.
func (m maker) lookalike() *raster.Image {
	scenes := []func(*rand.Rand, int, int) *raster.Image{
		forge.Page, forge.Receipt, forge.Screenshot, forge.Table, forge.Chart, forge.BlownOut, forge.Windows, forge.Tiles, forge.Fence,
		forge.Emblem, forge.Emblem, forge.Emblem, forge.Emblem,
	}
	changes := []func(*rand.Rand, *raster.Image) *raster.Image{
		forge.DateStamp, forge.Caption, forge.Marked, forge.Marked, forge.Marked, forge.Marked, forge.Posterised, forge.Posterised,
		forge.BeforeAndAfter,
	}
	switch kind := m.IntN(11); {
	case kind < 3:
		return scenes[m.IntN(len(scenes))](m.Rand, 240+m.IntN(240), 240+m.IntN(160))
	case kind < 8:
		return changes[m.IntN(len(changes))](m.Rand, m.view())
	}
	return m.patterned()
}

// patterned returns a photo in which a patch of cloth, skin or wall bears one motif
// over and over, a little askew and crumpled.
func (m maker) patterned() *raster.Image {
	view := m.view()
	patch := forge.Hole(m.Rand, view, int(m.between(50, 0.7*float64(min(view.Y.W, view.Y.H)))))
	w, h, stagger := int(m.between(5, 50)), int(m.between(5, 50)), m.IntN(2)
	motif := view.Crop(image.Rect(0, 0, w, h).Add(patch.Box.Min.Div(2)))
	zoom := m.between(0.9, 1.8)
	askew := raster.Rotation(m.between(0.01, 3)).Then(raster.Scale(zoom, zoom*m.between(0.8, 1.2)))
	crumple, wave, light, contrast := m.between(0.2, 3), m.between(0.03, 0.2), m.between(1, 12), m.between(1, 3)
	var points raster.Points
	for x, y := range patch.Points() {
		u, v := askew.Apply(float64(x), float64(y))
		u, v = u+crumple*math.Sin(wave*(v+0.6*u)), v+crumple*math.Sin(wave*(0.7*u-0.4*v))
		row := math.Floor(v / float64(h))
		u += row * float64(stagger*w/2)
		points.X = append(points.X, float32(u-float64(w)*math.Floor(u/float64(w))))
		points.Y = append(points.Y, float32(v-float64(h)*row))
	}
	levels, grime := make([]float32, len(points.X)), m.between(0.5, 4)
	for channel, plane := range motif.Planes() {
		raster.Sample(levels, raster.Blur(raster.ToFloats(plane), 0.4*zoom), points, raster.Scale(1, 1))
		i, middle := 0, float64(plane.Pix[len(plane.Pix)/2])
		for x, y := range patch.Points() {
			level := float64(levels[i])
			if i++; channel == 0 {
				level += (contrast-1)*(level-middle) + light*math.Sin(float64(x-2*y)/40) + grime*m.NormFloat64()
			}
			view.Planes()[channel].Row(y)[x] = uint8(min(max(level, 0), 255))
		}
	}
	return view
}

// paintOut fills a hole in the picture, and returns it unless the fill is blank.
func (m maker) paintOut(picture *raster.Image) raster.Region {
	hole := forge.Hole(m.Rand, picture, int(m.between(36, 0.42*float64(min(picture.Y.W, picture.Y.H)))))
	if hole.Box.Empty() {
		return hole
	}
	m.mosaic(max(hole.Box.Dx(), hole.Box.Dy())).Fill(m.Rand, picture, hole)
	detail := 0.0
	for x, y := range hole.Points() {
		detail += math.Abs(float64(picture.Y.Row(y)[x]) - float64(picture.Y.Row(y)[max(x-1, 0)]))
	}
	if detail < leastDetail*float64(hole.Area()) {
		return raster.Region{}
	}
	return hole
}

// mosaic imitates one of the families of tools.
func (m maker) mosaic(holeSide int) forge.Mosaic {
	radius, reach := 3+m.IntN(5), int(m.between(16, 200))
	exemplar := forge.Mosaic{Radius: radius, Spacing: max(radius-m.IntN(2), 3), Reach: int(m.between(14, 80)), Tries: 200, Reuse: !m.oneIn(4)}
	if exemplar.Reuse {
		exemplar.Reach = 2*radius + int(m.between(5, 24))
	}
	switch m.IntN(12) {
	case 0, 1, 2: // exemplar inpainting
		return exemplar
	case 3, 4, 5: // the same with blended seams
		exemplar.Softness = m.between(0.3, 1)
		return exemplar
	case 6, 7, 8: // content-aware fill, which averages a patch from around every pixel
		return forge.Mosaic{Radius: radius, Spacing: 2 + m.IntN(2), Reach: 2 * reach, Tries: 40, Loyalty: 0.6 * m.Float64(), Softness: m.between(0.5, 2)}
	case 9, 10: // a few large pieces
		radius = int(m.between(8, float64(holeSide)/2))
		return forge.Mosaic{Radius: radius, Spacing: radius, Reach: holeSide + 2*reach, Tries: int(m.between(2, 60)), Loyalty: 0.7 * m.Float64()}
	}
	// A clone or healing brush.
	radius = int(m.between(6, float64(holeSide)/3))
	return forge.Mosaic{Radius: radius, Spacing: radius, Reach: holeSide, Tries: 16, Loyalty: 0.8, Softness: m.between(0.2, 0.5), Heal: m.oneIn(2)}
}

// published returns the picture cropped off its grid and, now and then, resized or noisy.
func (m maker) published(picture *raster.Image, hole raster.Region) (*raster.Image, raster.Region) {
	var corner image.Point
	if m.oneIn(2) {
		corner = image.Pt(m.IntN(8), m.IntN(8))
	}
	picture = picture.Crop(image.Rectangle{corner, picture.Bounds().Max})
	change := raster.Shift(-float64(corner.X), -float64(corner.Y))
	if factor := m.between(0.55, 1); m.oneIn(10) && factor*float64(min(picture.Y.W, picture.Y.H)) > smallestSide {
		picture, change = scaled(picture, factor), change.Then(raster.Scale(factor, factor))
	}
	if m.oneIn(14) {
		forge.AddNoise(m.Rand, picture, m.between(0.5, 2))
	}
	if !hole.Box.Empty() {
		hole = hole.Mapped(change, picture.Bounds())
	}
	return picture, hole
}

// quality draws how an image is saved. Untouched ones also come at qualities that would erase a fill.
func (m maker) quality(untouched bool) int {
	switch {
	case m.oneIn(4):
		return forge.Lossless
	case untouched && m.oneIn(5):
		return 15 + m.IntN(55)
	}
	return 68 + m.IntN(30)
}
