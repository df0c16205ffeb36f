package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// given is what (x, y) gives to direction i of the fan that begins at the two angles.
func given(x, y float32, angles []float64, i int) float64 {
	sin, cos := math.Sincos(angles[i/4] + float64(i%4)*math.Pi/2)
	along, across := float64(x)*cos+float64(y)*sin, float64(y)*cos-float64(x)*sin
	return max(along-math.Abs(across), 0) / math.Sqrt2
}

func TestSumDirectionsFollowsItsFormula(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng, angles := rand.New(rand.NewPCG(7, 7)), []float64{0, 0.3, 0.7, 2, -1, 5}
		fans := [3]Fan{NewFan(angles[0], angles[1]), NewFan(angles[2], angles[3]), NewFan(angles[4], angles[5])}
		var sums [3][8]float32
		for n := range 20 {
			xs, ys := signedLevels(rng, n), signedLevels(rng, n)
			SumDirections(&sums, xs, ys, &fans)
			for k := range sums {
				wantEach(t, "SumDirections", sums[k][:], 1e-3, func(direction int) (sum float64) {
					for i := range xs {
						sum += given(xs[i], ys[i], angles[2*k:], direction)
					}
					return sum
				})
			}
		}
	})
}

func TestPoolDirectionsFollowsItsFormula(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		const n = PoolSide * (PoolSide + 1)
		rng, angles := rand.New(rand.NewPCG(8, 8)), []float64{0.2, 1}
		xs, ys := signedLevels(rng, n), signedLevels(rng, n)
		var window Window
		var weights [PoolSide + 1][6]float64
		for i := range window {
			window[i] = [2]float32{rng.Float32(), rng.Float32()}
			weights[i][PoolCell(i)+1], weights[i][PoolCell(i)+2] = float64(window[i][0]), float64(window[i][1])
		}
		cells := [16 * 8]float32{9}
		PoolDirections(&cells, (*[n]float32)(xs), (*[n]float32)(ys), new(NewFan(angles[0], angles[1])), &window)
		for c := range 16 {
			wantEach(t, "PoolDirections", cells[8*c:][:8], 1e-3, func(direction int) (sum float64) {
				for i := range xs {
					sum += weights[i/(PoolSide+1)][c/4+1] * weights[i%(PoolSide+1)][c%4+1] * given(xs[i], ys[i], angles, direction)
				}
				return sum
			})
		}
	})
}
