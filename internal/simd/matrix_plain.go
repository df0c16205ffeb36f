package simd

import "unsafe"

// mulPanel is the twin of the kernels that multiply. It keeps tiles of 2 × 4 sums in
// registers. An odd last row goes as both rows of its tiles, and the last tile of a row
// may overlap the one before.
func mulPanel(c, a, b []float32, cRow, aRow, aCol, bRow, rows, depth, width int, add bool) {
	for i := 0; i < rows; i += 2 {
		next := min(i+1, rows-1)
		upper, lower := c[i*cRow:][:width], c[next*cRow:][:width]
		if !add {
			clear(upper)
			clear(lower)
		}
		if width < 4 {
			for j := range width {
				upper[j], lower[j] = mulColumn(upper[j], lower[j], a[i*aRow:], a[next*aRow:], b[j:], aCol, bRow, depth)
			}
			continue
		}
		lastUpper, lastLower := [4]float32(upper[width-4:]), [4]float32(lower[width-4:])
		for j := 0; j < width; j += 4 {
			if j > width-4 {
				j = width - 4
				*(*[4]float32)(upper[j:]), *(*[4]float32)(lower[j:]) = lastUpper, lastLower
			}
			mulTile((*[4]float32)(upper[j:]), (*[4]float32)(lower[j:]), &a[i*aRow], &a[next*aRow], &b[j], aCol, bRow, depth)
		}
	}
}

// after returns what lies i floats after p. Its callers have checked the bounds.
func after[T any](p *float32, i int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), 4*i)) }

// mulTile needs a depth of one or more. With bounds checks, or with the test at the top of
// the loop, the compiler runs out of registers and the loop takes twice as long.
func mulTile(upper, lower *[4]float32, a0, a1, b *float32, aCol, bRow, depth int) {
	s0, s1, s2, s3, t0, t1, t2, t3 := upper[0], upper[1], upper[2], upper[3], lower[0], lower[1], lower[2], lower[3]
	for i, j := 0, 0; ; i, j = i+aCol, j+bRow {
		u, v, r := *after[float32](a0, i), *after[float32](a1, i), after[[4]float32](b, j)
		s0, s1, s2, s3 = s0+u*r[0], s1+u*r[1], s2+u*r[2], s3+u*r[3]
		t0, t1, t2, t3 = t0+v*r[0], t1+v*r[1], t2+v*r[2], t3+v*r[3]
		if depth--; depth == 0 {
			break
		}
	}
	upper[0], upper[1], upper[2], upper[3], lower[0], lower[1], lower[2], lower[3] = s0, s1, s2, s3, t0, t1, t2, t3
}

func mulColumn(s, t float32, a0, a1, b []float32, aCol, bRow, depth int) (_, _ float32) {
	for k := range depth {
		s, t = s+a0[k*aCol]*b[k*bRow], t+a1[k*aCol]*b[k*bRow]
	}
	return s, t
}
