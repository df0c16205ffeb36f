package simd

// Corner is one term of a box filter on an integral image.
type Corner struct{ Offset, Weight int32 }

// SumCorners sets dst[i] = Σ Weight·src[i+Offset] over at least one corner. The sum wraps
// around, so it is exact whenever it fits in 32 bits, even if its terms do not.
func SumCorners(dst []float32, src []int32, corners []Corner) {
	if useAVX2 && len(dst) >= 32 {
		for _, corner := range corners {
			_ = src[corner.Offset:][len(dst)-1]
		}
		sumCornersAVX2(&dst[0], &src[0], &corners[0].Offset, len(corners), len(dst))
		return
	}
	for i := range dst {
		var sum int32
		for _, corner := range corners {
			sum += corner.Weight * src[i+int(corner.Offset)]
		}
		dst[i] = float32(sum)
	}
}
