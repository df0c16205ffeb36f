package emit

import "math"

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
