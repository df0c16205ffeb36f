package outlier

import (
	"cmp"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// A search tries turns angles and every second shift up to a quarter of the
	// picture, and refines the best few poses that differ in angle.
	turns, candidates = 48, 5
	refinements       = 6
	// Two poses of one part differ in size by less than maxZoom.
	maxZoom = 1.25
	// An aligned image lies within maxNudge of its side, and maxTilt radians, of the template.
	maxNudge, maxTilt = 0.1, 0.25
)

// outline is the strength of a picture's edges, at two pixels to a cell and at one.
// Unlike its levels, this hardly depends on the light or on what lies behind a part.
type outline [2]raster.Floats

// newOutline takes the picture at four pixels to a cell.
func newOutline(p raster.Floats) outline {
	energy, slope := raster.New[float32](p.W, p.H), make([]float32, p.W-2)
	for y := range p.H {
		above, row, below := p.Row(max(y-1, 0)), p.Row(y), p.Row(min(y+1, p.H-1))
		out := energy.Row(y)
		simd.Subtract(out, below, above)
		simd.Multiply(out, out, out)
		simd.Subtract(slope, row[2:], row)
		simd.AddProducts(out[1:p.W-1], slope, slope)
	}
	simd.Roots(energy.Pix, energy.Pix, 1)
	fine := raster.Halve(energy)
	simd.Roots(fine.Pix, fine.Pix, 0)
	return outlineOf(fine)
}

func outlineOf(fine raster.Floats) outline {
	return outline{fine, raster.Blur(raster.Halve(fine), 0.8)}
}

// template finds the pose of outlines: the map from its own fine pixels to theirs.
type template struct {
	centre raster.Affine // from offsets to fine pixels
	levels [2]templateLevel
	// turned holds, if the template searches, its coarse level at every angle.
	turned simd.Matrix
	shifts []raster.Affine
}

// templateLevel is Lucas and Kanade's alignment, with the template's gradients.
type templateLevel struct {
	points  raster.Points // offsets from the centre, in fine pixels
	toLevel raster.Affine
	pattern []float32 // with mean 0 and length 1
	// solver takes a warped outline to its gain and four changes of pose times that gain.
	solver simd.Matrix
}

func newTemplate(fine raster.Floats, search bool) *template {
	t := &template{centre: raster.Shift(float64(fine.W-1)/2, float64(fine.H-1)/2)}
	planes := outlineOf(fine)
	for level, plane := range planes {
		t.levels[level] = newTemplateLevel(plane, float64(1+level), t.centre, search)
	}
	if !search {
		return t
	}
	coarse := t.levels[1]
	byAngle := simd.NewMatrix(turns, len(coarse.pattern))
	for i := range turns {
		raster.Sample(byAngle.Row(i), planes[1], coarse.points, turn(-i).Then(t.centre).Then(coarse.toLevel))
		standardise(byAngle.Row(i))
	}
	t.turned = simd.NewMatrix(byAngle.Cols, turns)
	t.turned.CopyFrom(byAngle.T())
	const step = 4
	for y := -fine.H / 4 / step; y <= fine.H/4/step; y++ {
		for x := -fine.W / 4 / step; x <= fine.W/4/step; x++ {
			t.shifts = append(t.shifts, raster.Shift(float64(x*step), float64(y*step)).Then(t.centre))
		}
	}
	return t
}

func turn(i int) raster.Affine { return raster.Rotation(2 * math.Pi * float64(i) / turns) }

// newTemplateLevel uses the points within a disc if the template is to be turned.
func newTemplateLevel(plane raster.Floats, step float64, centre raster.Affine, disc bool) templateLevel {
	l := templateLevel{toLevel: raster.Scale(1/step, 1/step)}
	radius := max(centre[2], centre[5])
	for y := 1; y < plane.H-1; y++ {
		for x := 1; x < plane.W-1; x++ {
			if u, v := float64(x)*step-centre[2], float64(y)*step-centre[5]; !disc || math.Hypot(u, v) <= radius {
				l.points.X, l.points.Y = append(l.points.X, float32(u)), append(l.points.Y, float32(v))
			}
		}
	}
	at := func(dx, dy float64) []float32 {
		values := make([]float32, len(l.points.X))
		raster.Sample(values, plane, l.points, centre.Then(l.toLevel).Then(raster.Shift(dx, dy)))
		return values
	}
	basis := simd.NewMatrix(5, len(l.points.X))
	l.pattern = at(0, 0)
	copy(basis.Row(0), l.pattern)
	right, left, below, above := at(1, 0), at(-1, 0), at(0, 1), at(0, -1)
	for i, x := range l.points.X {
		y, gx, gy := l.points.Y[i], (right[i]-left[i])/float32(2*step), (below[i]-above[i])/float32(2*step)
		basis.Row(1)[i], basis.Row(2)[i] = gx, gy
		basis.Row(3)[i], basis.Row(4)[i] = (gx*x+gy*y)/float32(radius), (gy*x-gx*y)/float32(radius)
	}
	for i := range basis.Rows {
		removeMean(basis.Row(i))
	}
	standardise(l.pattern)
	normal := dense.Product(basis, basis.T())
	// The ridge holds still what the template cannot tell, such as the turn of a disc.
	dense.InvertRidged(normal, 0.01*(normal.At(1, 1)+normal.At(2, 2))+1e-6)
	l.solver = dense.Product(normal, basis)
	dense.Scale(l.solver.Data[3*basis.Cols:], float32(1/radius))
	return l
}

// match is a pose, from offsets in the template to fine pixels of an outline, and
// the correlation that it gives.
type match struct {
	pose        raster.Affine
	correlation float64
}

// locate returns the map from the template's fine pixels to those of o.
func (t *template) locate(o outline) match {
	values := make([]float32, len(t.levels[0].pattern))
	best := t.refine(o, t.centre, values)
	if t.shifts == nil {
		x, y := best.pose[2]-t.centre[2], best.pose[5]-t.centre[5]
		if math.Hypot(x/t.centre[2], y/t.centre[5]) > 2*maxNudge || math.Abs(math.Atan2(best.pose[3], best.pose[0])) > maxTilt {
			best = t.levels[0].compare(o[0], t.centre, values)
		}
	} else {
		for _, start := range t.search(o[1]) {
			if m := t.refine(o, start.pose, values); m.correlation > best.correlation {
				best = m
			}
		}
	}
	best.pose = t.centre.Inverse().Then(best.pose)
	return best
}

func (t *template) search(coarse raster.Floats) []match {
	level := t.levels[1]
	shifted := simd.NewMatrix(len(t.shifts), len(level.pattern))
	for i, shift := range t.shifts {
		raster.Sample(shifted.Row(i), coarse, level.points, shift.Then(level.toLevel))
		standardise(shifted.Row(i))
	}
	correlations := dense.Product(shifted, t.turned)
	var byAngle [turns]match
	for angle := range byAngle {
		best := 0
		for i := range t.shifts {
			if correlations.At(i, angle) > correlations.At(best, angle) {
				best = i
			}
		}
		byAngle[angle] = match{turn(angle).Then(t.shifts[best]), float64(correlations.At(best, angle))}
	}
	var peaks []match
	for angle, m := range byAngle {
		if m.correlation >= max(byAngle[(angle+1)%turns].correlation, byAngle[(angle+turns-1)%turns].correlation) {
			peaks = append(peaks, m)
		}
	}
	slices.SortStableFunc(peaks, func(a, b match) int { return cmp.Compare(b.correlation, a.correlation) })
	return peaks[:min(len(peaks), candidates)]
}

func (t *template) refine(o outline, start raster.Affine, values []float32) match {
	pose := t.levels[0].refine(o[0], t.levels[1].refine(o[1], start, values), values)
	if zoom := math.Sqrt(pose.Det()); !(zoom < maxZoom && zoom > 1/maxZoom) {
		pose = start
	}
	return t.levels[0].compare(o[0], pose, values)
}

func (l *templateLevel) refine(plane raster.Floats, pose raster.Affine, values []float32) raster.Affine {
	const settled = 0.01 // fine pixels
	values = values[:len(l.pattern)]
	for range refinements {
		raster.Sample(values, plane, l.points, pose.Then(l.toLevel))
		var p [5]float64
		for i := range p {
			p[i] = float64(simd.Dot(values, l.solver.Row(i)))
		}
		if p[0] < 0.1 {
			break
		}
		x, y, zoom, angle := p[1]/p[0], p[2]/p[0], p[3]/p[0], p[4]/p[0]
		pose = raster.Affine{1 + zoom, -angle, x, angle, 1 + zoom, y}.Inverse().Then(pose)
		if math.Hypot(x, y)+30*math.Hypot(zoom, angle) < settled {
			break
		}
	}
	return pose
}

func (l *templateLevel) compare(plane raster.Floats, pose raster.Affine, values []float32) match {
	values = values[:len(l.pattern)]
	raster.Sample(values, plane, l.points, pose.Then(l.toLevel))
	standardise(values)
	return match{pose, float64(simd.Dot(values, l.pattern))}
}

func removeMean(x []float32) { simd.Affine(x, x, 1, -mean(x)) }

// standardise gives x a mean of 0 and, unless it is flat, a length of 1.
func standardise(x []float32) {
	removeMean(x)
	dense.Scale(x, float32(1/math.Sqrt(float64(simd.Dot(x, x))+1e-3)))
}

var ones = slices.Repeat([]float32{1}, 1024)

func mean(x []float32) float32 {
	var sum float32
	for part := range slices.Chunk(x, len(ones)) {
		sum += simd.Dot(part, ones)
	}
	return sum / float32(len(x))
}
