package neon

import (
	. "github.com/pentimento/pentimento/internal/simd/gen/a64"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

var filter = map[string]func(){"convolve": convolve, "widen": widen, "narrow": narrow, "evens": evens, "sample": sample}

func convolve() {
	dst, src, n, stride := Base("dst"), Base("src"), Length("dst"), Scaled("stride", 4)
	weights, taps := Base("weights"), Length("weights")
	// Sixteen sums at once hide the latency of four multiply-adds a cycle.
	for _, vectors := range []int{16, 8, 4, 2} {
		While(n, 4*vectors, func() {
			sums, row, tap := Zeros(vectors), Copy(src), Copy(weights)
			Repeat(Copy(taps), 1, func() {
				weight, values := Part(4, tap.At(0)), NewVs(min(vectors, 8))
				for first := 0; first < vectors; first += len(values) {
					for i, v := range Load(row, 16*first, values...) {
						FMLALane(sums[first+i], v, weight, 0)
					}
				}
				Advance(stride, row)
				Advance(4, tap)
			})
			Store(dst, 0, sums...)
			Advance(16*vectors, dst, src)
		})
	}
}

func widen() {
	dst, src := Base("dst"), Base("src")
	While(Length("dst"), 8, func() {
		low, high := Part(8, src.At(0)), NewV()
		UXTL(B8, low, low)
		UXTL(H8, high, low)
		UXTL(H4, low, low)
		SCVTF(low, low)
		SCVTF(high, high)
		Store(dst, 0, low, high)
		Advance(8, src)
		Advance(32, dst)
	})
}

// storeBytes cuts the fractions off eight floats, and stores them clamped to bytes. NaN gives 0.
func storeBytes(to R, v []V) {
	FCVTZU(v[0], v[0])
	FCVTZU(v[1], v[1])
	UQXTN(H4, v[0], v[0])
	UQXTN(H8, v[0], v[1])
	UQXTN(B8, v[0], v[0])
	Op("FMOVD", to.At(0), v[0])
}

// narrow has no use for top, since the conversions saturate.
func narrow() {
	dst, src, gain, bias := Base("dst"), Base("src"), Broadcast("gain"), Broadcast("bias")
	While(Length("dst"), 8, func() {
		v := Loaded(src, 0, 2)
		for _, half := range v {
			FMUL(half, half, gain)
			FADD(half, half, bias)
		}
		storeBytes(dst, v)
		Advance(32, src)
		Advance(8, dst)
	})
}

func evens() {
	dst, src := Base("dst"), Base("src")
	While(Length("dst"), 8, func() {
		v := Loaded(src, 0, 4)
		UZP1(S4, v[0], v[0], v[1])
		UZP1(S4, v[1], v[2], v[3])
		Store(dst, 0, v[:2]...)
		Advance(64, src)
		Advance(32, dst)
	})
}

// replicatedEach returns a vector for each of n values of 32 bits.
func replicatedEach(from R, n int) (vs []V) {
	for i := range n {
		vs = append(vs, Replicated(S4, from, 4*i))
	}
	return vs
}

// sample first locates all points and then reads them, each pixel together with its right neighbour.
func sample() {
	// Every four points leave three vectors here: their indices, and their fractions along each axis.
	located, n := Local(3*4*spec.SampleBatch), Length("dst")
	Scope(func() {
		k, us, vs, to := Argument("k"), Base("us"), Base("vs"), Copy(located)
		width, zero, constants := Broadcast("width"), Zeros(1)[0], replicatedEach(k, 10)
		Repeat(Copy(n), 4, func() {
			u, v, pixels := Part(16, us.At(0)), Part(16, vs.At(0)), NewVs(2)
			var places []V
			for axis, pixel := range pixels {
				place := Copied(constants[3*axis+2])
				FMLA(place, u, constants[3*axis])
				FMLA(place, v, constants[3*axis+1])
				FMAXNM(place, place, zero)
				FMIN(pixel, place, constants[8+axis])
				FMIN(place, place, constants[6+axis])
				FRINTM(pixel, pixel)
				FSUB(place, place, pixel)
				FCVTZS(pixel, pixel)
				places = append(places, place)
			}
			MLA(S4, pixels[0], pixels[1], width)
			Store(to, 0, pixels[0], places[0], places[1])
			Advance(16, us, vs)
			Advance(48, to)
		})
	})
	dst, src, down := Base("dst"), Base("src"), Scaled("width", 4)
	blend := func(from, to, share V) V {
		FSUB(to, to, from)
		FMLA(from, to, share)
		return from
	}
	Repeat(n, 4, func() {
		var pairs [2][]V
		for point := range 4 {
			at := Made("MOVWU", located.At(4*point))
			Op("ADD", at, src, at.Times(4))
			pairs[0], pairs[1] = append(pairs[0], Part(8, at.At(0))), append(pairs[1], Part(8, at.Plus(down)))
		}
		shares := Loaded(located, 16, 2)
		var rows [2]V
		for r, p := range pairs {
			ZIP1(S4, p[0], p[0], p[1])
			ZIP1(S4, p[2], p[2], p[3])
			ZIP1(D2, p[1], p[0], p[2])
			ZIP2(D2, p[3], p[0], p[2])
			rows[r] = blend(p[1], p[3], shares[0])
		}
		Store(dst, 0, blend(rows[0], rows[1], shares[1]))
		Advance(48, located)
		Advance(16, dst)
	})
}
