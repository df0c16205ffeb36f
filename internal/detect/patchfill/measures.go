package patchfill

import (
	"encoding/binary"
	"image"
	"math"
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

func patchLevel(sum int32) int32 { return costLevel(sum, patchSide*patchSide) }

func count(set bool) int32 {
	if set {
		return 1
	}
	return 0
}

func flag(set bool) float32 { return float32(count(set)) }

// quality is how much a window's match means, in octaves.
type quality struct {
	// closeness is how much closer it is than the window's own neighbours, and
	// uniqueness how much closer than the second best.
	closeness, uniqueness float32
	// lopsidedness is how much closer it is than the window as far the other way.
	// In a row of real repeats, and along an edge, that one matches too.
	lopsidedness float32
}

// qualityOf rates the match of a window whose least roughness is given.
func (p *planes) qualityOf(w window, m match, least int32) quality {
	rival, cost := min(m.secondCost, 2*max(least, m.cost)), octaves(m.cost, w.side)
	return quality{octaves(least, w.side) - cost, octaves(rival, w.side) - cost, octaves(p.distance(p.Y, w, m.best.times(-1), rival), w.side) - cost}
}

// packed is a quality in a byte each.
type packed [3]int8

func (q quality) pack() packed {
	toByte := func(v float32) int8 { return int8(min(max(int32(v*featureUnit), math.MinInt8), math.MaxInt8)) }
	return packed{toByte(q.closeness), toByte(q.uniqueness), toByte(q.lopsidedness)}
}

func (q packed) unpack() quality {
	return quality{float32(q[0]) / featureUnit, float32(q[1]) / featureUnit, float32(q[2]) / featureUnit}
}

// texture is a 16 px window and what it is like by itself.
type texture struct {
	window
	least int32
	// roughness and grain are the least in either plane, and streakiness how much more
	// the luminance has in another direction, all in octaves.
	roughness, grain, streakiness float32
	// evenness is the share of pixels that equal the next. Ink and posterised areas have
	// sharp edges between even parts, and so match each other without any fill.
	evenness float32
}

func (p *planes) textureOf(w window) texture {
	least, most := p.roughness(p.Y, w)
	grain, _ := p.roughness(p.grain, w)
	roughness := octaves(least, w.side)
	return texture{w, least, roughness, octaves(grain, w.side), octaves(most, w.side) - roughness, p.evenness(w)}
}

// evenness goes by the patch in the middle of w, and by each pixel's neighbour below and to the right.
func (p *planes) evenness(w window) float32 {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	rows := p.Y.Pix[(w.Y+blockSide)*p.Y.W+w.X+blockSide:]
	var unequal uint64
	for y := range patchSide {
		differences := binary.LittleEndian.Uint64(rows[y*p.Y.W:]) ^ binary.LittleEndian.Uint64(rows[(y+1)*p.Y.W+1:])
		unequal += (differences&low + low | differences) >> 7 & ones
	}
	return 1 - float32(unequal*ones>>56)/(patchSide*patchSide)
}

func (t texture) appendTo(dst []float32) []float32 {
	return append(dst, t.roughness/2, t.grain/2-1, t.streakiness, 4*t.evenness-1)
}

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

// appendScrutiny looks closer at the match of a 16 px window.
func (p *planes) appendScrutiny(dst []float32, w window, m match) []float32 {
	if !m.found() {
		return append(dst, 0, 0, 0, 0)
	}
	cost, d := octaves(m.cost, w.side), m.best
	others := [...]offset{{d.x - 1, d.y}, {d.x + 1, d.y}, {d.x, d.y - 1}, {d.x, d.y + 1}, d.times(2)}
	var shifts [len(others)]int
	for i, other := range &others {
		if p.reaches(w, other) {
			shifts[i] = p.shift(other)
		}
	}
	var sums [len(others)]int32
	distances(sums[:], p.Y, w, shifts[:])
	costAt := func(i int, instead int32) float32 {
		if shifts[i] == 0 {
			return octaves(instead, w.side)
		}
		return octaves(sums[i], w.side)
	}
	// A real repeat seldom lies a whole number of pixels away, so one side fits better.
	left, right, above, below := costAt(0, m.cost), costAt(1, m.cost), costAt(2, m.cost), costAt(3, m.cost)
	core := window{w.Add(image.Pt(blockSide, blockSide)), cellSide}
	return append(dst,
		min(left, right, above, below)-cost, 2*max(left-right, right-left, above-below, below-above),
		cost-octaves(p.distance(p.Y, core, d, m.cost/4), cellSide),
		costAt(4, 2*m.cost)-cost)
}
