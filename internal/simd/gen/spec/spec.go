// Package spec holds the numbers that the kernels of both processors share.
package spec

import "math"

// These mirror package simd, which the generators cannot import while they rewrite it.
const (
	BlockRows, Kept = 64, 4
	EntryBits       = 20
	PoolSide        = 8
	SampleBatch     = 384
	// WordStride is the bytes from one word of a Block's row to the next.
	WordStride = 8 * BlockRows
	// A Tap takes TapSize bytes, and its weight begins at TapWeight.
	TapSize, TapWeight = 8, 4
)

// PoolCell is simd.PoolCell.
func PoolCell(i int) int { return (8*i+4+PoolSide)/(2*PoolSide) - 1 }

// JFIF holds, for each of Y, Cb and Cr, the weights of red, green and blue and an offset, times 2¹⁶.
var JFIF = [3][4]int{{19595, 38470, 7471, 1 << 15}, {-11056, -21712, 32768, 257 << 15}, {32768, -27440, -5328, 257 << 15}}

// Arctangent holds the terms of an odd polynomial for atan(x)/2π on [0, 1], good to 1e-4.
var Arctangent = []float32{0.9953548 / (2 * math.Pi), -0.2886902 / (2 * math.Pi), 0.0793331 / (2 * math.Pi)}

// PowerOfTwo returns the terms of Taylor's series of 2^f, good to 2e-7 for |f| ≤ 1/2.
func PowerOfTwo() (terms []float32) {
	term := 1.0
	for i := range 7 {
		terms = append(terms, float32(term))
		term *= math.Ln2 / float64(i+1)
	}
	return terms
}
