package simd

import "image/color"

// SplitTriples deals the bytes of triples out to a, b and c in turn, until a is full.
func SplitTriples(a, b, c, triples []uint8) {
	b, c, triples = b[:len(a)], c[:len(a)], triples[:3*len(a)]
	done := 0
	if useAsm && len(a) >= 16 {
		done = len(a) &^ 15
		splitTriplesAsm(&a[0], &b[0], &c[0], &triples[0], done)
	}
	for i := done; i < len(a); i++ {
		p := triples[3*i : 3*i+3]
		a[i], b[i], c[i] = p[0], p[1], p[2]
	}
}

// ToYCbCr converts planes in place, exactly as the standard library does.
func ToYCbCr(r, g, b []uint8) {
	g, b = g[:len(r)], b[:len(r)]
	done := 0
	if useAsm && len(r) >= 8 {
		done = len(r) &^ 7
		toYCbCrAsm(&r[0], &g[0], &b[0], done)
	}
	for i := done; i < len(r); i++ {
		r[i], g[i], b[i] = color.RGBToYCbCr(r[i], g[i], b[i])
	}
}

// AddPaeth undoes PNG's filter of that name on a row of pixels of size bytes each.
func AddPaeth(row, above []uint8, size int) {
	above = above[:len(row)]
	done := size
	if useAsm && (size == 3 || size == 4) && len(row) >= 2*size {
		// The kernel would read beyond the last pixel.
		done = (len(row)/size - 1) * size
		paethAsm(&row[0], &above[0], done, size)
	} else {
		for i := range size {
			row[i] += above[i]
		}
	}
	for i := done; i < len(row); i++ {
		left, up, corner := int(row[i-size]), int(above[i]), int(above[i-size])
		down, across := up-corner, left-corner
		toLeft, toUp, toCorner := max(down, -down), max(across, -across), max(down+across, -down-across)
		// Masks choose, because branches would be mispredicted at every other pixel.
		guess := up ^ (up^corner)&((toCorner-toUp)>>16)
		row[i] += uint8(left ^ (left^guess)&((min(toUp, toCorner)-toLeft)>>16))
	}
}
