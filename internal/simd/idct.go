package simd

import "math"

// Coefficients are the quantised ones of 8 × 8 pixels of a JPEG. Element 8·v + u
// is for the vertical frequency v and the horizontal frequency u.
type Coefficients = [64]int16

// waves[8·u+x] is the cosine of frequency u at x. It is scaled to be 1 at frequency
// 0, so that a flat block is exact, and one half-way between two levels rounds up.
var waves = func() (w [64]float32) {
	for i := range w {
		if w[i] = 1; i >= 8 {
			w[i] = float32(math.Sqrt2 * math.Cos(float64((2*(i%8)+1)*(i/8))*math.Pi/16))
		}
	}
	return w
}()

// middleLevel is JPEG's level shift, and a half for rounding.
const middleLevel = 128.5

// BlocksToPixels multiplies blocks by the quantiser's steps, and writes their inverse
// cosine transforms side by side into eight rows of pix that are stride apart.
func BlocksToPixels(pix []uint8, stride int, blocks []Coefficients, steps *[64]uint16) {
	if len(blocks) == 0 {
		return
	}
	_ = pix[7*stride+8*len(blocks)-1]
	var scaled [64]float32
	for k, step := range steps {
		scaled[k] = float32(step) / 8
	}
	if useAsm {
		blocksToPixelsAsm(&pix[0], stride, &blocks[0], len(blocks), &scaled, &waves, middleLevel)
		return
	}
	for i := range blocks {
		blockToPixels(pix[8*i:], stride, &blocks[i], &scaled)
	}
}

func blockToPixels(pix []uint8, stride int, b *Coefficients, steps *[64]float32) {
	var half [8][8]float32
	for v := range half {
		c, s, h := (*[8]int16)(b[8*v:]), (*[8]float32)(steps[8*v:]), &half[v]
		// Most rows of most blocks are empty.
		if *c != [8]int16{} {
			h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7] = addWaves(float32(c[0])*s[0], float32(c[1])*s[1], float32(c[2])*s[2],
				float32(c[3])*s[3], float32(c[4])*s[4], float32(c[5])*s[5], float32(c[6])*s[6], float32(c[7])*s[7])
		}
	}
	level := func(v float32) uint8 { return uint8(min(max(int32(v), 0), 255)) }
	for x := range 8 {
		p0, p1, p2, p3, p4, p5, p6, p7 := addWaves(half[0][x]+middleLevel, half[1][x], half[2][x], half[3][x], half[4][x], half[5][x], half[6][x], half[7][x])
		pix[x], pix[stride+x], pix[2*stride+x], pix[3*stride+x] = level(p0), level(p1), level(p2), level(p3)
		pix[4*stride+x], pix[5*stride+x], pix[6*stride+x], pix[7*stride+x] = level(p4), level(p5), level(p6), level(p7)
	}
}

// addWaves returns Σ cᵤ·waves[8·u+x] for x from 0 to 7.
func addWaves(c0, c1, c2, c3, c4, c5, c6, c7 float32) (_, _, _, _, _, _, _, _ float32) {
	// wₖ is √2·cos(kπ/16).
	const w1, w2, w3, w5, w6, w7 = 1.387039845, 1.306562965, 1.175875602, 0.785694958, 0.541196100, 0.275899379
	outer, inner := w2*c2+w6*c6, w6*c2-w2*c6
	e0, e1, e2, e3 := c0+c4+outer, c0-c4+inner, c0-c4-inner, c0+c4-outer
	o0, o1 := w1*c1+w3*c3+w5*c5+w7*c7, w3*c1-w7*c3-w1*c5-w5*c7
	o2, o3 := w5*c1-w1*c3+w7*c5+w3*c7, w7*c1-w5*c3+w3*c5-w1*c7
	return e0 + o0, e1 + o1, e2 + o2, e3 + o3, e3 - o3, e2 - o2, e1 - o1, e0 - o0
}
