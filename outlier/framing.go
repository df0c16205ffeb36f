package outlier

import (
	"image"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/raster"
)

// Subjects whose sizes differ by less than steadySize, and whose places by less than
// maxNudge, need no framing: alignment alone reaches that far.
const steadySize = 1.15

// framing brings a picture near enough to the template for alignment to take over.
// The zero value, which models of format 1 have, leaves it as it is.
type framing struct {
	// Shape is the usual width over height. Every picture was stretched to the same
	// pixels, and one of another shape gets its proportions back.
	Shape float64
	// Radius, if not 0, is the size that every subject is brought to, in the middle.
	Radius float64
}

// apply returns the framed outline of an image of the given size, and the map from
// its fine pixels to those of fine.
func (f framing) apply(fine raster.Floats, size image.Point) (raster.Floats, raster.Affine) {
	if f.Shape == 0 {
		return fine, raster.Shift(0, 0)
	}
	fine = withoutRim(fine)
	frame := f.proportions(size).Then(centreOf(fine))
	if f.Radius > 0 {
		if s := f.subject(fine, size); s.radius > 0 {
			frame = raster.Scale(s.radius/f.Radius, s.radius/f.Radius).Then(raster.Shift(s.x, s.y)).Then(frame)
		}
	}
	frame = centreOf(fine).Inverse().Then(frame)
	return warped(fine, frame), frame
}

// proportions undoes the stretch of an image, and keeps the length of its shorter side.
func (f framing) proportions(size image.Point) raster.Affine {
	shape := shapeOf(size)
	down := min(shape, 1) / min(f.Shape, 1)
	return raster.Scale(down*f.Shape/shape, down)
}

func shapeOf(size image.Point) float64 { return float64(size.X) / float64(size.Y) }

// centreOf returns the map from offsets to the pixels of p.
func centreOf(p raster.Floats) raster.Affine { return raster.Shift(float64(p.W-1)/2, float64(p.H-1)/2) }

// withoutRim repeats the pixels next to the rim, which lacks half of its neighbours
// and is weaker. In pictures of a fine, even grain it would be the only shape to see.
func withoutRim(fine raster.Floats) raster.Floats {
	out := raster.New[float32](fine.W, fine.H)
	for y := range out.H {
		row := out.Row(y)
		copy(row, fine.Row(min(max(y, 1), out.H-2)))
		row[0], row[out.W-1] = row[1], row[out.W-2]
	}
	return out
}

// subject is where the edges of a picture lie, from its centre, and how far they spread.
type subject struct{ x, y, radius float64 }

func (f framing) subject(fine raster.Floats, size image.Point) (s subject) {
	offsets := f.proportions(size).Then(centreOf(fine)).Inverse()
	ground, total, squares := dense.Quantile(slices.Clone(fine.Pix), 0.25), 1e-9, 0.0
	for i, v := range fine.Pix {
		// Any clear edge counts the same, so that a mark or a change of light moves little.
		if weight := float64(min(v/ground-1.5, 1)); weight > 0 {
			x, y := offsets.Apply(float64(i%fine.W), float64(i/fine.W))
			s.x, s.y, squares, total = s.x+weight*x, s.y+weight*y, squares+weight*(x*x+y*y), total+weight
		}
	}
	s.x, s.y = s.x/total, s.y/total
	if variance := squares/total - s.x*s.x - s.y*s.y; variance > 1 {
		s.radius = math.Sqrt(variance)
	}
	return s
}

// framings returns those that are worth trying on the pictures, given their outlines.
func framings(pictures []*picture, fines []raster.Floats) []framing {
	shapes := make([]float64, len(pictures))
	for i, p := range pictures {
		shapes[i] = shapeOf(p.size)
	}
	slices.Sort(shapes)
	plain := framing{Shape: shapes[len(shapes)/2]}
	var radii, xs, ys []float32
	for i, p := range pictures {
		s := plain.subject(withoutRim(fines[i]), p.size)
		radii, xs, ys = append(radii, float32(s.radius)), append(xs, float32(s.x)/float32(fines[i].W)), append(ys, float32(s.y)/float32(fines[i].H))
	}
	span := func(values []float32) (low, high float32) {
		return dense.Quantile(values, 0.1), dense.Quantile(values, 0.9)
	}
	small, large := span(radii)
	left, right := span(xs)
	top, bottom := span(ys)
	if small == 0 || large < steadySize*small && max(right-left, bottom-top) < 2*maxNudge {
		return []framing{plain}
	}
	return []framing{plain, {plain.Shape, median(radii)}}
}
