package neon

import (
	. "github.com/pentimento/pentimento/internal/simd/gen/a64"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

var directions = map[string]func(){"sumDirections": sumDirections, "poolDirections": poolDirections}

// loadSet loads the x and the y of four directions of a fan.
func loadSet(fan R, offset int) []V {
	return []V{Part(16, fan.At(offset)), Part(16, fan.At(offset+32))}
}

// shares returns what the vector in one lane of x and y gives to a set: the lesser of its
// lengths along the two edges of each direction, of which the second is the next one's first.
func shares(x, y V, lane int, set []V, zero V) V {
	along, next := NewV(), NewV()
	FMULLane(along, set[0], x, lane)
	FMLALane(along, set[1], y, lane)
	EXT(next, along, along, 4)
	FMIN(along, along, next)
	FMAX(along, along, zero)
	return along
}

func sumDirections() {
	xs, ys, fans, sums, zero := Base("xs"), Base("ys"), Argument("fans"), Zeros(6), Zeros(1)[0]
	var sets [][]V
	for k := range sums {
		sets = append(sets, loadSet(fans, k/2*64+k%2*16))
	}
	at := Length("xs")
	Op("LSL", at, at, 2)
	While(at, 4, func() {
		last := Made("SUB", at, 4)
		x, y := Part(4, xs.Plus(last)), Part(4, ys.Plus(last))
		for k, set := range sets {
			Scope(func() { FADD(sums[k], sums[k], shares(x, y, 0, set, zero)) })
		}
	})
	Store(Argument("sums"), 0, sums...)
}

// poolDirections keeps one set's sixteen cells in registers. It sums each row into a band
// of four cells, and adds that to the two rows of cells around it.
func poolDirections() {
	out, xs, ys, fan := Argument("cells"), Argument("xs"), Argument("ys"), Argument("fan")
	window, zero := Loaded(Argument("window"), 0, spec.PoolSide/2), Zeros(1)[0]
	// spread adds the value at place i to the two cells around it, of four that lie step apart.
	spread := func(cells []V, step, i int, value V) {
		for k := range 2 {
			if cell := spec.PoolCell(i) + k; cell >= 0 && cell < 4 {
				FMLALane(cells[cell*step], value, window[i/2], i%2*2+k)
			}
		}
	}
	Repeat(Copy(2), 1, func() {
		set, cells := loadSet(fan, 0), Zeros(16)
		for row := range spec.PoolSide {
			Scope(func() {
				band, x, y := Zeros(4), NewV(), NewV()
				for column := range spec.PoolSide {
					if at := 4 * (row*(spec.PoolSide+1) + column); column%4 == 0 {
						Load(xs, at, x)
						Load(ys, at, y)
					}
					Scope(func() { spread(band, 1, column, shares(x, y, column%4, set, zero)) })
				}
				for column, sum := range band {
					spread(cells[column:], 4, row, sum)
				}
			})
		}
		for i, cell := range cells {
			Store(out, 32*i, cell)
		}
		Advance(16, out, fan)
	})
}
