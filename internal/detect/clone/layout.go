package clone

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/raster"
)

// An image is drawn, as a screen or a page is, from this share of blank area.
const drawnImage = 0.3

// layoutCues: a screen shows the same icon or portrait many times, small and alone on a
// blank. A repeated panel is large or has neighbours, and a copy in a photo has the photo around it.
func (s *scene) layoutCues(cues *Cues, p *pair) {
	// No icon is smaller than this share of the width, and smaller things in photos must not seem more like one.
	const leastShare = 0.05
	// The first cells of a panel are no more than a portrait's, so a quarter of the width is grown.
	if across := s.Image.Y.W / 4 / p.cellSpan(); s.plainShare >= drawnImage && across*across > trialCells {
		p = s.grownFurther(p, across*across)
	}
	var solid float64
	var box image.Rectangle
	for _, c := range p.cells {
		if c.signal > 0.5 {
			solid, box = solid+1, box.Union(p.cellBox(c))
		}
	}
	side := math.Sqrt(solid) * float64(p.cellSpan())
	smallness := -math.Log(max(side/float64(s.Image.Y.W), leastShare))
	cues.add("small in a drawn image", min(s.plainShare/drawnImage, 1)*smallness)
	cues.add("solid cells", solid/float64(len(p.cells)))
	cues.add("elongation", math.Abs(math.Log(float64(box.Dx()+cellSide)/float64(box.Dy()+cellSide))))
	around := box.Inset(-int(side / 2))
	a, b := plainShareOf(s.Image.Y, around, 100), plainShareOf(s.Image.Y, p.transform.Cover(around), 100)
	cues.add("plain around", min(a, b))
	cues.add("runs", s.runs(p))
}

// plainShareOf returns the share of a box that is all of one level, as paper and screens are.
func plainShareOf(luma raster.Bytes, box image.Rectangle, samples int) float64 {
	box = box.Intersect(luma.Bounds())
	plain, count := 0, 1
	step := int(math.Sqrt(float64(box.Dx()*box.Dy()/samples))) + 1
	for y := box.Min.Y; y+3 < box.Max.Y; y += step {
		for x := box.Min.X; x+3 < box.Max.X; x += step {
			above, below := (*[4]uint8)(luma.Row(y)[x:]), (*[4]uint8)(luma.Row(y + 3)[x:])
			if count++; *above == *below && *above == [4]uint8{below[0], below[0], below[0], below[0]} {
				plain++
			}
		}
	}
	return float64(plain) / float64(count)
}

// runs returns the share of A's pixels that equal their neighbour along one axis. Few do in
// a photo. In the bars, gradients and lettering of screens most do, even after a JPEG.
func (s *scene) runs(p *pair) float64 {
	luma := s.Image.Y
	runs, count := 0, 1
	for _, c := range spread(p.cells, 40) {
		box := p.cellBox(c).Intersect(luma.Bounds().Inset(1))
		var across, down int
		for y := box.Min.Y; y < box.Max.Y; y += 1 << p.level {
			for at := y*luma.W + box.Min.X; at < y*luma.W+box.Max.X; at += 1 << p.level {
				across, down, count = across+1-int(min(luma.Pix[at]^luma.Pix[at-1], 1)), down+1-int(min(luma.Pix[at]^luma.Pix[at-luma.W], 1)), count+1
			}
		}
		runs += max(across, down)
	}
	return float64(runs) / float64(count)
}
