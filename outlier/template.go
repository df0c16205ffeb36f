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

// edges returns the fine level of an outline, from the picture at four pixels to a cell.
func edges(p raster.Floats) raster.Floats {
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
	return fine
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
	t := &template{centre: centreOf(fine)}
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

// leeway is how far, and how hard, alignment goes for one collection. The zero value,
// which models of format 1 have, is a single attempt.
type leeway struct {
	// Retry is the correlation below which alignment has probably stopped short.
	Retry float64
	// Tilt and Nudge raise maxTilt and maxNudge where the collection itself needs that.
	Tilt, Nudge float64
	// Exact says that most pictures are resampled anyway, so no pose is rounded.
	Exact bool
}

// locate returns the map from the template's fine pixels to those of o.
func (t *template) locate(o outline, l leeway) match {
	values := make([]float32, len(t.levels[0].pattern))
	best := t.refine(o, t.centre, values)
	if !t.allows(best.pose, l) {
		best = t.levels[0].compare(o[0], t.centre, values)
	}
	try := func(start raster.Affine) bool {
		m := t.refine(o, start, values)
		better := m.correlation > best.correlation && t.allows(m.pose, l)
		if better {
			best = m
		}
		return better
	}
	astray := func() bool { return l.Retry > 0 && best.correlation < l.Retry }
	if t.shifts != nil {
		for _, start := range t.search(o[1]) {
			try(start.pose)
		}
	} else if astray() {
		x, y, turn := maxNudge*t.centre[2], maxNudge*t.centre[5], max(l.Tilt, maxTilt)/2
		for _, start := range []raster.Affine{
			raster.Rotation(turn), raster.Rotation(-turn), raster.Shift(x, 0), raster.Shift(-x, 0), raster.Shift(0, y), raster.Shift(0, -y),
		} {
			try(start.Then(t.centre))
		}
	}
	// A nearly round part turns slowly towards its place.
	for round := 0; round < refinements && astray(); round++ {
		if !try(best.pose) {
			break
		}
	}
	best.pose = t.centre.Inverse().Then(best.pose)
	return best
}

// allows reports whether an image may have the pose. A posed one may have any.
func (t *template) allows(pose raster.Affine, l leeway) bool {
	x, y := pose[2]-t.centre[2], pose[5]-t.centre[5]
	return t.shifts != nil || math.Hypot(x/t.centre[2], y/t.centre[5]) <= 2*max(l.Nudge, maxNudge) && tilt(pose) <= max(l.Tilt, maxTilt)
}

func tilt(pose raster.Affine) float64 { return math.Abs(math.Atan2(pose[3], pose[0])) }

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

func mean(x []float32) float32 { return simd.Sum(x) / float32(len(x)) }
