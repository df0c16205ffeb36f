package raster

import "math"

// Segment returns the mask, as 0 and 255, that gains most: the sum of gain over
// its pixels, less edgeCost for each side of a pixel on its outline. Pixels that
// gain nothing either way thus follow their surroundings.
//
// It passes messages by Kolmogorov's sequential tree-reweighted scheme, which
// tends to the exact optimum; rounds bounds the time.
func Segment(gain Floats, edgeCost float32, rounds int) Bytes {
	// A border of pixels that never speak spares the tests for the plane's edge.
	w := gain.W + 2
	type inbox struct{ left, right, above, below float32 }
	from := make([]inbox, w*(gain.H+2))
	for y := range gain.H {
		from[(y+1)*w+1].left, from[(y+1)*w+gain.W].right = -edgeCost, -edgeCost
	}
	for x := range gain.W {
		from[w+x+1].above, from[gain.H*w+x+1].below = -edgeCost, -edgeCost
	}
	limited := func(v float32) float32 { return (abs32(v+edgeCost) - abs32(v-edgeCost)) / 2 }
	for range rounds {
		for y := range gain.H {
			for x, g := range gain.Row(y) {
				i := (y+1)*w + x + 1
				m := from[i]
				half := (g + m.right + m.above + m.below + m.left) / 2
				from[i+1].left, from[i+w].above = limited(half-m.right), limited(half-m.below)
			}
		}
		for y := gain.H - 1; y >= 0; y-- {
			row := gain.Row(y)
			for x := gain.W - 1; x >= 0; x-- {
				i := (y+1)*w + x + 1
				m := from[i]
				half := (row[x] + m.left + m.above + m.below + m.right) / 2
				from[i-1].right, from[i-w].below = limited(half-m.left), limited(half-m.above)
			}
		}
	}
	mask := New[uint8](gain.W, gain.H)
	for y := range gain.H {
		for x, g := range gain.Row(y) {
			if m := from[(y+1)*w+x+1]; g+m.left+m.right+m.above+m.below > 0 {
				mask.Pix[y*gain.W+x] = 255
			}
		}
	}
	return mask
}

func abs32(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
