package imagefile

import (
	"image"
	"math"
	"slices"
)

// depths are the numbers of bits that cameras and scanners put in 16-bit files.
var depths = []int{8, 10, 12, 14, 16}

// narrow turns big-endian 16-bit samples into 8-bit ones without padding. With
// four samples a pixel, the fourth is alpha.
func narrow(pix []uint8, stride int, r image.Rectangle, samples int) []uint8 {
	length := r.Dx() * samples
	var seen [1 << 16]bool
	for y := range r.Dy() {
		row := pix[y*stride:][:2*length]
		for i := range length {
			if samples == 1 || i%4 != 3 {
				seen[uint16(row[2*i])<<8|uint16(row[2*i+1])] = true
			}
		}
	}
	var used []int
	for value, isUsed := range &seen {
		if isUsed {
			used = append(used, value)
		}
	}
	var levels [1 << 16]uint8
	unit := levelUnit(used)
	for _, value := range used {
		levels[value] = uint8(math.Round(float64(value) / unit))
	}
	out := make([]uint8, length*r.Dy())
	for y := range r.Dy() {
		row, dst := pix[y*stride:][:2*length], out[y*length:][:length]
		for i := range dst {
			if samples == 1 || i%4 != 3 {
				dst[i] = levels[uint16(row[2*i])<<8|uint16(row[2*i+1])]
			} else {
				dst[i] = row[2*i]
			}
		}
	}
	return out
}

// levelUnit returns how many of a file's values make one 8-bit level, given the
// values that it uses in rising order. Files seldom say how many bits they use.
// A picture that was widened from 8 bits shows it by its even gaps, however dark
// it is; any other is taken to have the fewest bits that hold its brightest value.
func levelUnit(used []int) float64 {
	unit := 1.0
	for _, depth := range slices.Backward(depths) {
		if len(used) == 0 || used[len(used)-1] >= 1<<depth {
			break
		}
		unit = float64(int(1)<<depth-1) / 255
		for _, widened := range []float64{unit, float64(int(1) << (depth - 8))} {
			if !slices.ContainsFunc(used, func(value int) bool {
				return math.Abs(math.Remainder(float64(value), widened)) >= 1 || float64(value) > 255.5*widened
			}) {
				return widened
			}
		}
	}
	return unit
}
