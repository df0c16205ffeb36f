package imagefile

import (
	"bytes"
	"encoding/binary"
)

// bits is a scan's coded data without its byte stuffing and restart markers. A place
// in it is counted in bits.
type bits []byte

// overrun is the most that a damaged block can read beyond the end of its data: 64
// codes and values of 16 bits each, and one window.
const overrun = 64*4 + 8

// unstuff takes the coded data from the start of rest, as far as the next segment.
// It also returns where each restart interval ends.
func unstuff(buffer bits, rest []byte) (coded bits, ends []uint, after []byte) {
	coded = buffer[:0]
	for {
		n := bytes.IndexByte(rest, 0xff)
		if n < 0 || n+1 == len(rest) {
			coded, rest = append(coded, rest...), nil
			break
		}
		coded, rest = append(coded, rest[:n]...), rest[n:]
		if rest[1] == 0 {
			coded, rest = append(coded, 0xff), rest[2:]
		} else if rest[1] == markerRestart+byte(len(ends)%8) {
			ends, rest = append(ends, 8*uint(len(coded))), rest[2:]
		} else {
			break
		}
	}
	return append(coded, make([]byte, overrun)...), append(ends, 8*uint(len(coded))), rest
}

// window returns at least 57 bits from a place on, the first as the highest.
func (b bits) window(at uint) uint64 { return binary.BigEndian.Uint64(b[at>>3:]) << (at & 7) }

// first returns the highest n bits of a window, for n below 64.
func first(window uint64, n uint) uint64 { return window >> 1 >> (^n & 63) }

// signed returns the value in the highest n bits of a window. A negative one begins
// with 0, and is stored as its magnitude's complement.
func signed(window uint64, n uint) int16 {
	negative := uint64(int64(^window) >> 63)
	return int16(first(window^negative, n) ^ negative - negative)
}

// quickBits is the length up to which a code is looked up in one step. Nearly all are.
const quickBits = 10

// huffman is a table of codes. An entry holds a code's symbol in its low byte and its
// length above; 0 is no code.
type huffman struct {
	quick [1 << quickBits]uint16
	// The codes of n bits, widened to 16, lie below limit[n], and code c of them
	// has the symbol symbols[c+offset[n]].
	limit, offset [17]int
	symbols       []byte
}

// newHuffman takes the number of codes of each length from 1 to 16, and their symbols.
// It returns nil if there are more than fit.
func newHuffman(counts, symbols []byte) *huffman {
	h := &huffman{symbols: symbols}
	code, index := 0, 0
	for n := 1; n <= 16; n++ {
		h.offset[n] = index - code
		if code+int(counts[n-1]) > 1<<n {
			return nil
		}
		for range counts[n-1] {
			if spare := quickBits - n; spare >= 0 {
				for i := range 1 << spare {
					h.quick[code<<spare+i] = uint16(n)<<8 | uint16(symbols[index])
				}
			}
			code, index = code+1, index+1
		}
		h.limit[n] = code << (16 - n)
		code *= 2
	}
	return h
}

// entry returns the entry of the code with which a window begins.
func (h *huffman) entry(window uint64) uint {
	if entry := h.quick[window>>(64-quickBits)]; entry != 0 {
		return uint(entry)
	}
	return h.longEntry(int(window >> 48))
}

func (h *huffman) longEntry(code int) uint {
	for n := quickBits + 1; n <= 16; n++ {
		if code < h.limit[n] {
			return uint(n)<<8 | uint(h.symbols[code>>(16-n)+h.offset[n]])
		}
	}
	return 0
}
