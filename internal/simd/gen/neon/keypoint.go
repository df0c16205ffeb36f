package neon

import (
	. "github.com/pentimento/pentimento/internal/simd/gen/a64"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

var keypoint = map[string]func(){"extrema": extrema, "polar": polar}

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

func polar() {
	var arctangent []V
	for _, term := range spec.Arctangent {
		arctangent = append(arctangent, Float(term))
	}
	tiny, quarter, half, whole := Float(1e-20), Float(0.25), Float(0.5), Float(1)
	stream(Length("length"), 4, []int{4}, bases("length", "turn"), bases("xs", "ys"), func(v []V) {
		x, y, length, ax, ay, t, u := v[0], v[1], NewV(), NewV(), NewV(), NewV(), NewV()
		FMUL(length, x, x)
		FMLA(length, y, y)
		FSQRT(length, length)
		FABS(ax, x)
		FABS(ay, y)
		FMIN(t, ax, ay)
		FMAX(u, ax, ay)
		FADD(u, u, tiny)
		FDIV(t, t, u)
		FMUL(u, t, t)
		angle := polynomial(u, arctangent)
		FMUL(angle, angle, t)
		FCMGT(t, ay, ax)
		SSHR(S4, x, x, 31)
		SSHR(S4, y, y, 31)
		for _, mirror := range [][2]V{{quarter, t}, {half, x}, {whole, y}} {
			FSUB(u, mirror[0], angle)
			BIT(angle, u, mirror[1])
		}
		v[0], v[1] = length, angle
	})
}
