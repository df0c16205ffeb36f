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
	for x := 1 + done; x < len(row)-1; x++ {
		four := int(row[x]) + int(row[x+1]) + int(below[x]) + int(below[x+1])
		nine := four + int(above[x-1]) + int(above[x]) + int(above[x+1]) + int(row[x-1]) + int(below[x-1])
		means[x] = uint8((four + 2) / 4)
		grain[x] = uint8(min(max((9*int(row[x])-nine+3*128+1)/3, 0), 255))
	}
}
