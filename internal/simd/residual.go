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
	rest := dst[done:]
	respond(rest, src[done:], taps)
	for i := 0; shift > 0 && i < len(rest); i++ {
		rest[i] >>= shift
	}
}

func respond(dst, src []int16, taps []Tap) {
	// Samples go four to a word. With 2¹⁵ added to each, the lanes of a sum come out
	// right whatever they borrowed from each other on the way.
	const signs = 0x8000800080008000
	word := func(s []int16) uint64 {
		return (uint64(uint16(s[0])) | uint64(uint16(s[1]))<<16 | uint64(uint16(s[2]))<<32 | uint64(uint16(s[3]))<<48) ^ signs - signs
	}
	i := 0
	for ; i+16 <= len(dst); i += 16 {
		var a, b, c, d uint64
		for _, tap := range taps {
			s, w := (*[16]int16)(src[i+int(tap.Offset):]), uint64(tap.Weight)
			a, b, c, d = a+w*word(s[:]), b+w*word(s[4:]), c+w*word(s[8:]), d+w*word(s[12:])
		}
		for k, sum := range &[...]uint64{a, b, c, d} {
			sum, out := (sum+signs)^signs, dst[i+4*k:][:4]
			out[0], out[1], out[2], out[3] = int16(sum), int16(sum>>16), int16(sum>>32), int16(sum>>48)
		}
	}
	for ; i < len(dst); i++ {
		dst[i] = 0
		for _, tap := range taps {
			dst[i] += tap.Weight * src[i+int(tap.Offset)]
		}
	}
}

// checkReach panics unless every tap has n samples to read: the kernels check no bounds.
func checkReach(src []int16, taps []Tap, n int) {
	for _, tap := range taps {
		_ = src[tap.Offset:len(src):len(src)][:n]
	}
}

// LevelsPerOctave is how much a level of CellLevels rises when a sum doubles.
const LevelsPerOctave = 16

// CellLevels filters an even number of cells of 8 × 8 samples, which lie side by
// side in rows of the given stride, and writes four bytes for each at dst[cell*step:].
// They are the levels of the sum of the response's magnitude: over the cell, over
// its middle 4 × 4, capped at loose, and capped at tight, which is no larger.
// A level is about 16·log2(1 + sum/4). A column's sum stops at 32767.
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
	var responses [8][16]int16
	for cell := range cells {
		for y := 0; y < 8 && cell%2 == 0; y++ {
			respond(responses[y][:], src[y*stride+8*cell:], taps)
		}
		var sums [4]int32
		for x := range 8 {
			size := func(y int) int32 {
				v := int32(responses[y][(8*cell+x)&15])
				return max(v, -v)
			}
			a, b, c, d, e, f, g, h := size(0), size(1), size(2), size(3), size(4), size(5), size(6), size(7)
			capped := func(most int32) int32 {
				return min(a, most) + min(b, most) + min(c, most) + min(d, most) + min(e, most) + min(f, most) + min(g, most) + min(h, most)
			}
			sums[0] += min(a+b+c+d+e+f+g+h, math.MaxInt16)
			if x >= 2 && x < 6 {
				sums[1] += min(c+d+e+f, math.MaxInt16)
			}
			sums[2] += min(capped(int32(loose)), math.MaxInt16)
			sums[3] += min(capped(int32(tight)), math.MaxInt16)
		}
		for k, sum := range sums {
			// A float's exponent and first four bits are a logarithm, linear within each octave.
			dst[cell*step+k] = uint8(min(math.Float32bits(float32(sum+4))>>19-129<<4, 255))
		}
	}
}
