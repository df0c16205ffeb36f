package simd

// Convolve sets dst[i] = Σₖ weights[k]·src[i+k·stride]. A stride of 1 filters
// along a row, and the width of a plane down its columns. dst must not overlap src.
func Convolve(dst, src []float32, stride int, weights []float32) {
	if len(dst) == 0 {
		return
	}
	_, _ = weights[0], src[len(dst)-1+(len(weights)-1)*stride]
	if wholeVectors(len(dst)) == 0 {
		convolvePlain(dst, src, stride, weights)
		return
	}
	convolveAsm(dst, src, stride, weights)
	if last := len(dst) - 8; last%8 != 0 {
		convolveAsm(dst[last:], src[last:], stride, weights)
	}
}

// convolvePlain keeps six sums at once: their products fill the other registers.
func convolvePlain(dst, src []float32, stride int, weights []float32) {
	i := 0
	for ; i+6 <= len(dst); i += 6 {
		var a, b, c, d, e, f float32
		at := i
		for _, w := range weights {
			s := src[at : at+6 : at+6]
			a, b, c, d, e, f, at = a+w*s[0], b+w*s[1], c+w*s[2], d+w*s[3], e+w*s[4], f+w*s[5], at+stride
		}
		out := dst[i : i+6 : i+6]
		out[0], out[1], out[2], out[3], out[4], out[5] = a, b, c, d, e, f
	}
	for ; i < len(dst); i++ {
		var sum float32
		for k, w := range weights {
			sum += w * src[i+k*stride]
		}
		dst[i] = sum
	}
}

// Widen sets dst[i] = src[i].
func Widen(dst []float32, src []uint8) {
	src = src[:len(dst)]
	n := wholeVectors(len(dst))
	if n > 0 {
		widenAsm(dst[:n], src)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = float32(src[i])
	}
}

// Narrow sets dst[i] to gain·src[i] + bias, rounded and clamped to a byte.
func Narrow(dst []uint8, src []float32, gain, bias float32) {
	src = src[:len(dst)]
	bias += 0.5
	n := wholeVectors(len(dst))
	if n > 0 {
		narrowAsm(dst[:n], src, gain, bias, 255)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = uint8(clampTo(float32(gain*src[i])+bias, 255))
	}
}

// clampTo limits v to [0, top], and takes NaN to 0.
func clampTo(v, top float32) float32 {
	if v > top {
		return top
	}
	if v > 0 {
		return v
	}
	return 0
}

// Evens sets dst[i] = src[2i].
func Evens(dst, src []float32) {
	n := wholeVectors(min(len(dst), len(src)/2))
	if n > 0 {
		evensAsm(dst[:n], src)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = src[2*i]
	}
}

// sampleBatch is the most points that sampleAsm has room for.
const sampleBatch = 384

// Sample sets dst[i] to the plane src, of w × h pixels, interpolated bilinearly
// at (m[0]·us[i] + m[1]·vs[i] + m[2], m[3]·us[i] + m[4]·vs[i] + m[5]). A point
// outside takes the value of the nearest one inside.
func Sample(dst, src []float32, w, h int, us, vs []float32, m *[6]float32) {
	src, us, vs = src[:w*h], us[:len(dst)], vs[:len(dst)]
	right, bottom := float32(w-1), float32(h-1)
	n := 0
	// Past 2²⁴ a float no longer holds the last pixel's coordinate.
	if min(w, h) >= 2 && max(w, h) < 1<<24 {
		n = wholeVectors(len(dst))
	}
	k := [10]float32{m[0], m[1], m[2], m[3], m[4], m[5], right, bottom, right - 1, bottom - 1}
	for i := 0; i < n; i += sampleBatch {
		sampleAsm(dst[i:min(i+sampleBatch, n)], src, us[i:], vs[i:], int32(w), &k)
	}
	samplePlain(dst[n:], src, w, h, us[n:], vs[n:], m)
}

func samplePlain(dst, src []float32, w, h int, us, vs []float32, m *[6]float32) {
	us, vs = us[:len(dst)], vs[:len(dst)]
	right, bottom := float32(w-1), float32(h-1)
	for i, u := range us {
		x, y, across, down := m[2]+m[0]*u+m[1]*vs[i], m[5]+m[3]*u+m[4]*vs[i], 1, w
		x0, y0 := int(x), int(y)
		if inside := x >= 0 && x < right && y >= 0 && y < bottom; !inside {
			x, y = clampTo(x, right), clampTo(y, bottom)
			x0, y0 = min(int(x), w-1), min(int(y), h-1)
			across, down = min(w-1-x0, 1), min(h-1-y0, 1)*w
		}
		at, fx, fy := y0*w+x0, x-float32(x0), y-float32(y0)
		above := src[at] + fx*(src[at+across]-src[at])
		below := src[at+down] + fx*(src[at+down+across]-src[at+down])
		dst[i] = above + fy*(below-above)
	}
}
