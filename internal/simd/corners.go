package simd

// Wavelets is a pattern of Haar wavelets on an integral image, 2·Half pixels wide.
type Wavelets struct {
	// Sums holds, at y*W+x, the sum of the pixels above and left of that corner.
	Sums []int32
	W, H int
	Half int
	// The pattern is scaled, turned, and moved to the pixel (X, Y).
	X, Y, Scale, Cos, Sin float32
}

// Respond sets along[i] and across[i] to weights[i] times the responses, in the turned
// directions, about the pixel corner nearest to the pattern's place (us[i], vs[i]).
// Where the wavelets do not fit in the image, both are 0.
func (w *Wavelets) Respond(along, across, us, vs, weights []float32) {
	n, side, sums := len(along), 2*w.Half, w.Sums[:w.W*w.H]
	across, us, vs, weights = across[:n], us[:n], vs[:n], weights[:n]
	x, y, stepX, stepY, done := w.X+1, w.Y+1, w.Scale*w.Cos, w.Scale*w.Sin, 0
	if side < min(w.W, w.H) && len(sums) < 1<<31 {
		done = wholeVectors(n)
	}
	if done > 0 {
		haarAsm(&along[0], &across[0], &us[0], &vs[0], &weights[0], done, &sums[0], &[6]float32{x, y, stepX, stepY, w.Cos, w.Sin},
			&[4]int32{int32(w.Half), int32(w.W), int32(w.W - 1 - side), int32(w.H - 1 - side)})
	}
	for i := done; i < n; i++ {
		var dx, dy float32
		left, top := int(x+us[i]*stepX-vs[i]*stepY)-w.Half, int(y+us[i]*stepY+vs[i]*stepX)-w.Half
		if left >= 0 && top >= 0 && left+side < w.W && top+side < w.H {
			above := sums[top*w.W+left:]
			middle, below := above[w.Half*w.W:], above[side*w.W:]
			diagonal, counter := below[side]-above[0], below[0]-above[side]
			dx = weights[i] * float32(diagonal+counter+2*(above[w.Half]-below[w.Half]))
			dy = weights[i] * float32(diagonal-counter+2*(middle[0]-middle[side]))
		}
		along[i], across[i] = dx*w.Cos+dy*w.Sin, dy*w.Cos-dx*w.Sin
	}
}

// Corner is one term of a box filter on an integral image.
type Corner struct{ Offset, Weight int32 }

// SumCorners sets dst[i] = Σ Weight·src[i+Offset] over at least one corner. The sum wraps
// around, so it is exact whenever it fits in 32 bits, even if its terms do not.
func SumCorners(dst []float32, src []int32, corners []Corner) {
	if useAsm && len(dst) >= 32 {
		for _, corner := range corners {
			_ = src[corner.Offset:][len(dst)-1]
		}
		sumCornersAsm(&dst[0], &src[0], &corners[0].Offset, len(corners), len(dst))
		return
	}
	i := 0
	for ; i+4 <= len(dst); i += 4 {
		var a, b, c, d int32
		for _, corner := range corners {
			s := (*[4]int32)(src[i+int(corner.Offset):])
			a, b, c, d = a+corner.Weight*s[0], b+corner.Weight*s[1], c+corner.Weight*s[2], d+corner.Weight*s[3]
		}
		*(*[4]float32)(dst[i:]) = [4]float32{float32(a), float32(b), float32(c), float32(d)}
	}
	for ; i < len(dst); i++ {
		var sum int32
		for _, corner := range corners {
			sum += corner.Weight * src[i+int(corner.Offset)]
		}
		dst[i] = float32(sum)
	}
}
