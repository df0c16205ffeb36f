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
		extremaAsm(marks[:n], above[x-1:], row[x-1:], below[x-1:], floor)
		for i := 0; i < n; i += 8 {
			for word := binary.LittleEndian.Uint64(marks[i:]); word != 0; word &= word - 1 {
				xs = append(xs, int32(x+8*i+bits.TrailingZeros64(word)))
			}
		}
		x += 8 * n
	}
	// The last vector overlaps the one before.
	if last := len(row) - 9; x > 1 && x+1 < len(row) {
		var marks [1]uint8
		extremaAsm(marks[:], above[last-1:], row[last-1:], below[last-1:], floor)
		for word := marks[0] >> (x - last); word != 0; word &= word - 1 {
			xs = append(xs, int32(x+bits.TrailingZeros8(word)))
		}
		return xs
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
		polarAsm(length[:n], turn, xs, ys)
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
