package clone

import (
	"image"
	"math"
	"strconv"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// directionCues measures what tells a copy from its source. Each cue is a measure of B
// less the same measure of A, so exchanging the two negates all of them.
func (s *scene) directionCues(p *pair, a, b raster.Region) (cues Cues) {
	s.seamCues(&cues, p.transform, a, seamLines)
	centre := centreOf(s.window(p))
	forth, back := s.history(p.fit, a, centre), s.history(p.inverse(), b, centre.through(p.transform))
	for i, name := range []string{"softer", "softer where calm", "other end's JPEG grid", "own JPEG grid", "sparser on the other grid"} {
		cues.add(name, forth[i]-back[i])
	}
	cues.add("larger", math.Log(scaleOf(p.transform)))
	return cues
}

const (
	// A seam is looked for along this many lines across the edge, each of this many samples.
	seamLines, seamSamples = 200, 11
	// These samples lie clear of the seam.
	seamInside, seamOutside = 2, 8
)

// seamCues: the source runs on into its surroundings, while the copy ends in a step.
func (s *scene) seamCues(cues *Cues, transform raster.Affine, a raster.Region, lines int) {
	var steps [seamSamples - 1]float64
	var sharpest, kink, jump, tint, clearer, count float64
	for _, line := range edgeNormals(a, lines) {
		along := func(t int) point {
			return point{line.at.x + float64(t-seamSamples/2)*line.out.x, line.at.y + float64(t-seamSamples/2)*line.out.y}
		}
		if outermost := along(seamOutside); !s.usable(outermost) || !s.usable(outermost.through(transform)) {
			continue
		}
		var peak [2]float64
		for end, sign := range []float64{-1, 1} {
			m := []raster.Affine{raster.Scale(1, 1), transform}[end]
			var y [seamSamples]float64
			for t := range y {
				y[t] = levelAt(s.Image.Y, along(t).through(m))
			}
			var bend float64
			for t := range steps {
				step := math.Abs(y[t+1] - y[t])
				steps[t] += sign * math.Log(step+1)
				if t >= 3 && t <= 7 {
					peak[end], bend = max(peak[end], step), max(bend, math.Abs(y[t+1]-2*y[t]+y[t-1]))
				}
			}
			sharpest += sign * math.Log(peak[end]+1)
			kink += sign * math.Log(bend+1)
			jump += sign * math.Log(math.Abs(y[seamOutside]+y[seamOutside-1]-y[seamInside+1]-y[seamInside])/2+1)
			tint += sign * math.Log(s.colourAt(along(seamOutside).through(m)).distance(s.colourAt(along(seamInside).through(m)))+1)
		}
		clearer += (peak[1] - peak[0]) / (peak[1] + peak[0] + 2)
		count++
	}
	// A short edge says less than a long one.
	count += 30
	for t, step := range steps {
		cues.add("step "+strconv.Itoa(t-seamSamples/2), step/count)
	}
	cues.add("sharpest step", sharpest/count)
	cues.add("kink", kink/count)
	cues.add("jump", jump/count)
	cues.add("jump in colour", tint/count)
	cues.add("clearer seam", clearer/count)
}

func (s *scene) colourAt(p point) point { return point{levelAt(s.Image.Cb, p), levelAt(s.Image.Cr, p)} }

// levelAt interpolates a plane at p, or at the nearest point inside.
func levelAt(plane raster.Bytes, p point) float64 {
	x, y := min(max(p.x, 0), float64(plane.W-1)), min(max(p.y, 0), float64(plane.H-1))
	left, top := int(x), int(y)
	right, upper, lower := min(left+1, plane.W-1), plane.Row(top), plane.Row(min(top+1, plane.H-1))
	fx, fy := x-float64(left), y-float64(top)
	return (1-fy)*((1-fx)*float64(upper[left])+fx*float64(upper[right])) + fy*((1-fx)*float64(lower[left])+fx*float64(lower[right]))
}

// normal is a pixel on a region's edge, and the unit step that leads out.
type normal struct{ at, out point }

// edgeNormals returns up to most normals, spread evenly over the region's edge.
func edgeNormals(r raster.Region, most int) (normals []normal) {
	var edge []image.Point
	for y := r.Box.Min.Y; y < r.Box.Max.Y; y++ {
		for i, v := range r.Mask.Row(y - r.Box.Min.Y) {
			if x := r.Box.Min.X + i; v != 0 && (!r.Contains(x-1, y) || !r.Contains(x+1, y) || !r.Contains(x, y-1) || !r.Contains(x, y+1)) {
				edge = append(edge, image.Pt(x, y))
			}
		}
	}
	for _, at := range spread(edge, most) {
		var out point
		for k := range 49 {
			if dx, dy := k%7-3, k/7-3; !r.Contains(at.X+dx, at.Y+dy) {
				out = point{out.x + float64(dx), out.y + float64(dy)}
			}
		}
		if length := out.distance(point{}); length > 8 {
			normals = append(normals, normal{point{float64(at.X), float64(at.Y)}, point{out.x / length, out.y / length}})
		}
	}
	return normals
}

// history measures, in A's frame, the signs that B was made from A: resampling has made
// B softer, and B carries the JPEG grid of the place where A lies.
func (s *scene) history(f fit, a raster.Region, centre point) (signs [5]float64) {
	box := image.Rectangle{Min: centre.pixel(), Max: centre.pixel()}.Inset(-64).Intersect(a.Box)
	if box.Empty() {
		return signs
	}
	ar := arenas.Get().(*arena)
	defer arenas.Put(ar)
	ar.reset()
	c := s.compare(ar, f, box)
	inside := raster.Erode(a.Within(box.Inset(-2)).Mask, 2).Crop(image.Rect(2, 2, box.Dx()+2, box.Dy()+2))
	weights, calm := c.marks(inside), c.blur(c.times(c.fineA, c.fineB), 1.5)
	for i, detail := range calm.Pix {
		calm.Pix[i] = weights.Pix[i] / (max(detail, 0) + 1)
	}
	for i, w := range []raster.Floats{weights, calm} {
		signs[i] = math.Log((c.meanOf(c.fineA, c.fineA, w) + 0.05) / (c.meanOf(c.fineB, c.fineB, w) + 0.05))
	}
	grid := image.Point{}
	if s.JPEG != nil {
		grid = image.Pt(s.JPEG.GridX, s.JPEG.GridY)
	}
	on, off := grid.Sub(box.Min), grid.Sub(box.Min).Add(image.Pt(4, 4))
	lumaA, lumaB := raster.ToBytes(c.a[0]), raster.ToBytes(c.b[0])
	aOn, bOn := blockDetail(lumaA, inside, on), blockDetail(lumaB, inside, on)
	signs[2], signs[3], signs[4] = blockDetail(lumaB, inside, off)-bOn, blockDetail(lumaA, inside, off)-aOn, aOn-bOn
	return signs
}

// blockDetail returns the mean root size of the higher DCT terms of the 8 × 8 blocks that
// start at phase. A JPEG compression on that grid has set many of them to zero.
func blockDetail(plane, inside raster.Bytes, phase image.Point) float64 {
	var terms [1]simd.Spectrum
	sum, count := 0.0, 1e-9
	for y := phase.Y & 7; y+8 <= plane.H; y += 8 {
		for x := phase.X & 7; x+8 <= plane.W; x += 8 {
			if inside.Row(y)[x]&inside.Row(y)[x+7]&inside.Row(y + 7)[x]&inside.Row(y + 7)[x+7] == 0 {
				continue
			}
			simd.Spectra(terms[:], plane.Pix[y*plane.W+x:], plane.W, 8)
			for i, term := range terms[0] {
				if i/8+i%8 >= 4 {
					sum, count = sum+math.Sqrt(float64(term)/simd.SpectrumUnit), count+1
				}
			}
		}
	}
	return math.Log(sum/count + 0.1)
}
