package simd

import "math"

// Fan is eight directions in two sets of four at right angles. A vector gives each
// direction its length along it less its length across it, over √2, if that is positive:
// most where it points that way, and nothing from 45° off. No arctangent is needed.
type Fan struct {
	// x and y hold, for each direction, the unit vector that lies 45° before it.
	x, y [8]float32
}

// NewFan returns the fan whose sets begin at the two angles, in radians.
func NewFan(first, second float64) (f Fan) {
	for i := range 8 {
		sin, cos := math.Sincos([]float64{first, second}[i/4] + (float64(i%4)-0.5)*math.Pi/2)
		f.x[i], f.y[i] = float32(cos), float32(sin)
	}
	return f
}

// share returns the one direction of a set, which begins at first, that (x, y) gives to, and how much.
func (f *Fan) share(first int, x, y float32) (direction int, amount float32) {
	u, v := math.Float32bits(x*f.x[first]+y*f.y[first]), math.Float32bits(y*f.x[first]-x*f.y[first])
	// The bits of floats order as the floats do, and choose without branches.
	return first + int((u^v)>>31|v>>31<<1), math.Float32frombits(min(u<<1, v<<1) >> 1)
}

// SumDirections sets sums[k] to what all vectors (xs[i], ys[i]) give to each direction of fans[k].
func SumDirections(sums *[3][8]float32, xs, ys []float32, fans *[3]Fan) {
	ys = ys[:len(xs)]
	if useAsm {
		sumDirectionsAsm(&sums[0][0], xs, ys, &fans[0].x[0])
		return
	}
	for k := range fans {
		sums[k] = [8]float32{}
		for i, x := range xs {
			first, some := fans[k].share(0, x, ys[i])
			second, more := fans[k].share(4, x, ys[i])
			sums[k][first&7] += some
			sums[k][second&7] += more
		}
	}
}

// PoolSide is the side of the square of vectors that PoolDirections takes, in 4 × 4 cells.
// Its rows are one longer, as the differences of a square of samples are.
const PoolSide = 8

// Window holds, for each row or column i of a square, its weights in the cell PoolCell(i) and the next.
type Window [PoolSide][2]float32

// PoolCell returns the last cell whose centre lies before row or column i, from −1 to 3.
func PoolCell(i int) int { return (8*i+4+PoolSide)/(2*PoolSide) - 1 }

// PoolDirections sets the cells, row by row, to the weighted sums of what the vectors give to each direction.
func PoolDirections(cells *[16 * 8]float32, xs, ys *[PoolSide * (PoolSide + 1)]float32, fan *Fan, window *Window) {
	if useAsm {
		poolDirectionsAsm(&cells[0], &xs[0], &ys[0], &fan.x[0], &window[0][0])
		return
	}
	clear(cells[:])
	for row, down := range window {
		var band [6][8]float32
		for column, across := range window {
			x, y, pair := xs[row*(PoolSide+1)+column], ys[row*(PoolSide+1)+column], (*[2][8]float32)(band[PoolCell(column)+1:])
			for first := 0; first < 8; first += 4 {
				direction, amount := fan.share(first, x, y)
				pair[0][direction&7] += across[0] * amount
				pair[1][direction&7] += across[1] * amount
			}
		}
		for k, weight := range down {
			for column, cell := 0, PoolCell(row)+k; column < 4 && cell >= 0 && cell < 4; column++ {
				for direction, amount := range &band[column+1] {
					cells[8*(4*cell+column)+direction] += weight * amount
				}
			}
		}
	}
}
