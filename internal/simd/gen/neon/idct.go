package neon

import . "github.com/pentimento/pentimento/internal/simd/gen/a64"

var idct = map[string]func(){"blocksToPixels": blocksToPixels}

// blocksToPixels transforms down the columns, four at a time, and then adds up the waves of each
// row. Opposite rows have the same part from the even frequencies, and opposite parts from the odd.
func blocksToPixels() {
	pix, stride, block, steps := Argument("pix"), Argument("stride"), Argument("blocks"), Argument("steps")
	waves, middle, half := Loaded(Argument("waves"), 0, 16), Broadcast("middle"), Local(256)
	down := func(left int) {
		rows, parts, sum := NewVs(8), NewVs(2), NewV()
		for v, row := range rows {
			Op("FMOVD", row, block.At(2*(8*v+left)))
			SXTL(H4, row, row)
			SCVTF(row, row)
			FMUL(row, row, Load(steps, 4*(8*v+left), sum)[0])
		}
		for y := range 4 {
			for v, row := range rows {
				addProduct(parts[v%2], row, waves[2*v], y, v < 2)
			}
			FADD(sum, parts[0], parts[1])
			Store(half, 4*(8*y+left), sum)
			FSUB(sum, parts[0], parts[1])
			Store(half, 4*(8*(7-y)+left), sum)
		}
	}
	Repeat(Argument("n"), 1, func() {
		Scope(func() { down(0) })
		Scope(func() { down(4) })
		row := Copy(pix)
		for y := range 8 {
			Scope(func() {
				sums := []V{Copied(middle), Copied(middle)}
				addRowProduct(sums, Loaded(half, 32*y, 2), waves)
				storeBytes(row, sums)
				Advance(stride, row)
			})
		}
		Advance(8, pix)
		Advance(128, block)
	})
}
