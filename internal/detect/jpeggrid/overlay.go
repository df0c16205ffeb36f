package jpeggrid

import (
	"image"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
)

// Captions, date stamps, logos and the panels of a collage are off the lattice
// too, but nobody is deceived by them.
const (
	// panelFill is the share of its box that a panel covers. One that takes a whole
	// side of the image is known for one even if halfPanelFill is all that is not flat.
	panelFill, halfPanelFill = 0.9, 0.7
	// inkContrast is the least range of levels in a block that holds lettering.
	inkContrast = 40
	// vividChroma is the distance from grey of a marker's colour.
	vividChroma = 64
	// mostInk is the largest share of the image that one caption or drawing covers.
	mostInk = 0.15
	// inkShare of an area's blocks hold lettering if it is a caption.
	inkShare = 0.45
	// inkNovelty is how many times commoner ink is in a caption than around it.
	inkNovelty = 5
	// slenderOutline is the squared outline over the area from which a shape is a
	// line or a row of letters. A square has 16, and a disc 20.
	slenderOutline = 28
	// textAspect is the least width of a line of text over its height.
	textAspect = 3
	// marginShare is the part of the photo, from each side, where stamps and watermarks go.
	marginShare = 6
)

// isPanel reports whether the area is a rectangle in a corner of the photo, or right across it.
func (a area) isPanel(extent image.Rectangle) bool {
	box, inner := a.blocks.Box, extent.Inset(1)
	sides := 0
	for _, touches := range []bool{box.Min.X <= inner.Min.X, box.Min.Y <= inner.Min.Y, box.Max.X >= inner.Max.X, box.Max.Y >= inner.Max.Y} {
		if touches {
			sides++
		}
	}
	fill := float64(a.blocks.Area()) / float64(box.Dx()*box.Dy())
	return sides >= 2 && fill >= panelFill || sides == 3 && fill >= halfPanelFill
}

// mayBeStamp reports whether the area lies wholly along one side of the photo, or is
// shaped like a line of text.
func (a area) mayBeStamp(extent image.Rectangle) bool {
	margin := image.Pt(extent.Dx(), extent.Dy()).Div(marginShare)
	return a.line.Dx() >= textAspect*a.line.Dy() || !a.blocks.Box.Overlaps(image.Rectangle{extent.Min.Add(margin), extent.Max.Sub(margin)})
}

// isDrawing reports whether the area looks like lettering or a drawn line. A fill
// takes its colours and its contrast from its surroundings; ink does not.
func (m *blockMap) isDrawing(a area) bool {
	if float64(a.blocks.Area()) > mostInk*float64(len(m.odds.Pix)) {
		return false
	}
	var inside, around palette
	offBlocks := a.blocks.Within(a.blocks.Box)
	for x, y := range a.blocks.Points() {
		switch odds := m.odds.Pix[y*m.odds.W+x]; {
		case odds > decided || odds == 0 && m.contrast(x, y) >= inkContrast:
			inside.add(m, x, y)
		case odds < -2*blockCap:
			offBlocks.Mask.Row(y - a.blocks.Box.Min.Y)[x-a.blocks.Box.Min.X] = 0
		}
	}
	for x, y := range a.blocks.Grown(3, m.odds.Bounds()).Points() {
		if m.odds.Pix[y*m.odds.W+x] < 0 {
			around.add(m, x, y)
		}
	}
	if inside.blocks == 0 || around.blocks == 0 {
		return false
	}
	slender := offBlocks.Outline()*offBlocks.Outline() > slenderOutline*offBlocks.Area()
	if slender && inside.medianContrast() > max(around.medianContrast()*9/8, inkContrast/2) {
		return true
	}
	for colour, count := range inside.strokes {
		novel := inside.pixels[colour]*around.blocks > inkNovelty*around.pixels[colour]*inside.blocks
		if novel && float64(count) >= inkShare*float64(inside.blocks) {
			return true
		}
	}
	return false
}

func (m *blockMap) contrast(x, y int) int {
	low, high := m.levels(x, y)
	return int(high - low)
}

// colours is the number of coarse colours: eight grades each of Y, Cb and Cr.
const colours = 8 * 8 * 8

// palette sums up the colours and contrasts of some blocks.
type palette struct {
	blocks int
	// pixels counts each colour's pixels, and strokes the blocks in which it may
	// be ink: it is vivid, or the darkest or brightest of a sharp block.
	pixels, strokes [colours]int
	contrasts       []int
}

func (p *palette) add(m *blockMap, x, y int) {
	var own [colours]bool
	low, high := m.levels(x, y)
	box, picture, contrast := m.pixels(image.Rect(x, y, x+1, y+1)), m.picture, int(high-low)
	p.blocks, p.contrasts = p.blocks+1, append(p.contrasts, contrast)
	// Grey lies in the middle of a grade.
	grade := func(chroma uint8) int { return min(int(chroma)+16, 255) >> 5 }
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for i := y*picture.Y.W + box.Min.X; i < y*picture.Y.W+box.Max.X; i++ {
			colour := int(picture.Y.Pix[i])>>5<<6 | grade(picture.Cb.Pix[i])<<3 | grade(picture.Cr.Pix[i])
			p.pixels[colour]++
			level, cb, cr := picture.Y.Pix[i], int(picture.Cb.Pix[i])-128, int(picture.Cr.Pix[i])-128
			extreme := contrast >= inkContrast && (level == low || level == high)
			if (extreme || max(cb, -cb, cr, -cr) >= vividChroma) && !own[colour] {
				own[colour] = true
				p.strokes[colour]++
			}
		}
	}
}

func (p *palette) medianContrast() int {
	slices.Sort(p.contrasts)
	return p.contrasts[len(p.contrasts)/2]
}

// continues reports whether the area is on the same line as a caption, of which
// it is then a letter or a word.
func (a area) continues(caption area) bool {
	own, other := a.blocks.Box, caption.blocks.Box
	shared := min(own.Max.Y, other.Max.Y) - max(own.Min.Y, other.Min.Y)
	return 3*shared >= 2*max(own.Dy(), other.Dy())
}

// lineAmong returns the box of the area and of those on its line that are no more than
// a space away. Clipped blocks often cut a watermark into such words.
func (a area) lineAmong(areas []area) image.Rectangle {
	line := a.blocks.Box
	for _, word := range areas {
		if a.continues(word) && word.blocks.Box.Overlaps(a.blocks.Box.Inset(-a.blocks.Box.Dy())) {
			line = line.Union(word.blocks.Box)
		}
	}
	return line
}

// paletted reports whether a coloured image has been reduced to a palette, which
// spares some of its colours and not others.
func paletted(m *raster.Image) bool {
	const probes, paletteSize = 2048, 256
	seen, grey := map[[3]uint8]bool{}, true
	for i := 0; i < probes && len(seen) <= paletteSize; i++ {
		at := scattered(i, m.Y.W, m.Y.H)
		cb, cr := m.Cb.Row(at.Y)[at.X], m.Cr.Row(at.Y)[at.X]
		seen[[3]uint8{m.Y.Row(at.Y)[at.X], cb, cr}], grey = true, grey && cb == 128 && cr == 128
	}
	return len(seen) <= paletteSize && !grey
}
