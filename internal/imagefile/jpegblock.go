package imagefile

import "github.com/pentimento/pentimento/internal/simd"

// blockReader reads what one scan says of each block, as annexes F and G of ITU-T
// T.81 lay down. Its methods report whether the data was sound.
type blockReader struct {
	coded bits
	at    uint
	// from and to are the first and last coefficient of the scan, in zigzag order.
	from, to uint
	// shift is the lowest bit that the scan gives of them. If refining, it gives no other.
	shift    uint
	refining bool
	// empty counts the coming blocks that gain no new coefficient.
	empty uint64
}

func (r *blockReader) read(b *simd.Coefficients, c *component) bool {
	switch {
	case !r.refining:
		return (r.from > 0 || r.readMean(b, c)) && (r.to == 0 || r.readDetail(b, c.detail))
	case r.from == 0:
		b[0] |= int16(r.take(1)) << r.shift
		return true
	}
	return r.refineDetail(b, c.detail)
}

func (r *blockReader) take(n uint) uint64 {
	value := first(r.coded.window(r.at), n)
	r.at += n
	return value
}

// readMean reads the DC coefficient, which is coded as its change from the last block's.
func (r *blockReader) readMean(b *simd.Coefficients, c *component) bool {
	window := r.coded.window(r.at)
	entry := c.mean.entry(window)
	length, size := entry>>8, entry&0xff
	if entry == 0 || size > 15 {
		return false
	}
	r.at += length + size
	c.lastMean += signed(window<<length, size)
	b[0] = c.lastMean << r.shift
	return true
}

// A symbol of the AC coefficients is a count of zeros and the size of the value after
// them. With size 0, it is zeroRun zeros and one more, or else the end of the block.
const zeroRun = 15

// readDetail reads the AC coefficients. Decoding spends most of its time here.
func (r *blockReader) readDetail(b *simd.Coefficients, table *huffman) bool {
	if r.empty > 0 {
		r.empty--
		return true
	}
	coded, at, to, shift := r.coded, r.at, r.to, r.shift&15
	for k := max(r.from, 1); k <= to; k++ {
		window := coded.window(at)
		entry := table.entry(window)
		length, zeros, size := entry>>8&31, entry>>4&15, entry&15
		at += length + size
		if size == 0 && zeros != zeroRun {
			r.at, r.empty = at+zeros, 1<<zeros+first(window<<length, zeros)-1
			return entry != 0
		}
		if k += zeros; k > to {
			return false
		}
		b[zigzag[k&63]&63] = signed(window<<length, size) << shift
	}
	r.at = at
	return true
}

// refineDetail reads one more bit of the AC coefficients. Symbols place those that were
// zero until now; each other one that is passed on the way has a bit of its own.
func (r *blockReader) refineDetail(b *simd.Coefficients, table *huffman) bool {
	k := r.from
	for ; r.empty == 0 && k <= r.to; k++ {
		entry := table.entry(r.coded.window(r.at))
		zeros, size := entry>>4&15, entry&15
		if r.at += entry >> 8; entry == 0 || size > 1 {
			return false
		}
		if size == 0 && zeros != zeroRun {
			r.empty = 1<<zeros + r.take(zeros)
			break
		}
		value := signed(r.coded.window(r.at), size) << r.shift
		r.at += size
		if k = r.refineUntilZero(b, k, zeros); k > r.to {
			return false
		}
		b[zigzag[k]] = value
	}
	if r.empty > 0 {
		r.empty--
		r.refineUntilZero(b, k, 64)
	}
	return true
}

// refineUntilZero passes so many zeros from k on, and returns the place of the next.
func (r *blockReader) refineUntilZero(b *simd.Coefficients, k, zeros uint) uint {
	for ; k <= r.to; k++ {
		switch c := &b[zigzag[k&63]&63]; {
		case *c != 0:
			*c += (*c>>15 | 1) * int16(r.take(1)) << r.shift
		case zeros == 0:
			return k
		default:
			zeros--
		}
	}
	return k
}
