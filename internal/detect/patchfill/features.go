package patchfill

import (
	"context"
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// cellSide is the size of the squares that are judged. Each has the 16 px window around it.
	cellSide = 8
	// featureCount is the number of features of a cell, and featureUnit what 1 comes to in their bytes.
	featureCount, featureUnit = 69, 24
)

// octaves returns about log₂ of a window's mean difference. The floor keeps the
// last bit of an exact copy from outweighing everything else.
func octaves(sum int32, side int) float32 {
	pixels := int32(side * side)
	return float32(costLevel(sum, pixels)-logBits(8*pixels)) / octave
}

// costLevel is the logarithm that octaves takes, as logBits counts it.
func costLevel(sum, pixels int32) int32 {
	const worst = 64
	return logBits(8*min(sum, worst*pixels) + pixels)
}

// octave is what a doubling adds to logBits.
const octave = 1 << 23

// logBits returns 2²³ log₂ v plus a constant, with the logarithm straight between powers of two.
func logBits(v int32) int32 { return int32(math.Float32bits(float32(v))) }

// quality is how much a window's match means, in octaves.
type quality struct {
	// closeness is how much closer it is than the window's own neighbours, and
	// uniqueness how much closer than the second best.
	closeness, uniqueness float32
	// lopsidedness is how much closer it is than the window as far the other way.
	// In a row of real repeats, and along an edge, that one matches too.
	lopsidedness float32
}

// packed is a quality in a byte each.
type packed [3]int8

func (q packed) unpack() quality {
	return quality{float32(q[0]) / featureUnit, float32(q[1]) / featureUnit, float32(q[2]) / featureUnit}
}

func toByte(v float32) int8 { return int8(min(max(int32(v*featureUnit), math.MinInt8), math.MaxInt8)) }

// survey is all that the search found out about an image.
type survey struct {
	*planes
	focus     focus
	nearby    *nearby
	fields    fields
	qualities [len(fields{})][]packed
	// demand counts, for each cell, the close matches that lead to it.
	demand raster.Floats
	// crowding is the density of close matches near each cell, and further around it.
	// It is high throughout a hole, and patchy among its scattered sources.
	crowding [2]raster.Floats
}

func (p *planes) survey(ctx context.Context, where focus) *survey {
	s := &survey{planes: p, focus: where, nearby: sweepNearby(ctx, p.Y, where)}
	s.fields[0] = s.matchPatches(ctx)
	for level := 1; level < len(s.fields); level++ {
		s.fields[level] = s.merged(ctx, s.fields[level-1])
		s.qualities[level] = s.rate(ctx, s.fields[level])
	}
	cells := s.fields[1]
	closeness := raster.New[float32](cells.w, cells.h)
	s.demand = raster.New[float32](cells.w, cells.h)
	for i, m := range cells.matches {
		if m.cost == unmatched {
			continue
		}
		weight := min(max(s.qualities[1][i].unpack().closeness+0.25, 0), 1.5)
		source := s.window(cells.side, i%cells.w, i/cells.w).moved(m.best)
		closeness.Pix[i] = weight
		s.demand.Pix[(source.Y+cellSide)/cellSide*cells.w+(source.X+cellSide)/cellSide] += weight
	}
	s.crowding = [2]raster.Floats{raster.Blur(closeness, 1.5), raster.Blur(closeness, 4)}
	return s
}

func (p *planes) rate(ctx context.Context, f *field) []packed {
	qualities := make([]packed, len(f.matches))
	parallel.Ranges(f.h, 16, func(top, bottom int) {
		for y := top; y < bottom && ctx.Err() == nil; y++ {
			for x, m := range f.matches[y*f.w:][:f.w] {
				if m.cost == unmatched {
					continue
				}
				w := p.window(f.side, x, y)
				least, _ := p.roughness(p.Y, w)
				rival := min(m.secondCost, 2*max(least, m.cost))
				cost := octaves(m.cost, f.side)
				qualities[y*f.w+x] = packed{
					toByte(octaves(least, f.side) - cost), toByte(octaves(rival, f.side) - cost),
					toByte(octaves(p.distance(p.Y, w, m.best.times(-1), rival), f.side) - cost),
				}
			}
		}
	})
	return qualities
}

// features describes each cell in featureCount bytes, in which 128 stands for 0. No
// feature has a direction, so the grid may be turned or mirrored.
type features struct {
	w, h   int
	values []uint8
}

func (s *survey) features(ctx context.Context, file *detect.JPEG, cells image.Rectangle) features {
	all := features{cells.Dx(), cells.Dy(), make([]uint8, cells.Dx()*cells.Dy()*featureCount)}
	var coarse, fine float32
	if file != nil {
		coarse, fine = octaves(int32(file.Steps[1])+int32(file.Steps[8])+1, 1)/2, octaves(int32(file.Steps[27])+1, 1)/2
	}
	parallel.Ranges(all.h, 8, func(top, bottom int) {
		row := make([]float32, 0, all.w*featureCount)
		for y := top; y < bottom && ctx.Err() == nil; y++ {
			row = row[:0]
			for x := cells.Min.X; x < cells.Max.X; x++ {
				if s.focus.has(x*cellSide, (cells.Min.Y+y)*cellSide) {
					row = s.appendCell(append(row, coarse, fine), x, cells.Min.Y+y)
				} else {
					row = append(row, make([]float32, featureCount)...)
				}
			}
			simd.Narrow(all.values[y*len(row):][:all.w*featureCount], row, featureUnit, 128)
		}
	})
	return all
}

func (s *survey) appendCell(dst []float32, x, y int) []float32 {
	const side = 2 * cellSide
	w, i := s.window(side, x, y), y*s.demand.W+x
	least, most := s.roughness(s.Y, w)
	grain, _ := s.roughness(s.grain, w)
	own := texture{w, octaves(least, side), octaves(grain, side)}
	dst = append(dst, own.roughness/2, own.grain/2-1, octaves(most, side)-own.roughness, octaves(int32(64*s.demand.Pix[i]), 8)/2+1)
	dst = s.appendPatches(dst, x, y)

	var seen view
	for level := 1; level < len(s.fields); level++ {
		f := s.fields[level]
		at := y>>(level-1)*f.w + x>>(level-1)
		if m := &f.matches[at]; level == 1 {
			seen = s.view(own, m.best, m.cost, x, y)
		} else if m.best != seen.offset {
			seen = s.view(own, m.best, s.distance(s.Y, w, m.best, 0), x, y)
		}
		q := s.qualities[level][at].unpack()
		dst = append(append(dst, q.closeness, q.uniqueness, q.lopsidedness), seen.values[:]...)
	}
	return s.appendScrutiny(dst, own, x, y)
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
		matched := count(m.cost != unmatched)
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
		float32(middle.closeness)/featureUnit, 2*float32(middle.surprise)/featureUnit, float32(max(d.x, -d.x, d.y, -d.y))/8-1,
		float32(farVotes)/2, float32(nearVotes)/4, float32(agreeing)/4, float32(confirmed)/4,
		gains/2, 1.5*max(0.3+float32(bestGain)/octave, 0))
}

func patchLevel(sum int32) int32 { return costLevel(sum, patchSide*patchSide) }

// appendSummary adds the means and the highest of some likenesses, and the share of
// their offsets that run along an axis or from one JPEG block to another.
func appendSummary(dst []float32, all []likeness, chosen []int) []float32 {
	var closeness, surprise, lopsidedness, closest, mostSurprising, mostLopsided, aligned int32
	for _, i := range chosen {
		l := &all[i]
		a, b, c := int32(l.closeness), int32(l.surprise), int32(l.lopsidedness)
		closeness, surprise, lopsidedness = closeness+a, surprise+b, lopsidedness+c
		closest, mostSurprising, mostLopsided = max(closest, a), max(mostSurprising, b), max(mostLopsided, c)
		aligned += count(int32(l.dx)*int32(l.dy)*int32((l.dx|l.dy)&7) == 0)
	}
	const one = 1.0 / featureUnit
	mean := one / float32(len(chosen))
	return append(dst, 2*mean*float32(closeness), 4*mean*float32(surprise)-2, mean*float32(lopsidedness)-1,
		one*float32(closest), one*float32(mostSurprising)-1, one*float32(mostLopsided)-2, 2*float32(aligned)/float32(len(chosen)))
}

// texture is a cell's window, with its roughness in the luminance and in the grain.
type texture struct {
	window
	roughness, grain float32
}

// view is how a cell compares with where one offset leads.
type view struct {
	offset offset
	values [9]float32
}

func (s *survey) view(own texture, d offset, cost int32, x, y int) view {
	if !s.reaches(own.window, d) {
		return view{d, [9]float32{-2, -2}}
	}
	source := own.moved(d)
	sourceGrain, _ := s.roughness(s.grain, source)
	here, there := y*s.demand.W+x, (source.Y+cellSide)/cellSide*s.demand.W+(source.X+cellSide)/cellSide
	return view{d, [9]float32{
		own.roughness - octaves(cost, own.side),
		2 * (own.grain - octaves(s.distance(s.grain, own.window, d, 0), own.side)),
		// Blending makes a fill smoother than its source, and seams make it rougher.
		3 * (own.grain - octaves(sourceGrain, own.side)),
		octaves(int32(max(d.x, -d.x, d.y, -d.y))/4, 1)/2 - 1.5,
		// Compression makes blocks alike, and builders make rows and columns.
		flag((d.x|d.y)&7 == 0), flag(d.alongAxis()),
		4 * (s.crowding[0].Pix[here] - s.crowding[0].Pix[there]), 6 * (s.crowding[1].Pix[here] - s.crowding[1].Pix[there]),
		flag(s.fields[1].matches[there].best.near(d.times(-1))),
	}}
}

func count(set bool) int32 {
	if set {
		return 1
	}
	return 0
}

func flag(set bool) float32 { return float32(count(set)) }

// appendScrutiny looks closer at the cell's own match.
func (s *survey) appendScrutiny(dst []float32, own texture, x, y int) []float32 {
	m := s.fields[1].at(x, y)
	if m.cost == unmatched {
		return append(dst, 0, 0, 0, 0)
	}
	cost, d := octaves(m.cost, own.side), m.best
	others := [...]offset{{d.x - 1, d.y}, {d.x + 1, d.y}, {d.x, d.y - 1}, {d.x, d.y + 1}, d.times(2)}
	var shifts [len(others)]int
	for i, other := range &others {
		if s.reaches(own.window, other) {
			shifts[i] = s.shift(other)
		}
	}
	var sums [len(others)]int32
	distances(sums[:], s.Y, own.window, shifts[:])
	costAt := func(i int, instead int32) float32 {
		if shifts[i] == 0 {
			return octaves(instead, 2*cellSide)
		}
		return octaves(sums[i], 2*cellSide)
	}
	// A real repeat seldom lies a whole number of pixels away, so one side fits better.
	left, right, above, below := costAt(0, m.cost), costAt(1, m.cost), costAt(2, m.cost), costAt(3, m.cost)
	core := s.centred(cellSide*x+cellSide/2, cellSide*y+cellSide/2, cellSide)
	return append(dst,
		min(left, right, above, below)-cost, 2*max(left-right, right-left, above-below, below-above),
		cost-octaves(s.distance(s.Y, core, d, m.cost/4), cellSide),
		costAt(4, 2*m.cost)-cost)
}
