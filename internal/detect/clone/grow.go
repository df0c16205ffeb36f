package clone

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	cellSide = 8
	// mostMisfit is more than the cells of a copy leave, even resampled and after JPEG 60.
	mostMisfit = 6.0
	// misfitSpread is how many times the median misfit a cell of the same copy may have.
	misfitSpread = 4
	// textureSlope is about a texture's variance over its least slope. Edges have more.
	textureSlope = 16
)

var cellGrid = raster.Grid(cellSide, cellSide)

// cell is a small square of A, compared with its place in B.
type cell struct {
	at point
	// signal is the variance of A, and residual the mean square of what the fit leaves.
	signal, residual float64
	// contrast is the signal against the residual and what chance can give.
	contrast float64
}

// misfit is the residual against what a copy leaves after a usual JPEG: about 1.
func (c cell) misfit() float64 { return c.residual / (1 + c.signal/50) }

// telling is the logarithm of how much better the cell matches than an unrelated one
// would. It is 0 where there is nothing to match.
func (c cell) telling() float64 { return math.Log(max(c.contrast, 1)) }

// tells reports whether the cell shows a match by itself.
func (c cell) tells() bool { return c.contrast >= 1.65 }

// faintest returns the variance that two unrelated cells may share by chance. A JPEG
// draws flat areas from a few patterns, so those on its grid share much.
func (s *scene) faintest(f fit, at point, level int) float64 {
	faintest := 0.03 + s.jpegStep/100
	if to := at.through(f.transform); onJPEGGrid(to.x-at.x, to.y-at.y) && math.Abs(f.transform[0]+f.transform[4]-2) < 0.01 {
		faintest += 3
	}
	return faintest / float64(level+1)
}

func onJPEGGrid(dx, dy float64) bool {
	return math.Abs(dx-8*math.Floor(dx/8+0.5)) < 0.6 && math.Abs(dy-8*math.Floor(dy/8+0.5)) < 0.6
}

// sampleCell is sample for a cell, which is only copied where it lies on the level's own pixels.
func (s *scene) sampleCell(dst []float32, level int, m raster.Affine) {
	plane, step := s.pyramid[level], float64(int(1)<<level)
	left, top := m[2]/step-(cellSide-1)/2., m[5]/step-(cellSide-1)/2.
	x, y := int(left), int(top)
	if m != (raster.Affine{step, 0, m[2], 0, step, m[5]}) || float64(x) != left || float64(y) != top || x < 0 || y < 0 || x+cellSide > plane.W || y+cellSide > plane.H {
		s.sample(dst, level, cellGrid, m)
		return
	}
	for row := range cellSide {
		*(*[cellSide]float32)(dst[row*cellSide:]) = [cellSide]float32(plane.Pix[(y+row)*plane.W+x:])
	}
}

func (s *scene) compareCell(at point, level int, f fit) cell {
	var ends cellEnds
	s.sampleEnds(&ends, at, level, f)
	return s.compareEnds(&ends, at, level, f)
}

// cellEnds holds the levels of a cell of A, and of its place in B.
type cellEnds struct{ a, b [cellSide * cellSide]float32 }

func (s *scene) sampleEnds(ends *cellEnds, at point, level int, f fit) {
	s.sampleCell(ends.a[:], level, around(at, level))
	s.sampleCell(ends.b[:], f.levelAtB(level), around(at, level).Then(f.transform))
}

func (s *scene) compareEnds(ends *cellEnds, at point, level int, f fit) cell {
	m := simd.CompareSquares(&ends.a, &ends.b, float32(f.gain), float32(f.offset))
	signal, residual := float64(m.Spread)/(cellSide*cellSide), float64(m.Misfit)/(cellSide*cellSide)
	return cell{at, signal, residual, min(signal, textureSlope*leastSlope(m)) / (residual + s.faintest(f, at, level))}
}

// leastSlope returns the mean square of a cell's slope in the direction where that is
// least. It is 0 on a straight edge, which matches itself at any shift along it.
func leastSlope(m simd.Moments) float64 {
	ff, fr, rr := float64(m.Falling), float64(m.Mixed), float64(m.Rising)
	return (ff + rr - math.Sqrt((ff-rr)*(ff-rr)+4*fr*fr)) / (4 * (cellSide - 1) * (cellSide - 1))
}

// pair is two areas that look alike, A and B. B is not the smaller.
type pair struct {
	fit
	// whole says that the transform moves whole pixels without resampling them.
	whole bool
	// perfect says that it was proposed by equal pixels, and so needs no aligning.
	perfect bool
	// finished says that the cells cover all of A.
	finished bool
	// level is where in the pyramid the cells were compared.
	level int
	// cells cover A, and rim holds the cells around them that did not match.
	cells, rim []cell
	box        image.Rectangle
	// misfit is the median of the cells', and telling the sum of theirs.
	misfit, telling, squares float64
	// support and weight are the proposal's.
	support, weight float64
}

func (p *pair) cellSpan() int { return cellSide << p.level }

func (p *pair) cellBox(c cell) image.Rectangle {
	corner := point{c.at.x - float64(p.cellSpan()-1)/2, c.at.y - float64(p.cellSpan()-1)/2}.pixel()
	return image.Rectangle{Min: corner, Max: corner.Add(image.Pt(p.cellSpan(), p.cellSpan()))}
}

// tellingCentres returns where the telling cells are.
func (p *pair) tellingCentres() []point {
	var centres []point
	for _, c := range p.cells {
		if c.tells() {
			centres = append(centres, c.at)
		}
	}
	return centres
}

// quantile returns the value below which a share of the cells' values lie.
func quantile(cells []cell, share float64, value func(cell) float64) float64 {
	values := make([]float32, min(len(cells), 64))
	for i := range values {
		values[i] = float32(value(cells[evenly(i, len(values), len(cells))]))
	}
	return float64(dense.Quantile(values, share))
}

// grower follows a proposal out to the whole area that matches.
type grower struct {
	*scene
	aligner aligner
	// compared counts cells, as the measure of the work done.
	compared int
	// seen is the visit in which each cell of the lattice was last queued.
	seen  []int32
	visit int32
	queue []step
}

// step is a cell of the lattice, and how far it is from a telling one.
type step struct{ column, row, blind int }

// mostSeeds is how many of a proposal's matches are aligned.
const mostSeeds = 8

// leastLikeness is the contrast that a cell of 97 copies in 100 has before aligning. Half of
// the chance matches have less: they lie along an edge, or only look alike in outline.
const leastLikeness = 2.5

// looksAlike reports whether a few seeds are worth aligning, whatever their brightness.
func (g *grower) looksAlike(seeds []point, level int, f fit) bool {
	var ends cellEnds
	for _, at := range spread(seeds, 4) {
		g.sampleEnds(&ends, at, level, f)
		f.offset = float64(simd.Sum(ends.b[:])-simd.Sum(ends.a[:])) / (cellSide * cellSide)
		if g.compared++; g.compareEnds(&ends, at, level, f).contrast >= leastLikeness {
			return true
		}
	}
	return false
}

// probe aligns a proposal's own matches, and returns the cells at them that agree.
func (g *grower) probe(p proposal) (*pair, bool) {
	matches, transform := p.estimate()
	f, seeds := fit{transform, 1, 0}, make([]point, 0, mostSeeds)
	for _, m := range spread(matches, mostSeeds) {
		seeds = append(seeds, m.from())
	}
	if !f.plausible() {
		return nil, false
	}
	if math.Abs(transform.Det()) < 0.9 {
		for i := range seeds {
			seeds[i] = seeds[i].through(transform)
		}
		f = f.inverse()
	}
	if !p.perfect && !g.looksAlike(seeds, int(p.level), f) {
		return nil, false
	}
	var best *pair
	for level := int(p.level); level >= 0; level-- {
		var ok bool
		if p.perfect {
			f = fit{raster.Shift(math.Round(float64(p.u-p.x)), math.Round(float64(p.v-p.y))), 1, 0}
		} else if f, ok = g.aligner.align(g.scene, level, seeds, f, 4); !ok {
			break
		}
		g.compared += 8 * len(seeds)
		next := &pair{fit: f, level: level, whole: p.perfect, perfect: p.perfect, support: float64(p.support), weight: float64(p.weight)}
		for _, seed := range seeds {
			// On this lattice, the samples of A are its own pixels.
			step := float64(int(1) << level)
			at := point{step * (math.Floor(seed.x/step) + 0.5), step * (math.Floor(seed.y/step) + 0.5)}
			if c := g.compareCell(at, level, f); c.misfit() <= mostMisfit && c.tells() {
				next.cells = append(next.cells, c)
			}
		}
		// A flat copy shows only at a coarse level once it has been compressed.
		if best != nil && 2*len(next.cells) < len(best.cells) {
			break
		}
		if len(next.cells) > 0 {
			best = next
		}
	}
	return best, best != nil
}

// grow replaces the pair's cells by all that match around them, up to about most. It aligns
// again whenever the area has grown, since a small one cannot fix the transform far away.
func (g *grower) grow(p *pair, most int) bool {
	seeds, aligned := p.cells, 0
	for limit := min(max(16, 4*len(seeds)), most); ; limit = min(6*limit, most) {
		p.misfit = quantile(seeds, 0.5, cell.misfit)
		p.finished = g.flood(p, seeds, limit)
		centres := p.tellingCentres()
		if len(centres) == 0 {
			return false
		}
		if len(p.cells) <= aligned+aligned/4 && (p.finished || limit == most) {
			break
		}
		if !p.perfect {
			f, ok := g.aligner.align(g.scene, p.level, centres, p.fit, 3)
			if g.compared += 6 * min(len(centres), mostPatches); !ok {
				return false
			}
			p.fit, p.whole = g.aligner.simplify(g.scene, p.level, f)
		}
		seeds, aligned = make([]cell, 0, mostPatches), len(p.cells)
		for _, at := range spread(centres, mostPatches) {
			seeds = append(seeds, g.compareCell(at, p.level, p.fit))
		}
	}
	p.misfit, p.box, p.telling, p.squares = quantile(p.cells, 0.5, cell.misfit), image.Rectangle{}, 0, 0
	for _, c := range p.cells {
		t := c.telling()
		p.box, p.telling, p.squares = p.box.Union(p.cellBox(c)), p.telling+t, p.squares+t*t
	}
	p.box = p.box.Intersect(g.Image.Bounds())
	return !p.box.Empty()
}

// blindSteps is how many cells a flood may go on from the last telling one. Edges
// match along their length, and flat areas, whose cells count double, match anything.
const blindSteps = 4

// flood fills the pair's cells and rim, outwards from the seeds. It reports whether
// it came to an end before it had limit cells.
func (g *grower) flood(p *pair, seeds []cell, limit int) bool {
	span := float64(p.cellSpan())
	origin := point{math.Mod(seeds[0].at.x, span) - span, math.Mod(seeds[0].at.y, span) - span}
	across := g.Image.Y.W/cellSide + 4
	if size := across * (g.Image.Y.H/cellSide + 4); len(g.seen) < size || g.visit == math.MaxInt32 {
		g.seen, g.visit = make([]int32, size), 0
	}
	g.visit++
	queue := g.queue[:0]
	defer func() { g.queue = queue }()
	enqueue := func(s step) {
		at := point{origin.x + span*float64(s.column), origin.y + span*float64(s.row)}
		to := at.through(p.transform)
		if g.usable(at) && g.usable(to) && at.distance(to) >= minShift && g.seen[s.row*across+s.column] != g.visit {
			g.seen[s.row*across+s.column] = g.visit
			queue = append(queue, s)
		}
	}
	for _, seed := range seeds {
		enqueue(step{int(math.Round((seed.at.x - origin.x) / span)), int(math.Round((seed.at.y - origin.y) / span)), 0})
	}
	tolerance := min(misfitSpread*p.misfit+0.03, mostMisfit)
	// Strong edges have a tiny misfit, which the noise in the calm cells beside them exceeds.
	noise := min(1.5*quantile(seeds, 0.5, func(c cell) float64 { return c.residual }), 0.8)
	p.cells, p.rim = make([]cell, 0, min(limit, 32)), make([]cell, 0, 32)
	for i := 0; i < len(queue); i++ {
		if len(p.cells) >= limit {
			return false
		}
		s := queue[i]
		c := g.compareCell(point{origin.x + span*float64(s.column), origin.y + span*float64(s.row)}, p.level, p.fit)
		if g.compared++; c.misfit() > tolerance && c.residual > noise {
			p.rim = append(p.rim, c)
			continue
		}
		p.cells = append(p.cells, c)
		switch {
		case c.tells():
			s.blind = 0
		case c.signal > 4*c.residual+1:
			s.blind++
		default:
			s.blind += blindSteps / 2
		}
		for next := 0; next < 9 && s.blind < blindSteps; next++ {
			enqueue(step{s.column + next%3 - 1, s.row + next/3 - 1, s.blind})
		}
	}
	return true
}
