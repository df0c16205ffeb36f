package simd

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// AppendExtrema appends each x for which row[x] is above all of its eight
// neighbours and above floor, or below all of them and below −floor.
func AppendExtrema(xs []int32, above, row, below []float32, floor float32) []int32 {
	above, below = above[:len(row)], below[:len(row)]
	x := 1
	for wholeVectors(len(row)-1-x) > 0 {
		var marks [64]uint8
		n := min((len(row)-1-x)/8, len(marks))
		extremaAVX2(marks[:n], above[x-1:], row[x-1:], below[x-1:], floor)
		for i := 0; i < n; i += 8 {
			for word := binary.LittleEndian.Uint64(marks[i:]); word != 0; word &= word - 1 {
				xs = append(xs, int32(x+8*i+bits.TrailingZeros64(word)))
			}
		}
		x += 8 * n
	}
	for ; x+1 < len(row); x++ {
		v, a, b := row[x], (*[3]float32)(above[x-1:]), (*[3]float32)(below[x-1:])
		if v > floor && v > row[x+1] && v > row[x-1] && v > a[1] && v > b[1] && v > a[0] && v > a[2] && v > b[0] && v > b[2] ||
			v < -floor && v < row[x+1] && v < row[x-1] && v < a[1] && v < b[1] && v < a[0] && v < a[2] && v < b[0] && v < b[2] {
			xs = append(xs, int32(x))
		}
	}
	return xs
}

// Polar sets length[i] and turn[i] to the length and the direction of the vector
// (xs[i], ys[i]). The direction is in whole turns, from 0 to 1, and good to 2e-4.
func Polar(length, turn, xs, ys []float32) {
	turn, xs, ys = turn[:len(length)], xs[:len(length)], ys[:len(length)]
	n := wholeVectors(len(length))
	if n > 0 {
		polarAVX2(length[:n], turn, xs, ys)
	}
	const signBit = 1 << 31
	for i := n; i < len(length); i++ {
		x, y := xs[i], ys[i]
		length[i] = float32(math.Sqrt(float64(x*x + y*y)))
		// The bits of floats order as the floats do, and choose without branches.
		bx, by := math.Float32bits(x), math.Float32bits(y)
		ax, ay := bx&^signBit, by&^signBit
		t := math.Float32frombits(min(ax, ay)) / (math.Float32frombits(max(ax, ay)) + 1e-20)
		octant := &octants[((ax-ay)>>31|bx>>31<<1|by>>31<<2)&7]
		turn[i] = octant[0] + octant[1]*t*(0.9953548+t*t*(-0.2886902+t*t*0.0793331))*(1/(2*math.Pi))
	}
}

// octants holds the turn at which each octant starts, and the way it runs.
var octants = [8][2]float32{{0, 1}, {0.25, -1}, {0.5, -1}, {0.25, 1}, {1, -1}, {0.75, 1}, {0.5, 1}, {0.75, -1}}

// SpreadDirections shares each length between the two nearest of eight
// directions: dst[8i+k] is the part of length[i] that points k/8 of a turn.
func SpreadDirections(dst, length, turn []float32) {
	dst, turn = dst[:8*len(length)], turn[:len(length)]
	if useAVX2 {
		spreadAVX2(dst, length, turn)
		return
	}
	clear(dst)
	for i, l := range length {
		bins, k := (*[8]float32)(dst[8*i:]), int(8*turn[i])
		part := l * (8*turn[i] - float32(k))
		bins[k&7], bins[(k+1)&7] = l-part, part
	}
}

// ByteDistances sets dst[i] to the sum of absolute differences between query and
// the i-th of the rows, which are as long as it is: a positive multiple of 32.
func ByteDistances(dst []int32, query, rows []uint8) {
	width, n := len(query), 0
	rows = rows[:len(dst)*width]
	if width == 0 || width%32 != 0 {
		panic("simd: rows of bytes must be a positive multiple of 32 long")
	}
	if useAVX2 {
		n = len(dst) &^ 3
		byteDistancesAVX2(dst[:n], query, rows)
		if n > 0 && n < len(dst) {
			n = len(dst)
			byteDistancesAVX2(dst[n-4:], query, rows[(n-4)*width:])
		}
	}
	for i := n; i < len(dst); i++ {
		dst[i] = byteDistance(query, rows[i*width:][:width])
	}
}

// byteDistance takes eight bytes at a time, as two words of four 16-bit lanes.
func byteDistance(a, b []uint8) (sum int32) {
	const lanes, ones = 0x00ff00ff00ff00ff, 0x0001000100010001
	difference := func(x, y uint64) uint64 {
		d := (x | ones<<8) - y
		negative := ^d >> 8 & ones
		return (d&lanes ^ negative*0xff) + negative
	}
	for ; len(a) >= 32 && len(b) >= 32; a, b = a[32:], b[32:] {
		var total uint64
		for i := 0; i < 32; i += 8 {
			x, y := binary.LittleEndian.Uint64(a[i:i+8]), binary.LittleEndian.Uint64(b[i:i+8])
			total += difference(x&lanes, y&lanes) + difference(x>>8&lanes, y>>8&lanes)
		}
		sum += int32(total * ones >> 48)
	}
	return sum
}

// Below returns a word whose bit i, for i < n, says that values[i] is below bound or bounds[i].
func Below(values, bounds *[64]int32, n int, bound int32) (marks uint64) {
	if useAVX2 && n > 0 && n <= 64 {
		return belowAVX2(values, bounds, (n+7)&^7, bound) & (1<<n - 1)
	}
	for i, v := range values[:n] {
		if v < max(bound, bounds[i]) {
			marks |= 1 << i
		}
	}
	return marks
}
