package simd

import "encoding/binary"

// Sketch is sixteen bytes that stand for a patch of an image.
type Sketch = [2]uint64

// Place packs a pixel's coordinates, modulo 2¹⁶.
func Place(x, y int) uint32 { return uint32(y)<<16 | uint32(uint16(x)) }

// EntryBits is how many low bits of a Shortlist's element hold the entry.
const EntryBits = 20

// Shortlist holds eight entries of a list of sketches, each as its distance
// << EntryBits | its index. An element that is all ones is empty.
type Shortlist [8]uint32

// Spans are four ranges [from, to) of entries, each a multiple of eight long.
type Spans [4][2]int

// Choose offers the entries of each span to the list's elements in turn, and
// forgets what they held before. Each keeps the entry whose bytes differ least in sum from the
// query's. Entries less than gap from the place at along both axes are passed over.
func (s *Shortlist) Choose(query *Sketch, sketches []Sketch, places []uint32, spans *Spans, at uint32, gap int) {
	entries := min(len(sketches), len(places), 1<<EntryBits)
	for i := range spans {
		if from, to := spans[i][0], spans[i][1]; from < 0 || to > entries || (to-from)&7 != 0 {
			panic("simd: bad range of sketches")
		}
	}
	if useAsm && entries > 0 {
		nearestAsm((*[8]uint32)(s), query, &sketches[0], &places[0], (*[4][2]int)(spans), at, Place(gap, gap))
		return
	}
	for i := range s {
		s[i] = ^uint32(0)
	}
	upper, lower := query[0], query[1]
	for _, span := range spans {
		for i := span[0]; i < span[1]; i++ {
			distance := byteSum{}.plus(byteDistances(upper, sketches[i][0])).plus(byteDistances(lower, sketches[i][1])).total()
			key, kept := distance<<EntryBits|uint32(i), &s[(i-span[0])&7]
			if key < *kept {
				dx, dy := int16(places[i]-at), int16(places[i]>>16-at>>16)
				if int(max(dx, -dx, dy, -dy)) >= gap {
					*kept = key
				}
			}
		}
	}
}

// laneOnes has a one in each of a word's four lanes of 16 bits, and laneBytes the low byte of each.
const laneOnes, laneBytes = 0x0001000100010001, 0x00ff00ff00ff00ff

// byteDistances returns |a − b| for each byte.
func byteDistances(a, b uint64) uint64 {
	const ones = 0x0101010101010101
	// The mean of 255 − a and b reaches 128 where b is the larger. There the two change places.
	larger := (b&^a + ^(a^b)>>1&(0x7f*ones)) >> 7 & ones
	swap := (a ^ b) & (larger * 0xff)
	return (a ^ swap) - (b ^ swap)
}

// byteSum adds up the bytes of up to 32 words.
type byteSum struct{ all, odd uint64 }

func (s byteSum) plus(bytes uint64) byteSum {
	return byteSum{s.all + bytes, s.odd + bytes>>8&laneBytes}
}

func (s byteSum) total() uint32 { return uint32((s.all - s.odd<<8 + s.odd) * laneOnes >> 48) }

// BlockDistances sets dst[i] to the sum of absolute differences between the squares
// that begin at pix[at] and at pix[at+shifts[i]]. Their side is 8, 16, 32 or 64.
func BlockDistances(dst []int32, pix []uint8, stride, side, at int, shifts []int) {
	if dst = dst[:len(shifts)]; len(dst) == 0 {
		return
	}
	starts := pix[:len(pix)-(side-1)*(stride+1)]
	for _, shift := range shifts {
		_ = starts[at+shift]
	}
	switch {
	case useAsm && side == 8:
		blockDistances8Asm(dst, &starts[at], stride, shifts)
	case useAsm && side == 16:
		blockDistances16Asm(dst, &starts[at], stride, shifts)
	case useAsm && side == 32:
		blockDistances32Asm(dst, &starts[at], stride, shifts)
	case useAsm && side == 64:
		blockDistances64Asm(dst, &starts[at], stride, shifts)
	default:
		for i, shift := range shifts {
			dst[i] = blockDistancePlain(pix[at:], pix[at+shift:], stride, side)
		}
	}
}

func blockDistancePlain(a, b []uint8, stride, side int) (total int32) {
	const tallest = 32
	for top := 0; top < side; top += tallest {
		for x := 0; x < side; x += 8 {
			var sum byteSum
			for i, left := top*stride+x, min(side, tallest); left > 0; i, left = i+stride, left-1 {
				sum = sum.plus(byteDistances(binary.LittleEndian.Uint64(a[i:i+8:i+8]), binary.LittleEndian.Uint64(b[i:i+8:i+8])))
			}
			total += int32(sum.total())
		}
	}
	return total
}
