package filltrace

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/feature/residual"
	"github.com/pentimento/pentimento/internal/raster"
)

// area is connected cells that were likely filled.
type area struct {
	kind  Kind
	cells raster.Region
	odds  raster.Floats
	// outline is the odds at which it ends.
	outline float32
	// strength is the evidence in log-odds, and score the same on the common scale.
	strength, score float64
}

const (
	// An area is as strong as the mean of its best cells. Its size says little: a
	// misjudged lawn is larger than most fills.
	bestCells, leastCells = 8, 4
	usualCells            = 2500
)

// rule says how the odds of one kind make areas. A model's scales hold only for the rules that it was trained with.
type rule struct {
	// outline is the odds at which an area ends.
	outline float32
	// sizePenalty lowers the strengths in an image for each factor of e by which it
	// has more than usualCells, since it has more places to be wrong about.
	sizePenalty float64
}

// The networks are taught to be wary, and their outlines overlapped held-out masks
// best a little below even odds. With these penalties, large photos lead no false alarms.
var currentRules = [kinds]rule{Smooth: {-0.6, 0.3}, Textured: {-0.6, 0.35}}

func (r rule) handicap(cells int) float64 {
	return r.sizePenalty * math.Log(max(float64(cells)/usualCells, 1))
}

// regionsAbove returns the connected regions of at least so many cells whose odds exceed a level.
func regionsAbove(odds raster.Floats, level float32, least int) []raster.Region {
	likely := raster.New[uint8](odds.W, odds.H)
	for i, v := range odds.Pix {
		if v > level {
			likely.Pix[i] = 255
		}
	}
	return raster.Components(likely, least)
}

func valuesIn(odds raster.Floats, region raster.Region) (values []float32) {
	for x, y := range region.Points() {
		values = append(values, odds.Row(y)[x])
	}
	return values
}

func (m *Model) areas(o odds) (areas []area) {
	for kind, plane := range o {
		for _, cells := range regionsAbove(plane, m.rules[kind].outline, leastCells) {
			values := valuesIn(plane, cells)
			slices.Sort(values)
			strength := -m.rules[kind].handicap(len(plane.Pix))
			for _, v := range values[max(len(values)-bestCells, 0):] {
				strength += float64(v) / bestCells
			}
			areas = append(areas, area{kind: Kind(kind), cells: cells, odds: plane, outline: m.rules[kind].outline, strength: strength})
		}
	}
	return areas
}

// choose scores the areas and returns those worth reporting, one for each place.
func (m *Model) choose(areas []area) (chosen []area) {
	// Beyond this many, further findings tell a reader nothing.
	const most = 64
	for i, a := range areas {
		areas[i].score = m.scales[a.kind].Score(a.strength)
	}
	slices.SortStableFunc(areas, func(a, b area) int { return cmp.Compare(b.score, a.score) })
	for _, a := range areas {
		if a.score < detect.Faint || len(chosen) == most {
			break
		}
		i := slices.IndexFunc(chosen, func(c area) bool { return c.cells.Overlap(a.cells) > 0 })
		switch {
		case i < 0:
			chosen = append(chosen, a)
		case a.score >= detect.Strong && a.outlinesBetter(chosen[i]):
			a.score = chosen[i].score
			chosen[i] = a
		}
	}
	return chosen
}

// outlinesBetter decides between two kinds that mark one place. The smooth outline
// is the more exact, unless it is only the smooth part of a larger fill.
func (a area) outlinesBetter(other area) bool {
	if a.kind == Smooth {
		return 2*a.cells.Area() >= other.cells.Area()
	}
	return a.cells.Area() > 2*other.cells.Area()
}

// pixels returns the area's outline to the pixel. The network has learned the
// share of each cell that is filled, so the outline runs where that, interpolated, is a half.
func (a area) pixels(bounds image.Rectangle) raster.Region {
	near := a.cells.Grown(1, a.odds.Bounds())
	near.Mask = raster.FillHoles(near.Mask, a.cells.Area()/4)
	inner := raster.Erode(near.Mask, 2)
	shares := raster.New[float32](near.Mask.W, near.Mask.H)
	for x, y := range near.Points() {
		i := (y-near.Box.Min.Y)*shares.W + x - near.Box.Min.X
		shares.Pix[i] = float32(1 / (1 + math.Exp(float64(a.outline-a.odds.Row(y)[x]))))
		if inner.Pix[i] != 0 && image.Pt(x, y).In(near.Box.Inset(2)) {
			shares.Pix[i] = 1
		}
	}
	box := outOfBlocks(near.Box, residual.Cell).Intersect(bounds)
	out, row := raster.Region{Box: box, Mask: raster.New[uint8](box.Dx(), box.Dy())}, raster.New[float32](box.Dx(), 1)
	for y := range out.Mask.H {
		raster.Warp(row, shares, raster.Shift(0, float64(y)).Then(toCoarser(residual.Cell)))
		for x, share := range row.Pix {
			if share > 0.5 {
				out.Mask.Row(y)[x] = 255
			}
		}
	}
	return out.Trim()
}

// heat gives each cell the score that an area of such cells would have.
func (m *Model) heat(o odds) raster.Bytes {
	heat := raster.New[uint8](o[0].W, o[0].H)
	for kind, plane := range o {
		if slices.Max(plane.Pix) == unseenOdds {
			continue
		}
		less := m.rules[kind].handicap(len(plane.Pix))
		// Smoothing keeps a lone cell, which can never be a finding, from glowing like one.
		for i, v := range raster.Filtered(plane, raster.Box(1)).Pix {
			heat.Pix[i] = max(heat.Pix[i], uint8(255*m.scales[kind].Score(float64(v)-less)))
		}
	}
	return heat
}
