// Package forge makes seeded forgeries, and honest pictures that look like
// forgeries, for tests, training and benchmarks.
package forge

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/pentimento/pentimento/internal/raster"
)

// Recipe says what kind of copy to make. Where it goes is left to chance.
type Recipe struct {
	// Side is the side of a square with the area of the source.
	Side int
	// Change turns, scales or mirrors the copy. The zero value does nothing.
	Change raster.Affine
	// Pastes is the number of copies of the one source; 0 means 1.
	Pastes int
	// Flat takes the source from the plainest of several places, not from a detailed one.
	Flat bool
	// Salient takes a thing that stands out from a calm ground, as people do.
	Salient bool
	// Square cuts a square rather than a random outline.
	Square bool
	// InLine puts the copy in the row or the column of its source, where there is room.
	InLine bool
	// OnGrid moves the copy by whole blocks of a JPEG, as a round number often does.
	OnGrid bool
	// Object cuts along the edges in the picture, as one does to lift an object.
	Object bool
	Brush
}

// Brush says how pixels are put down.
type Brush struct {
	// Brighten is added to the luminance, and Contrast to the gain of 1 on it.
	Brighten, Contrast float64
	// Feather is the sigma with which the edge fades.
	Feather float64
	// Interpolator resamples the source; nil is bicubic.
	Interpolator draw.Interpolator
}

// Copy is the truth about one paste.
type Copy struct {
	Source, Target raster.Region
	Transform      raster.Affine
}

// Clone forges m in place, clear of the earlier copies. It makes fewer copies than
// the recipe asks for if there is no room.
func Clone(rng *rand.Rand, m *raster.Image, recipe Recipe, earlier ...Copy) []Copy {
	if recipe.Change == (raster.Affine{}) {
		recipe.Change = raster.Scale(1, 1)
	}
	var taken []image.Rectangle
	for _, c := range earlier {
		taken = append(taken, c.Source.Box, c.Target.Box)
	}
	source := outline(rng, recipe.Side, recipe.Square)
	var ok bool
	if source.Box, ok = pickSource(rng, m.Y, source.Box, recipe, taken); !ok {
		return nil
	}
	if recipe.Object {
		source = objectIn(m, source)
	}
	taken = append(taken, source.Box)
	var copies []Copy
	for range max(recipe.Pastes, 1) {
		changed := recipe.Change.Cover(source.Box)
		var box image.Rectangle
		if ok = false; recipe.InLine {
			box, ok = freePlace(rng, lineThrough(rng, source.Box, changed.Size(), m.Bounds()), changed, taken)
		}
		if !ok {
			box, ok = freePlace(rng, m.Bounds(), changed, taken)
		}
		if !ok {
			break
		}
		move := box.Min.Sub(changed.Min)
		if recipe.OnGrid {
			move = move.Div(8).Mul(8)
		}
		copies = append(copies, Paste(m, source, recipe.Change.Then(raster.Shift(float64(move.X), float64(move.Y))), recipe.Brush))
		taken = append(taken, box)
	}
	return copies
}

// lineThrough returns the row or the column of bounds in which a box of a size is about level with source.
func lineThrough(rng *rand.Rand, source image.Rectangle, size image.Point, bounds image.Rectangle) image.Rectangle {
	line := image.Rectangle{Max: size}.Add(source.Min).Inset(-1 - rng.IntN(3))
	if rng.IntN(3) == 0 {
		line.Min.Y, line.Max.Y = bounds.Min.Y, bounds.Max.Y
	} else {
		line.Min.X, line.Max.X = bounds.Min.X, bounds.Max.X
	}
	return line.Intersect(bounds)
}

// Rectangle returns the region of all pixels in box.
func Rectangle(box image.Rectangle) raster.Region {
	return raster.Region{Box: box, Mask: raster.Bytes{Pix: slices.Repeat([]uint8{255}, box.Dx()*box.Dy()), W: box.Dx(), H: box.Dy()}}
}

// outline returns a rectangle, an ellipse or a lumpy blob of about side × side pixels.
func outline(rng *rand.Rand, side int, square bool) raster.Region {
	stretch, kind := math.Exp(0.9*rng.Float64()-0.45), rng.IntN(3)
	if square {
		stretch, kind = 1, 0
	}
	lumps := [4]float64{0.2 * rng.Float64(), 7 * rng.Float64(), 0.15 * rng.Float64(), 7 * rng.Float64()}
	mask := raster.New[uint8](3*side, 3*side)
	for i := range mask.Pix {
		centre := float64(side+side/2) + float64(side%2-1)/2
		x, y := (float64(i%mask.W)-centre)/stretch/float64(side), (float64(i/mask.W)-centre)*stretch/float64(side)
		reach := 1 / math.SqrtPi
		if kind == 2 {
			angle := math.Atan2(y, x)
			reach *= 1 + lumps[0]*math.Sin(3*angle+lumps[1]) + lumps[2]*math.Sin(5*angle+lumps[3])
		}
		if kind == 0 && max(math.Abs(x), math.Abs(y)) < 0.5 || kind > 0 && x*x+y*y < reach*reach {
			mask.Pix[i] = 255
		}
	}
	return raster.Region{Box: mask.Bounds(), Mask: mask}.Trim()
}

// objectIn returns the half of a region that is most like its middle in colour.
func objectIn(m *raster.Image, region raster.Region) raster.Region {
	unlike := raster.New[float32](region.Mask.W, region.Mask.H)
	for _, plane := range m.Planes() {
		smooth := raster.Blur(raster.CropFloats(plane, region.Box), 1)
		middle := raster.Blur(smooth, 3).Row(smooth.H / 2)[smooth.W/2]
		for i, v := range smooth.Pix {
			unlike.Pix[i] += (v - middle) * (v - middle)
		}
	}
	limit, mask := slices.Sorted(slices.Values(unlike.Pix))[len(unlike.Pix)/2], raster.New[uint8](unlike.W, unlike.H)
	for i, v := range unlike.Pix {
		if v <= limit {
			mask.Pix[i] = region.Mask.Pix[i]
		}
	}
	parts := raster.Components(raster.Open(raster.FillHoles(raster.Close(mask, 1), len(mask.Pix)/8), 1), len(mask.Pix)/5)
	if len(parts) == 0 {
		return region
	}
	return raster.Region{Box: parts[0].Box.Add(region.Box.Min), Mask: parts[0].Mask}
}

// pickSource tries a few places for a box, and takes the one that suits the recipe best.
// A place that is all one level would leave nothing to find.
func pickSource(rng *rand.Rand, luma raster.Bytes, box image.Rectangle, recipe Recipe, taken []image.Rectangle) (best image.Rectangle, found bool) {
	const leastDetail = 0.3
	bestMerit, tries := math.Inf(-1), 4
	if recipe.Salient {
		tries = 60
	}
	for range tries {
		place, ok := freePlace(rng, luma.Bounds(), box, taken)
		if !ok {
			continue
		}
		detail := detailOf(luma.Crop(place))
		merit := detail
		switch {
		case recipe.Flat:
			merit = -detail
		case recipe.Salient:
			// The middle is about half of the area, so this weighs it against twice the rim.
			merit = 3*detailOf(luma.Crop(place.Inset(min(place.Dx(), place.Dy())/7))) - 4*detail
		}
		if detail >= leastDetail && merit > bestMerit {
			best, bestMerit, found = place, merit, true
		}
	}
	return best, found
}

// detailOf returns the mean step from one row to the next.
func detailOf(luma raster.Bytes) (detail float64) {
	for i := luma.W; i < len(luma.Pix); i++ {
		detail += math.Abs(float64(luma.Pix[i])-float64(luma.Pix[i-luma.W])) / float64(len(luma.Pix))
	}
	return detail
}

// freePlace moves box to a random place within bounds that overlaps none that is taken.
func freePlace(rng *rand.Rand, bounds, box image.Rectangle, taken []image.Rectangle) (image.Rectangle, bool) {
	room := bounds.Size().Sub(box.Size())
	for try := 0; try < 50 && room.X > 0 && room.Y > 0; try++ {
		place, free := box.Sub(box.Min).Add(image.Pt(rng.IntN(room.X), rng.IntN(room.Y))), true
		for _, other := range taken {
			free = free && !place.Inset(-2).Overlaps(other)
		}
		if free {
			return place, true
		}
	}
	return image.Rectangle{}, false
}

// Paste puts the source down where transform takes it.
func Paste(m *raster.Image, source raster.Region, transform raster.Affine, brush Brush) Copy {
	target := source.Mapped(transform, m.Bounds())
	box := target.Box.Inset(-int(3*brush.Feather + 1)).Intersect(m.Bounds())
	opacity := raster.Blur(raster.ToFloats(target.Within(box).Mask), brush.Feather)
	if brush.Interpolator == nil {
		brush.Interpolator = draw.CatmullRom
	}
	// For package draw, pixel corners have whole coordinates.
	toPatch := raster.Shift(-0.5, -0.5).Then(transform).Then(raster.Shift(0.5-float64(box.Min.X), 0.5-float64(box.Min.Y)))
	for channel, plane := range m.Planes() {
		patch := plane.Crop(box)
		brush.Interpolator.Transform(raster.Gray(patch), f64.Aff3(toPatch), raster.Gray(plane), plane.Bounds(), draw.Src, nil)
		for i, v := range patch.Pix {
			level, under := float64(v), &plane.Row(box.Min.Y + i/patch.W)[box.Min.X+i%patch.W]
			if channel == 0 {
				level += brush.Brighten + brush.Contrast*level
			}
			*under = toLevel(float64(*under) + float64(opacity.Pix[i])/255*(level-float64(*under)))
		}
	}
	return Copy{Source: source, Target: target, Transform: transform}
}

func toLevel(v float64) uint8 { return uint8(min(max(v+0.5, 0), 255)) }
