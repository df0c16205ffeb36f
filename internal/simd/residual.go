package simd

import "math"

// Tap is one term of a sparse filter on 16-bit samples. Responses must fit in ±32767.
type Tap struct {
	// Offset, which is not negative, is added to the index of the sample.
	Offset int32
	Weight int16
}

// Extend copies bytes to 16-bit samples; src is at least as long as dst.
func Extend(dst []int16, src []uint8) {
	src, done := src[:len(dst)], 0
	if useAsm {
		done = len(dst) &^ 15
		extendAsm(dst[:done], src)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = int16(src[i])
	}
}

// LeastMagnitude sets dst[i] to the smaller of |a[i]| and |b[i]|.
func LeastMagnitude(dst, a, b []int16) {
	a, b = a[:len(dst)], b[:len(dst)]
	done := 0
	if useAsm {
		done = len(dst) &^ 15
		leastMagnitudeAsm(dst[:done], a, b)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = min(max(a[i], -a[i]), max(b[i], -b[i]))
	}
}

// Stencil sets dst[i] to the sum of Weight·src[i+Offset] over one or more taps,
// shifted right. dst does not overlap the samples that are read.
func Stencil(dst, src []int16, taps []Tap, shift int) {
	checkReach(src, taps, len(dst))
	done := 0
	if useAsm {
		done = len(dst) &^ 127
		stencilAsm(dst[:done], src, &taps[0].Offset, len(taps), shift)
	}
	stencilPlain(dst[done:], src[done:], taps, shift)
}

// The plain twins hold four samples in a word, each with 2¹⁵ added. Such lanes of a
// weighted sum come out right whatever they borrowed from each other on the way.
const (
	eachLane  = 0x0001000100010001
	laneSigns = eachLane << 15
)

func raisedLanes(s []int16) uint64 {
	return (uint64(uint16(s[0])) | uint64(uint16(s[1]))<<16 | uint64(uint16(s[2]))<<32 | uint64(uint16(s[3]))<<48) ^ laneSigns
}

// belowSigns turns the sign bits of lanes into masks of the 15 bits below them.
func belowSigns(signs uint64) uint64 { return signs - signs>>15 }

// responseStart is what a sum of raised lanes starts from, to end up raised just once.
func responseStart(taps []Tap) uint64 {
	start := uint64(laneSigns)
	for _, tap := range taps {
		start -= uint64(tap.Weight) * laneSigns
	}
	return start
}

// respond16 returns a filter's response at 16 samples, in raised lanes.
func respond16(src []int16, taps []Tap, start uint64) (a, b, c, d uint64) {
	a, b, c, d = start, start, start, start
	for _, tap := range taps {
		s, w := (*[16]int16)(src[tap.Offset:]), uint64(tap.Weight)
		a, b, c, d = a+w*raisedLanes(s[:]), b+w*raisedLanes(s[4:]), c+w*raisedLanes(s[8:]), d+w*raisedLanes(s[12:])
	}
	return a, b, c, d
}

func stencilPlain(dst, src []int16, taps []Tap, shift int) {
	shift &= 15
	// A raised lane shifts as an unsigned number, and is then too high by its shifted bias.
	kept, bias := uint64(math.MaxUint16)>>shift*eachLane, uint64(laneSigns)-laneSigns>>shift
	put := func(out []int16, raised uint64) {
		v := (raised>>shift&kept + bias) ^ laneSigns
		out[0], out[1], out[2], out[3] = int16(v), int16(v>>16), int16(v>>32), int16(v>>48)
	}
	i, start := 0, responseStart(taps)
	for ; i+16 <= len(dst); i += 16 {
		a, b, c, d := respond16(src[i:], taps, start)
		out := (*[16]int16)(dst[i:])
		put(out[:], a)
		put(out[4:], b)
		put(out[8:], c)
		put(out[12:], d)
	}
	for ; i < len(dst); i++ {
		var sum int16
		for _, tap := range taps {
			sum += tap.Weight * src[i+int(tap.Offset)]
		}
		dst[i] = sum >> shift
	}
}

// checkReach panics unless every tap has n samples to read: the kernels check no bounds.
func checkReach(src []int16, taps []Tap, n int) {
	for _, tap := range taps {
		_ = src[tap.Offset:len(src):len(src)][:n]
	}
}

// CellLevels filters an even number of cells of 8 × 8 samples, which lie side by
// side in rows of the given stride, and writes four bytes for each at dst[cell*step:].
// They are the levels of the sum of the response's magnitude: over the cell, over
// its middle 4 × 4, capped at loose, and capped at tight, which is no larger.
// Both caps are below 4096. A level is about 16·log2(1 + sum/4). A column's sum stops at 32767.
func CellLevels(dst []uint8, step int, src []int16, stride, cells int, taps []Tap, tight, loose int) {
	if cells == 0 {
		return
	}
	if cells%2 != 0 {
		panic("simd: an odd number of cells")
	}
	checkReach(src, taps, 7*stride+8*cells)
	_ = dst[(cells-1)*step+3]
	if useAsm {
		cellLevelsAsm(&dst[0], step, &src[0], stride, 8*cells, &taps[0].Offset, len(taps), tight, loose)
		return
	}
	cellLevelsPlain(dst, step, src, stride, cells, taps, tight, loose)
}

func cellLevelsPlain(dst []uint8, step int, src []int16, stride, cells int, taps []Tap, tight, loose int) {
	start := responseStart(taps)
	// Each holds eight rows of the left or the right half of one of two cells.
	var halves [4][8]uint64
	for cell := 0; cell < cells; cell += 2 {
		for y := range 8 {
			halves[0][y], halves[1][y], halves[2][y], halves[3][y] = respond16(src[y*stride+8*cell:], taps, start)
		}
		for i := range 2 {
			all, middle, looser, tighter := columnSums(&halves[2*i], uint64(tight)*eachLane, uint64(loose)*eachLane)
			all2, middle2, looser2, tighter2 := columnSums(&halves[2*i+1], uint64(tight)*eachLane, uint64(loose)*eachLane)
			out := dst[(cell+i)*step:][:4]
			out[0], out[1] = laneLevel(all+all2), laneLevel(middle>>32|middle2<<32)
			out[2], out[3] = laneLevel(looser+looser2), laneLevel(tighter+tighter2)
		}
	}
}

// columnSums sums the magnitudes of raised lanes: of all rows, of the middle four, and at two caps.
func columnSums(rows *[8]uint64, tight, loose uint64) (all, middle, looser, tighter uint64) {
	size := func(raised uint64) uint64 {
		negative := ^raised & laneSigns
		return raised&^laneSigns ^ belowSigns(negative) + negative>>15
	}
	capped := func(v, most uint64) uint64 {
		excess := v | laneSigns - most
		return v - excess&belowSigns(excess&laneSigns)
	}
	saturated := func(sum uint64) uint64 { return (sum | belowSigns(sum&laneSigns)) &^ laneSigns }
	for y := 0; y < 8; y += 2 {
		a, b := size(rows[y]), size(rows[y+1])
		pair := saturated(a + b)
		if all = saturated(all + pair); y == 2 || y == 4 {
			middle = saturated(middle + pair)
		}
		looser += capped(a, loose) + capped(b, loose)
		tighter += capped(a, tight) + capped(b, tight)
	}
	return all, middle, looser, tighter
}

// laneLevel returns the level of the sum of four lanes.
func laneLevel(lanes uint64) uint8 {
	const even = 0x0000ffff0000ffff
	pairs := lanes&even + lanes>>16&even
	// A float's exponent and first four bits are a logarithm, linear within each octave.
	return uint8(min(math.Float32bits(float32(int32(pairs+pairs>>32)+4))>>19-129<<4, 255))
}
