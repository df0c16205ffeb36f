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
	for _, span := range spans {
		for i := span[0]; i < span[1]; i++ {
			lanes := byteDistances(query[0], sketches[i][0]) + byteDistances(query[1], sketches[i][1])
			key, kept := sumOfLanes(lanes)<<EntryBits|uint32(i), &s[(i-span[0])&7]
			if key < *kept {
				dx, dy := int16(places[i]-at), int16(places[i]>>16-at>>16)
				if int(max(dx, -dx, dy, -dy)) >= gap {
					*kept = key
				}
			}
		}
	}
}

// byteDistances returns |a − b| for each byte, summed in pairs into four lanes of 16 bits.
func byteDistances(a, b uint64) uint64 {
	const low, one = 0x00ff00ff00ff00ff, 0x0001000100010001
	// Each lane holds 256 + a − b, and its bit 8 tells the sign.
	even, odd := (a&low|one<<8)-b&low, (a>>8&low|one<<8)-b>>8&low
	evenBelow, oddBelow := ^even>>8&one, ^odd>>8&one
	return (even^evenBelow*0xff)&low + evenBelow + (odd^oddBelow*0xff)&low + oddBelow
}

func sumOfLanes(lanes uint64) uint32 { return uint32(lanes * 0x0001000100010001 >> 48) }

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

func blockDistancePlain(a, b []uint8, stride, side int) (sum int32) {
	for y := range side {
		var lanes uint64
		for i := y * stride; i < y*stride+side; i += 8 {
			lanes += byteDistances(binary.LittleEndian.Uint64(a[i:]), binary.LittleEndian.Uint64(b[i:]))
		}
		sum += int32(sumOfLanes(lanes))
	}
	return sum
}
