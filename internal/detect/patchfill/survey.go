package patchfill

import (
	"context"
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// cellSide is the size of the cells that the judges decide on. Each has the 16 px window around it.
	cellSide = 8
	// cellFeatures is the number of features of a cell.
	cellFeatures = 74
)

// survey is all that the full search found out about the squares in focus.
type survey struct {
	*planes
	focus focus
	// hunches are the scout's log odds for each square.
	hunches raster.Floats
	nearby  *nearby
	// fields holds the matches of windows of 8, 16, 32 and 64 px.
	fields [4]*field
	// demand counts, for each cell, the close matches that lead to it.
	demand raster.Floats
	// crowding is the density of close matches near each cell, and further around it.
	// It is high throughout a hole, and patchy among its scattered sources.
	crowding [2]raster.Floats
}

func (p *planes) survey(ctx context.Context, hunches raster.Floats, where focus) *survey {
	s := &survey{planes: p, focus: where, hunches: hunches, nearby: sweepNearby(ctx, p.Y, where)}
	s.fields[0] = s.matchPatches(ctx)
	for level := 1; level < len(s.fields); level++ {
		s.fields[level] = s.merged(ctx, s.fields[level-1])
	}
	cells := s.fields[1]
	closeness := raster.New[float32](cells.w, cells.h)
	s.demand = raster.New[float32](cells.w, cells.h)
	for i, m := range cells.matches {
		if !m.found() {
			continue
		}
		weight := min(max(cells.qualities[i].unpack().closeness+0.25, 0), 1.5)
		source := s.window(cells.side, i%cells.w, i/cells.w).moved(m.best).middleCell()
		closeness.Pix[i] = weight
		s.demand.Row(source.Y)[source.X] += weight
	}
	s.crowding = [2]raster.Floats{raster.Blur(closeness, 1.5), raster.Blur(closeness, 4)}
	return s
}

// parts returns the cells of each connected part of the focus.
func (s *survey) parts() []raster.Region {
	parts := raster.Components(s.focus.Bytes, 1)
	for i, squares := range parts {
		box := image.Rectangle{squares.Box.Min.Mul(2), squares.Box.Max.Mul(2)}.Intersect(s.demand.Bounds())
		parts[i] = raster.Region{Box: box, Mask: raster.New[uint8](box.Dx(), box.Dy())}
		for y := range box.Dy() {
			row := parts[i].Mask.Row(y)
			for x := range row {
				row[x] = squares.Mask.Row(y / 2)[x/2]
			}
		}
	}
	return parts
}

// features describes the cells in box. Those out of focus get zeros.
func (s *survey) features(ctx context.Context, box image.Rectangle) features {
	all := newFeatures(box.Dx(), box.Dy(), cellFeatures)
	all.describe(ctx, func(dst []float32, _ *candidates, y int) []float32 {
		for x := box.Min.X; x < box.Max.X; x++ {
			if s.focus.has(x*cellSide, (box.Min.Y+y)*cellSide) {
				dst = s.appendCell(dst, x, box.Min.Y+y)
			} else {
				dst = append(dst, make([]float32, cellFeatures)...)
			}
		}
		return dst
	})
	return all
}

// hunch returns the scout's opinion of a cell, as a feature.
func (s *survey) hunch(x, y int) float32 {
	return max(s.hunches.Row(min(y/2, s.hunches.H-1))[min(x/2, s.hunches.W-1)], -8)/2 + 1
}

// appendCell describes a cell by itself, and by the matches of each size of window around it.
func (s *survey) appendCell(dst []float32, x, y int) []float32 {
	own := s.textureOf(s.window(squareSide, x, y))
	dst = own.appendTo(append(dst, s.compression[:]...))
	dst = append(dst, octaves(int32(64*s.demand.Row(y)[x]), 8)/2+1, s.hunch(x, y))
	dst = s.appendPatches(dst, x, y)

	var seen view
	for level := 1; level < len(s.fields); level++ {
		f := s.fields[level]
		at := y>>(level-1)*f.w + x>>(level-1)
		if m := &f.matches[at]; level == 1 {
			seen = s.view(own, m.best, m.cost, x, y)
		} else if m.best != seen.offset {
			seen = s.view(own, m.best, s.distance(s.Y, own.window, m.best, 0), x, y)
		}
		q := f.qualities[at].unpack()
		dst = append(append(dst, q.closeness, q.uniqueness, q.lopsidedness), seen.values[:]...)
	}
	return s.appendScrutiny(dst, own.window, *s.fields[1].at(x, y))
}

// appendPatches sums up the nine patches that overlap the cell, and its four blocks.
func (s *survey) appendPatches(dst []float32, x, y int) []float32 {
	far, shared := s.fields[0], s.fields[1].at(x, y).best.key()
	places, farPlaces := s.nearby.around(x, y), threeByThree(2*x-1, 2*y-1, far.w, far.h)
	blocks := [...]int{places[0], places[1], places[3], places[4]}
	dst = appendSummary(appendSummary(dst, s.nearby.patches, places[:]), s.nearby.blocks, blocks[:])

	var keys [9]uint32
	for k, i := range &places {
		keys[k] = s.nearby.patches[i].offset().key()
	}
	var farVotes, nearVotes, agreeing, confirmed int32
	// A gain is how much better a patch's match from afar is than the best nearby.
	var gains float32
	bestGain := int32(math.MinInt32)
	for k, key := range &keys {
		m := &far.matches[farPlaces[k]]
		matched := count(m.found())
		gain := patchLevel(int32(s.nearby.costs[places[k]])) - patchLevel(m.cost)
		gains, bestGain = gains+float32(matched)*(0.3+float32(gain)/octave), max(bestGain, gain&-matched|(matched-1)<<31)
		farVotes, nearVotes, agreeing = farVotes+count(m.best.key() == shared), nearVotes+count(key == shared), agreeing+count(key == keys[4])
	}
	for k, i := range &blocks {
		// A block of a real piece has the offset of one of the patches that hold it.
		key, holders := s.nearby.blocks[i].offset().key(), (*[5]uint32)(keys[k+k>>1:])
		confirmed += count(holders[0] == key) + count(holders[1] == key) + count(holders[3] == key) + count(holders[4] == key)
	}
	middle := s.nearby.patches[places[4]]
	d := middle.offset()
	return append(dst,
		float32(middle.closeness)/featureUnit, 2*float32(middle.surprise)/featureUnit, float32(d.length())/8-1,
		float32(farVotes)/2, float32(nearVotes)/4, float32(agreeing)/4, float32(confirmed)/4,
		gains/2, 1.5*max(0.3+float32(bestGain)/octave, 0))
}

// view is how a cell compares with where one offset leads.
type view struct {
	offset offset
	values [10]float32
}

func (s *survey) view(own texture, d offset, cost int32, x, y int) view {
	if !s.reaches(own.window, d) {
		return view{d, [10]float32{-2, -2}}
	}
	source := own.moved(d)
	sourceGrain, _ := s.roughness(s.grain, source)
	end := source.middleCell()
	here, there := y*s.demand.W+x, end.Y*s.demand.W+end.X
	return view{d, [10]float32{
		own.roughness - octaves(cost, own.side),
		2 * (own.grain - octaves(s.distance(s.grain, own.window, d, 0), own.side)),
		// Blending makes a fill smoother than its source, and seams make it rougher.
		3 * (own.grain - octaves(sourceGrain, own.side)),
		octaves(d.length()/4, 1)/2 - 1.5,
		flag(d.onGrid()), flag(d.alongAxis()),
		4 * (s.crowding[0].Pix[here] - s.crowding[0].Pix[there]), 6 * (s.crowding[1].Pix[here] - s.crowding[1].Pix[there]),
		flag(s.fields[1].matches[there].best.near(d.times(-1))), s.hunch(x, y) - s.hunch(end.X, end.Y),
	}}
}

// middleCell returns the cell in the middle of a 16 px window.
func (w window) middleCell() image.Point { return w.Add(image.Pt(cellSide, cellSide)).Div(cellSide) }
