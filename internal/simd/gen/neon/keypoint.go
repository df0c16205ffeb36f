package neon

import . "github.com/pentimento/pentimento/internal/simd/gen/a64"

var keypoint = map[string]func(){"extrema": extrema}

func extrema() {
	marks, rows, floor, ceiling := Base("marks"), bases("above", "row", "below"), Broadcast("floor"), NewV()
	FNEG(ceiling, floor)
	bits := Constant(H8, func(i int) int { return 1 << i })
	While(Length("marks"), 1, func() {
		found := NewVs(2)
		for h, high := range found {
			low, v, highest, lowest := NewV(), NewV(), floor, ceiling
			for i := range 9 {
				if i != 4 {
					Load(rows[i/3], 4*(4*h+i%3), v)
					FMAX(high, highest, v)
					FMIN(low, lowest, v)
					highest, lowest = high, low
				}
			}
			Load(rows[1], 4*(4*h+1), v)
			FCMGT(high, v, high)
			FCMGT(low, low, v)
			ORR(high, high, low)
		}
		UZP1(H8, found[0], found[0], found[1])
		AND(found[0], found[0], bits)
		ADDV(H8, found[0], found[0])
		Op("MOVB", marks.At(0), Made("VMOV", found[0].Lane(H8, 0)))
		Advance(1, marks)
		Advance(32, rows...)
	})
}
