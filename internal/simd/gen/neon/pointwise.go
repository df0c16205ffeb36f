package neon

import . "github.com/pentimento/pentimento/internal/simd/gen/a64"

var pointwise = map[string]func(){
	"subtract": func() { eachVector("dst", []string{"a", "b"}, func(v []V) { FSUB(v[0], v[0], v[1]) }) },
	"multiply": func() { eachVector("dst", []string{"a", "b"}, func(v []V) { FMUL(v[0], v[0], v[1]) }) },
	"addProducts": func() {
		eachVector("dst", []string{"dst", "a", "b"}, func(v []V) { FMLA(v[0], v[1], v[2]) })
	},
	"affine": func() {
		gain, bias := Broadcast("gain"), Broadcast("bias")
		eachVector("dst", []string{"src"}, func(v []V) {
			sum := Copied(bias)
			FMLA(sum, v[0], gain)
			v[0] = sum
		})
	},
	"roots": func() {
		offset := Broadcast("offset")
		eachVector("dst", []string{"src"}, func(v []V) {
			FADD(v[0], v[0], offset)
			FSQRT(v[0], v[0])
		})
	},
	"inverseRoots": func() {
		one := Broadcast("one")
		eachVector("dst", []string{"src"}, func(v []V) {
			FSQRT(v[0], v[0])
			FDIV(v[0], one, v[0])
		})
	},
	"keepLeast": func() { eachVector("dst", []string{"dst", "src"}, func(v []V) { FMIN(v[0], v[0], v[1]) }) },
	"clamp": func() {
		low, high := Broadcast("low"), Broadcast("high")
		eachVector("dst", []string{"src"}, func(v []V) {
			FMAX(v[0], v[0], low)
			FMIN(v[0], v[0], high)
		})
	},
	"gate": func() {
		zero := Zeros(1)[0]
		eachVector("dst", []string{"dst", "by"}, func(v []V) {
			FCMGT(v[1], v[1], zero)
			AND(v[0], v[0], v[1])
		})
	},
	"addRectified": func() {
		weight, n := Broadcast("weight"), Length("above")
		stream(n, 4, []int{16, 8}, bases("above", "below"), bases("above", "below", "a", "b"), func(v []V) {
			top := NewV()
			FMAX(top, v[2], v[3])
			for side, other := range []V{v[3], v[2]} {
				FSUB(other, top, other)
				FMLA(v[side], other, weight)
			}
		})
	},
}

func bases(slices ...string) (addresses []R) {
	for _, name := range slices {
		addresses = append(addresses, Base(name))
	}
	return addresses
}

// eachVector streams the sources to dst, as far as it has whole eights of floats.
func eachVector(dst string, sources []string, body func(v []V)) {
	stream(Length(dst), 4, []int{16, 8}, bases(dst), bases(sources...), body)
}

// stream takes n elements of the given size, in steps of so many. It gives body a vector
// of each source, and stores the first of what body leaves there. All addresses move on.
func stream(n R, size int, steps []int, results, sources []R, body func(v []V)) {
	for _, step := range steps {
		While(n, step, func() {
			bytes := step * size
			vectors := make([][]V, len(sources))
			for s, from := range sources {
				vectors[s] = loadedBytes(from, bytes)
			}
			for i := range vectors[0] {
				var v []V
				for s := range sources {
					v = append(v, vectors[s][i])
				}
				body(v)
				for r := range results {
					vectors[r][i] = v[r]
				}
			}
			for r, to := range results {
				if bytes < 16 {
					Op(Move(bytes), to.At(0), vectors[r][0])
				} else {
					Store(to, 0, vectors[r]...)
				}
			}
			Advance(bytes, sources...)
			Advance(bytes, results...)
		})
	}
}

// loadedBytes loads whole vectors, or a part of one.
func loadedBytes(from R, bytes int) []V {
	if bytes < 16 {
		return []V{Part(bytes, from.At(0))}
	}
	return Loaded(from, 0, bytes/16)
}
