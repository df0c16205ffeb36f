package clone

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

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
