package simd

import "encoding/binary"

// Dominoes sets dst[x] to the four pixels from x on of upper, and then of lower.
func Dominoes(dst []uint64, upper, lower []uint8) {
	// The kernel reads one pixel more than it uses.
	done := min(len(dst), len(upper)-4, len(lower)-4) &^ 3
	if useAsm && done > 0 {
		dominoesAsm(&dst[0], &upper[0], &lower[0], done)
	} else {
		done = 0
	}
	for x := done; x < len(dst); x++ {
		dst[x] = uint64(binary.LittleEndian.Uint32(upper[x:x+4])) | uint64(binary.LittleEndian.Uint32(lower[x:x+4]))<<32
	}
}

// MeansAndGrain sets means[x] to the mean of the 2 × 2 pixels from row[x] on, and
// grain[x] to 128 plus three times what row[x] exceeds the mean of the 3 × 3 around
// it by, both rounded. It leaves the first and the last of both alone.
func MeansAndGrain(means, grain, above, row, below []uint8) {
	means, grain, above, below = means[:len(row)], grain[:len(row)], above[:len(row)], below[:len(row)]
	done := 0
	if useAsm && len(row) >= 18 {
		done = (len(row) - 2) &^ 15
		meansAndGrainAsm(&means[1], &grain[1], &above[1], &row[1], &below[1], done)
	}
	if len(row) < done+3 {
		return
	}
	// The sums of two and of three pixels down each column are carried along.
	two := uint32(row[done+1]) + uint32(below[done+1])
	left, middle := uint32(above[done])+uint32(row[done])+uint32(below[done]), two+uint32(above[done+1])
	for x := done + 2; x < len(row); x++ {
		next := uint32(row[x]) + uint32(below[x])
		right := next + uint32(above[x])
		means[x-1] = uint8((two + next + 2) / 4)
		grain[x-1] = uint8(uint32(min(max(int32(9*uint32(row[x-1])-left-middle-right+3*128+1), 0), 3*255)) / 3)
		two, left, middle = next, middle, right
	}
}
