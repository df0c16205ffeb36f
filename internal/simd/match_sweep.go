package simd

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
	for lane, shift := range laneShifts {
		leastBlock, leastWindow := uint32(0xffff), uint32(0xffff)
		for y := range sweepSide {
			upper, lower := (*[17]uint64)(around[y*stride+int(shift):]), (*[17]uint64)(around[(y+2)*stride+int(shift):])
			for x := 0; x <= 16; x += 16 {
				i := (y*sweepSide + x + lane) & (len(small) - 1)
				block := sumOfLanes(byteDistances(top, upper[x]) + byteDistances(bottom, lower[x]))
				pair := uint32(small[i]) + block
				window, label := (uint32(pairs[i])+pair+1)/2, uint32(sweepLabels[i])
				small[i], pairs[i], large[i] = uint16(block), uint16(pair), uint16(window)
				leastBlock = min(leastBlock, min(block, sweepCeiling)<<labelBits|label)
				leastWindow = min(leastWindow, min(window, sweepCeiling)<<labelBits|label)
			}
		}
		for size, key := range [2]uint16{uint16(leastBlock), uint16(leastWindow)} {
			if best := &out[3*size+lane/8]; lane%8 == 0 || key < uint16(*best) {
				*best = uint32(lane%8)<<16 | uint32(key)
			}
			out[3*size+2] += uint32(key >> labelBits)
		}
	}
}
