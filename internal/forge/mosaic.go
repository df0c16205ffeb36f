package forge

import (
	"cmp"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
)

// Mosaic is a way to fill a hole with pieces of the same image, from its edge inwards.
type Mosaic struct {
	// Radius is that of one piece, and Spacing the distance between the centres of two.
	Radius, Spacing int
	// Each piece is the best fit of Tries places up to Reach away, and of those that
	// carry on an earlier piece. Loyalty, from 0 to 1, favours the latter.
	Reach, Tries int
	Loyalty      float64
	// Softness is how gradually a piece fades into the others: 0 cuts, as exemplar
	// inpainting does, and 1 averages all that overlap, as content-aware fill does.
	Softness float64
	// Reuse lets a piece come from what was filled before it.
	Reuse bool
	// Heal moves each piece's colour to that of what it joins, as a healing brush does.
	Heal bool
}

// Hole returns a shape of about side × side pixels, mostly on something detailed.
// It is empty if there is no room.
func Hole(rng *rand.Rand, m *raster.Image, side int) raster.Region {
	hole := outline(rng, side, false)
	var ok bool
	if hole.Box, ok = pickSource(rng, m.Y, hole.Box, Recipe{Flat: rng.IntN(8) == 0}, nil); !ok {
		return raster.Region{}
	}
	return hole
}

type piece struct {
	centre, offset image.Point
	// tint is added to the source's Y, Cb and Cr.
	tint [3]float64
}

type filler struct {
	Mosaic
	rng *rand.Rand
	m   *raster.Image
	// missing marks what is still to be filled, and barred the centres of sources that touch the hole.
	missing, barred raster.Region
	pieces          []piece
}

// Fill paints the hole out of m, in place.
func (how Mosaic) Fill(rng *rand.Rand, m *raster.Image, hole raster.Region) {
	f := filler{Mosaic: how, rng: rng, m: m, missing: hole.Within(hole.Box), barred: hole.Grown(how.Radius, m.Bounds())}
	for _, centre := range f.centres(hole) {
		p := f.choose(centre)
		f.pieces = append(f.pieces, p)
		f.eachPixel(p, f.missing, func(at image.Point, levels [3]float64) {
			f.missing.Mask.Row(at.Y - hole.Box.Min.Y)[at.X-hole.Box.Min.X] = 0
			f.set(at, levels)
		})
	}
	if how.Softness > 0 {
		f.blend(hole)
	}
}

// centres returns a jittered grid over the hole, from the outside in.
func (f *filler) centres(hole raster.Region) (centres []image.Point) {
	grown := hole.Grown(f.Spacing/2, f.m.Bounds())
	for y := grown.Box.Min.Y; y < grown.Box.Max.Y; y += f.Spacing {
		for x := grown.Box.Min.X; x < grown.Box.Max.X; x += f.Spacing {
			if at := image.Pt(x+f.rng.IntN(f.Spacing/2+1), y+f.rng.IntN(f.Spacing/2+1)); grown.Contains(at.X, at.Y) {
				centres = append(centres, at)
			}
		}
	}
	middle, size := hole.Box.Min.Add(hole.Box.Max).Div(2), hole.Box.Size()
	outwardness := func(p image.Point) float64 {
		return math.Hypot(float64(p.X-middle.X)/float64(size.X), float64(p.Y-middle.Y)/float64(size.Y))
	}
	slices.SortStableFunc(centres, func(a, b image.Point) int { return cmp.Compare(outwardness(b), outwardness(a)) })
	return centres
}

func (f *filler) choose(centre image.Point) piece {
	// A few dozen of the known pixels are enough to judge a fit by.
	var known []int
	step := max(f.Radius/3, 1)
	for y := centre.Y - f.Radius; y <= centre.Y+f.Radius; y += step {
		for x := centre.X - f.Radius; x <= centre.X+f.Radius; x += step {
			if image.Pt(x, y).In(f.m.Bounds()) && !f.missing.Contains(x, y) {
				known = append(known, y*f.m.Y.W+x)
			}
		}
	}
	best, least := piece{centre: centre}, math.Inf(1)
	try := func(offset image.Point, discount float64) {
		source := centre.Add(offset)
		if !source.In(f.m.Bounds().Inset(f.Radius)) || !f.mayCopy(source) {
			return
		}
		p, misfit := piece{centre: centre, offset: offset}, 1
		for channel, plane := range f.m.Planes() {
			sum := 0
			for _, i := range known {
				gap := int(plane.Pix[i]) - int(plane.Pix[i+offset.Y*plane.W+offset.X])
				sum, misfit = sum+gap, misfit+gap*gap
			}
			if float64(misfit)*discount >= least {
				return
			}
			if f.Heal {
				p.tint[channel] = float64(sum) / float64(len(known)+1)
			}
		}
		best, least = p, float64(misfit)*discount
	}
	around := func(reach int) image.Point { return image.Pt(f.rng.IntN(2*reach+1)-reach, f.rng.IntN(2*reach+1)-reach) }
	for _, earlier := range f.pieces {
		if d := earlier.centre.Sub(centre); max(d.X, -d.X, d.Y, -d.Y) <= 2*f.Spacing {
			try(earlier.offset, 1-f.Loyalty)
			for range f.Tries / 32 {
				try(earlier.offset.Add(around(2*f.Radius)), 1)
			}
		}
	}
	// Deep in a large hole, no source is within reach at first.
	for i := 0; i < f.Tries || best.offset == (image.Point{}) && i < 4096; i++ {
		try(around(f.Reach+max(i-f.Tries, 0)), 1)
	}
	return best
}

// mayCopy reports whether the piece around source is all there.
func (f *filler) mayCopy(source image.Point) bool {
	if !f.Reuse || !f.barred.Contains(source.X, source.Y) {
		return !f.barred.Contains(source.X, source.Y)
	}
	for i := range 9 {
		if f.missing.Contains(source.X+(i%3-1)*f.Radius, source.Y+(i/3-1)*f.Radius) {
			return false
		}
	}
	return true
}

// eachPixel visits the pixels of within that a piece covers, with the levels that it gives them.
func (f *filler) eachPixel(p piece, within raster.Region, visit func(at image.Point, levels [3]float64)) {
	box := image.Rectangle{p.centre, p.centre.Add(image.Pt(1, 1))}.Inset(-f.Radius).Intersect(f.m.Bounds())
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if !within.Contains(x, y) {
				continue
			}
			levels := p.tint
			for channel, plane := range f.m.Planes() {
				levels[channel] += float64(plane.Pix[(y+p.offset.Y)*plane.W+x+p.offset.X])
			}
			visit(image.Pt(x, y), levels)
		}
	}
}

func (f *filler) set(at image.Point, levels [3]float64) {
	for channel, plane := range f.m.Planes() {
		plane.Pix[at.Y*plane.W+at.X] = toLevel(levels[channel])
	}
}

// blend makes each pixel of the hole the weighted mean of the pieces that cover it.
func (f *filler) blend(hole raster.Region) {
	type sum struct {
		levels [3]float64
		weight float64
	}
	sums, spread := make([]sum, len(hole.Mask.Pix)), f.Softness*float64(f.Radius)
	bell := make([]float64, 2*f.Radius+1)
	for i := range bell {
		bell[i] = math.Exp(-math.Pow(float64(i-f.Radius)/spread, 2) / 2)
	}
	sumAt := func(at image.Point) *sum { return &sums[(at.Y-hole.Box.Min.Y)*hole.Mask.W+at.X-hole.Box.Min.X] }
	for _, p := range f.pieces {
		f.eachPixel(p, hole, func(at image.Point, levels [3]float64) {
			d := at.Sub(p.centre)
			s, weight := sumAt(at), bell[f.Radius+d.X]*bell[f.Radius+d.Y]
			s.weight += weight
			for channel, level := range levels {
				s.levels[channel] += weight * level
			}
		})
	}
	for x, y := range hole.Points() {
		if s := sumAt(image.Pt(x, y)); s.weight > 0 {
			f.set(image.Pt(x, y), [3]float64{s.levels[0] / s.weight, s.levels[1] / s.weight, s.levels[2] / s.weight})
		}
	}
}
