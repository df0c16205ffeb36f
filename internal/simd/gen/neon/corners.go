package neon

import . "github.com/pentimento/pentimento/internal/simd/gen/a64"

var corners = map[string]func(){"sumCorners": sumCorners, "haar": haar}

func sumCorners() {
	dst, src, corners, count := Argument("dst"), Argument("src"), Argument("corners"), Argument("count")
	inLanes(Made("SUB", Scaled("n", 4), 128), 128, func(at R) {
		sums, corner, first := Zeros(8), Copy(corners), Made("ADD", src, at)
		Repeat(Copy(count), 1, func() {
			from, weight := Made("ADD", first, Made("MOVW", corner.At(0)).Times(4)), Replicated(S4, corner, 4)
			for i, v := range Loaded(from, 0, len(sums)) {
				MLA(S4, sums[i], v, weight)
			}
			Advance(8, corner)
		})
		for _, sum := range sums {
			SCVTF(sum, sum)
		}
		Store(Made("ADD", dst, at), 0, sums...)
	})
}

func haar() {
	along, across, us, vs, weights := Argument("along"), Argument("across"), Argument("us"), Argument("vs"), Argument("weights")
	sums, k := Argument("sums"), Argument("k")
	f, whole := replicatedEach(Argument("f"), 6), replicatedEach(k, 4)
	stepX, stepY, cos, sin := f[2], f[3], f[4], f[5]
	// The eight corners of a wavelet lie these many bytes from each to the next.
	half := Made("LSL", Made("MOVW", k.At(0)), 2)
	side := Made("LSL", half, 1)
	down := Made("SUB", Made("MUL", half, Made("MOVW", k.At(4))), side)
	steps := []R{half, half, down, side, down, half, half, half}
	Repeat(Argument("n"), 4, func() {
		x, y, u, v, weight := Copied(f[0]), Copied(f[1]), Part(16, us.At(0)), Part(16, vs.At(0)), Part(16, weights.At(0))
		FMLA(x, u, stepX)
		FMLS(x, v, stepY)
		FMLA(y, u, stepY)
		FMLA(y, v, stepX)
		for axis, edge := range []V{x, y} {
			FCVTZS(edge, edge)
			SUB(S4, edge, edge, whole[0])
			CMHI(S4, u, edge, whole[2+axis]) // a negative edge counts as a huge one
			BIC(weight, weight, u)
			BIC(edge, edge, u)
		}
		MLA(S4, x, y, whole[1])
		c := Zeros(8)
		for lane := range 4 {
			at := Made("ADD", sums, Made("VMOV", x.Lane(S4, lane)).Times(4))
			for i, corner := range c {
				Op("VLD1.P", corner.Lane(S4, lane), at.Plus(steps[i]))
			}
		}
		dx, dy, diagonal, counter := c[1], c[3], c[7], c[5]
		for _, pair := range [][2]V{{dx, c[6]}, {dy, c[4]}, {diagonal, c[0]}, {counter, c[2]}} {
			SUB(S4, pair[0], pair[0], pair[1])
		}
		ADD(S4, u, diagonal, counter)
		SUB(S4, v, diagonal, counter)
		for _, pair := range [][2]V{{dx, u}, {dy, v}} {
			response := pair[0]
			ADD(S4, response, response, response)
			ADD(S4, response, response, pair[1])
			SCVTF(response, response)
			FMUL(response, response, weight)
		}
		FMUL(u, dx, cos)
		FMUL(v, dy, cos)
		FMLA(u, dy, sin)
		FMLS(v, dx, sin)
		Store(along, 0, u)
		Store(across, 0, v)
		Advance(16, along, across, us, vs, weights)
	})
}
