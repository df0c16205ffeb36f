package simd

import (
	"encoding/binary"
	"slices"
)

const (
	// SweepReach bounds a sweep: it tries the offsets from −16 to 15 along both axes.
	SweepReach = 16
	// SweepGap is the least that the best of them may be, along one axis or the other.
	SweepGap = 4
	// sweepCeiling is the highest cost that is told apart, and labelBits what is left of 16 bits.
	sweepCeiling, labelBits = 1023, 6
	sweepSide               = 2 * SweepReach
)

// Costs holds a window's cost at each offset of a sweep.
type Costs [sweepSide * sweepSide]uint16

// laneShifts gives the offset across, within a run of sixteen, that each lane of a vector holds.
var laneShifts = [16]uint8{0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15}

func costIndex(dx, dy int) int {
	x := dx + SweepReach
	return (dy+SweepReach)*sweepSide + (x&^14 | x&2<<2 | x&12>>1)
}

// At returns the cost at an offset within reach.
func (c *Costs) At(dx, dy int) int32 { return int32(c[costIndex(dx, dy)&(len(c)-1)]) }

// sweepLabels numbers each offset's run of sixteen, and is all ones within the gap.
var sweepLabels = func() (labels Costs) {
	for i := range labels {
		labels[i] = uint16(i / 16)
	}
	for dy := 1 - SweepGap; dy < SweepGap; dy++ {
		for dx := 1 - SweepGap; dx < SweepGap; dx++ {
			labels[costIndex(dx, dy)] = 0xffff
		}
	}
	return labels
}()

// Best is the outcome of a sweep for one window.
type Best struct {
	DX, DY int
	// Chance is sixteen times the least cost to expect of a sixteenth of the offsets.
	Chance int32
}

// Sweep compares a block of 4 × 4 pixels with all those around it, by the sum of
// absolute differences. From the blocks before it, it also gets the costs of the
// 8 × 8 window that ends with it, halved. It returns the best offset of either size.
//
// Each element of dominoes holds the 4 × 2 pixels from one pixel on, and the block
// begins at dominoes[at]. small holds the costs of the block to the left, and is
// given this one's. pairs holds the sum of the costs of the block above and its left
// neighbour, and is given this row's. large is given the window's costs.
func Sweep(dominoes []uint64, stride, at int, small, pairs, large *Costs) (block, window Best) {
	around := dominoes[at-SweepReach*(stride+1):][:(sweepSide+1)*stride+sweepSide]
	var out [6]uint32
	if useAsm {
		type volume = [len(Costs{})]uint16
		sweepAsm(&out, &dominoes[at], &around[0], stride, (*volume)(small), (*volume)(pairs), (*volume)(large), (*volume)(&sweepLabels))
	} else {
		sweepPlain(&out, dominoes[at], dominoes[at+2*stride], around, stride, small, pairs, large)
	}
	return bestOf(out[0], out[1], out[2]), bestOf(out[3], out[4], out[5])
}

// bestOf reads the least key of each half of a vector, which has its lane above it.
func bestOf(lower, upper, sum uint32) Best {
	if uint16(upper) < uint16(lower) {
		lower = upper + 8<<16
	}
	run := int(lower & (1<<labelBits - 1))
	return Best{run&1*16 + int(laneShifts[lower>>16&15]) - SweepReach, run>>1 - SweepReach, int32(uint16(sum))}
}

func sweepPlain(out *[6]uint32, top, bottom uint64, around []uint64, stride int, small, pairs, large *Costs) {
	var blocks Costs
	blockCosts(&blocks, top, bottom, around, stride)
	// A word holds four lanes of a run.
	var least [2][4]uint64
	for word := range 4 {
		leastBlock, leastWindow := uint64(sweepCeiling*laneOnes), uint64(sweepCeiling*laneOnes)
		for run := range len(blocks) / 16 {
			i := 16*run + 4*word
			block, gap := blocks.word(i), sweepLabels.word(i)&(laneOnes<<14)
			pair := small.word(i) + block
			window := (pairs.word(i) + pair + laneOnes) >> 1 &^ (laneOnes << 15)
			small.setWord(i, block)
			pairs.setWord(i, pair)
			large.setWord(i, window)
			leastBlock, leastWindow = leastLanes(leastBlock, block|gap), leastLanes(leastWindow, window|gap)
		}
		least[0][word], least[1][word] = leastBlock, leastWindow
	}
	small.findLeast((*[3]uint32)(out[:3]), &least[0])
	large.findLeast((*[3]uint32)(out[3:]), &least[1])
}

func (c *Costs) word(i int) uint64 {
	w := (*[4]uint16)(c[i&(len(c)-4):])
	return uint64(w[0]) | uint64(w[1])<<16 | uint64(w[2])<<32 | uint64(w[3])<<48
}

func (c *Costs) setWord(i int, v uint64) {
	w := (*[4]uint16)(c[i&(len(c)-4):])
	w[0], w[1], w[2], w[3] = uint16(v), uint16(v>>16), uint16(v>>32), uint16(v>>48)
}

// leastLanes returns the lesser of each of four lanes of 15 bits.
func leastLanes(a, b uint64) uint64 {
	const sign = laneOnes << 15
	excess := (a | sign) - b
	above := excess & sign
	return a - excess&(above-above>>15)
}

// findLeast says what the kernels do of one size, given the least cost of each lane.
func (c *Costs) findLeast(out *[3]uint32, words *[4]uint64) {
	var least [16]uint16
	for lane := range least {
		least[lane] = uint16(words[lane/4] >> (lane % 4 * 16))
		out[2] += uint32(least[lane])
	}
	// Only the better half of the lanes is ever read.
	out[0], out[1] = 0xffff, 0xffff
	best := slices.Min(least[:])
	for lane, cost := range &least {
		for i := lane; i < len(c) && cost == best; i += 16 {
			if key := min(c[i], sweepCeiling)<<labelBits | sweepLabels[i]; key < uint16(out[lane/8]) {
				out[lane/8] = uint32(lane%8)<<16 | uint32(key)
			}
		}
	}
}

// blockCosts passes along each row of offsets with four running sums, one in each lane of
// a word. A table gives what a pixel adds to all four: its distances from one row of the
// block. A sum moves up a lane at each pixel, and is whole when it reaches the top.
func blockCosts(dst *Costs, top, bottom uint64, around []uint64, stride int) {
	var rows [4][256]uint64
	for y, row := range [4]uint64{top, top >> 32, bottom, bottom >> 32} {
		tabulateDistances(&rows[y], uint32(row))
	}
	const width = sweepSide + 4
	var pixels [width * width]uint8
	for y := 0; y < width; y += 2 {
		// The last two rows, and the last four columns, overlap those before.
		row := min(y, width-3)
		dominoes, out := (*[sweepSide]uint64)(around[row*stride:]), (*[2 * width]uint8)(pixels[row*width:])
		for i := 0; i < width; i += 4 {
			x := min(i, sweepSide-1)
			binary.LittleEndian.PutUint32(out[x:], uint32(dominoes[x]))
			binary.LittleEndian.PutUint32(out[width+x:], uint32(dominoes[x]>>32))
		}
	}
	for y := range sweepSide {
		in, out := (*[4 * width]uint8)(pixels[y*width:]), (*[sweepSide]uint16)(dst[y*sweepSide:])
		added := func(x int) uint64 {
			return rows[0][in[x]] + rows[1][in[width+x]] + rows[2][in[2*width+x]] + rows[3][in[3*width+x]]
		}
		sums := added(0)<<32 + added(1)<<16 + added(2)
		for x := 0; x < sweepSide; x += 2 {
			first := sums<<16 + added(x+3)
			sums = first<<16 + added(x+4)
			lane := rowLanes[x] & (sweepSide - 2)
			out[lane], out[lane+1] = uint16(first>>48), uint16(sums>>48)
		}
	}
}

// rowLanes gives the place in a row of Costs of each offset across.
var rowLanes = func() (lanes [sweepSide]uint8) {
	for x := range lanes {
		lanes[x] = uint8(costIndex(x-SweepReach, -SweepReach))
	}
	return lanes
}()

// tabulateDistances sets the lanes of table[v] to the distances of v from four pixels.
func tabulateDistances(table *[256]uint64, pixels uint32) {
	clear(table[:])
	var distances uint64
	for lane := range 4 {
		level := uint8(pixels >> (8 * lane))
		// A distance falls by one at each level up to the pixel's own, and then rises.
		distances, table[level] = distances|uint64(level)<<(16*lane), table[level]+2<<(16*lane)
	}
	slope := ^uint64(laneOnes) + 1
	for v, turn := range table {
		table[v] = distances
		slope += turn
		distances += slope
	}
}
