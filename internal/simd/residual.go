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
	if useAVX2 {
		done = len(dst) &^ 15
		extendAVX2(dst[:done], src)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = int16(src[i])
	}
}

// LeastMagnitude sets dst[i] to the smaller of |a[i]| and |b[i]|.
func LeastMagnitude(dst, a, b []int16) {
	a, b = a[:len(dst)], b[:len(dst)]
	done := 0
	if useAVX2 {
		done = len(dst) &^ 15
		leastMagnitudeAVX2(dst[:done], a, b)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = min(max(a[i], -a[i]), max(b[i], -b[i]))
	}
}

// Gate sets dst[i] to 0 where by[i] is not positive. The two may be the same.
func Gate(dst, by []float32) {
	by, done := by[:len(dst)], 0
	if useAVX2 {
		done = len(dst) &^ 7
		gateAVX2(dst[:done], by)
	}
	for i := done; i < len(dst); i++ {
		if !(by[i] > 0) {
			dst[i] = 0
		}
	}
}

// Stencil sets dst[i] to the sum of Weight·src[i+Offset] over one or more taps,
// shifted right. dst does not overlap the samples that are read.
func Stencil(dst, src []int16, taps []Tap, shift int) {
	checkReach(src, taps, len(dst))
	done := 0
	if useAVX2 {
		done = len(dst) &^ 127
		stencilAVX2(dst[:done], src, &taps[0].Offset, len(taps), shift)
	}
	rest := dst[done:]
	respond(rest, src[done:], taps)
	for i := range rest {
		rest[i] >>= shift
	}
}

func respond(dst, src []int16, taps []Tap) {
	clear(dst)
	for _, tap := range taps {
		for i, v := range src[tap.Offset:][:len(dst)] {
			dst[i] += tap.Weight * v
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
	if useAVX2 {
		cellLevelsAVX2(&dst[0], step, &src[0], stride, 8*cells, &taps[0].Offset, len(taps), tight, loose)
		return
	}
	for cell := range cells {
		var sums [4]int32
		for x := range 8 {
			var column [8]int16
			for _, tap := range taps {
				s, w := src[int(tap.Offset)+8*cell+x:], tap.Weight
				for y := range column {
					column[y] += w * s[y*stride]
				}
			}
			var whole, middle, loosely, tightly int32
			for y, v := range column {
				size := int32(max(v, -v))
				whole, loosely, tightly = whole+size, loosely+min(size, int32(loose)), tightly+min(size, int32(tight))
				if y >= 2 && y < 6 && x >= 2 && x < 6 {
					middle += size
				}
			}
			for k, sum := range [4]int32{whole, middle, loosely, tightly} {
				sums[k] += min(sum, math.MaxInt16)
			}
		}
		for k, sum := range sums {
			// A float's exponent and first four bits are a logarithm, linear within each octave.
			dst[cell*step+k] = uint8(min(math.Float32bits(float32(sum+4))>>19-129<<4, 255))
		}
	}
}
