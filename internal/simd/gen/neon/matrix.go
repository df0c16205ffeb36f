package neon

import . "github.com/pentimento/pentimento/internal/simd/gen/a64"

var matrix = map[string]func(){
	"mulWide":      func() { panel(cut{16, 4, 13}, cut{16, 3, 9}, cut{16, 2, 8}) },
	"mulNarrow":    func() { panel(cut{16, 2, 4}, cut{8, 2, 2}, cut{4, 1, 1}) },
	"dot":          func() { total("x", "y") },
	"sum":          func() { total("x") },
	"axpy":         axpy,
	"transpose8":   transpose8,
	"multiplyRows": multiplyRows,
}

// cut covers a row of at least leastWidth floats with so many pieces of size
// bytes. The last one ends with the row, and so may overlap the one before.
type cut struct{ size, pieces, leastWidth int }

func (c cut) load(row, last R, into []V) {
	if c.size == 16 {
		Load(row, 0, into[:c.pieces-1]...)
	} else if c.pieces > 1 {
		Op(Move(c.size), into[0], row.At(0))
	}
	Op(Move(c.size), into[c.pieces-1], last.At(0))
}

func (c cut) store(row, last R, from []V) {
	if c.size == 16 {
		Store(row, 0, from[:c.pieces-1]...)
	} else if c.pieces > 1 {
		Op(Move(c.size), row.At(0), from[0])
	}
	Op(Move(c.size), last.At(0), from[c.pieces-1])
}

// panel multiplies with the first of the cuts that fits the width. Six rows of four
// pieces fill 24 registers with sums, and leave four for each of a and b.
func panel(cuts ...cut) {
	c, a, b := Argument("c"), Argument("a"), Argument("b")
	cRow, aRow, aCol, bRow := Scaled("cRow", 4), Scaled("aRow", 4), Scaled("aCol", 4), Scaled("bRow", 4)
	rows, depth, width, add := Argument("rows"), Argument("depth"), Scaled("width", 4), Argument("add")
	tile := func(cut cut, height int) {
		sums := Zeros(height * cut.pieces)
		eachRow := func(row R, move func(row, last R, vs []V)) {
			last := NewR()
			for i := range height {
				Op("ADD", last, row, width)
				move(row, last, sums[i*cut.pieces:])
				Advance(cRow, row)
			}
		}
		Unless(add, "BEQ", 0, func() { eachRow(Copy(c), cut.load) })
		var lefts []R
		for range height {
			lefts = append(lefts, Copy(a))
			Advance(aRow, a)
		}
		right, last, column := Copy(b), Made("ADD", b, width), Copy(0)
		Repeat(Copy(depth), 1, func() {
			pieces, factors := NewVs(cut.pieces), NewVs(4)
			cut.load(right, last, pieces)
			for i, left := range lefts {
				Op("FMOVS", factors[i%4], left.Plus(column))
				for p, piece := range pieces {
					FMLALane(sums[i*cut.pieces+p], piece, factors[i%4], 0)
				}
			}
			Advance(bRow, right, last)
			Advance(aCol, column)
		})
		eachRow(c, cut.store)
	}
	for _, cut := range cuts {
		Unless(width, "BLT", 4*cut.leastWidth, func() {
			Op("SUB", width, width, cut.size)
			// Two rows alone would wait on their own sums, so 8 go as 4 and 4.
			fours := NewLabel("fours")
			While(rows, 6, func() {
				Branch(rows, "BEQ", 8, fours)
				tile(cut, 6)
			})
			fours.Here()
			for _, height := range []int{4, 2, 1} {
				While(rows, height, func() { tile(cut, height) })
			}
			Op("RET")
		})
	}
}

// total sums one slice, or the products of two.
func total(slices ...string) {
	from, n, sums := bases(slices...), Length("x"), Zeros(2)
	take := func(step int) {
		While(n, step, func() {
			var terms [][]V
			for _, slice := range from {
				terms = append(terms, loadedBytes(slice, 4*step))
			}
			for i, x := range terms[0] {
				if len(terms) == 1 {
					FADD(sums[i], sums[i], x)
				} else {
					FMLA(sums[i], x, terms[1][i])
				}
			}
			Advance(4*step, from...)
		})
	}
	// Many calls are short, and are spared the clearing and adding of six sums.
	Unless(n, "BLT", 32, func() {
		sums = append(sums, Zeros(6)...)
		take(32)
		for count := 4; count > 1; count /= 2 {
			addAll(sums[:count], sums[count:])
		}
	})
	take(8)
	take(4)
	FADD(sums[0], sums[0], sums[1])
	FADDP(sums[0], sums[0], sums[0])
	FADDP(sums[0], sums[0], sums[0])
	take(1)
	Op("FMOVS", Result(), sums[0])
}

func axpy() {
	a := Broadcast("a")
	stream(Length("y"), 4, []int{16, 4, 1}, bases("y"), bases("y", "x"), func(v []V) { FMLA(v[0], v[1], a) })
}

func multiplyRows() {
	dst, src, factors := Argument("dst"), Argument("src"), Argument("factors")
	dstRow, cols := Scaled("dstRow", 4), Argument("cols")
	Repeat(Argument("rows"), 1, func() {
		stream(Copy(cols), 4, []int{8}, []R{Copy(dst)}, []R{src, Copy(factors)}, func(v []V) { FMUL(v[0], v[0], v[1]) })
		Advance(dstRow, dst)
	})
}

// transpose transposes the square whose rows are the vectors: 4 of S4, or 8 of H8. It
// overwrites them and as many spare ones, and returns those that hold the result.
func transpose(s Shape, rows, spare []V) []V {
	half := len(rows) / 2
	for size := 1; size < len(rows); size *= 2 {
		for i := range half {
			ZIP1(s, spare[2*i], rows[i], rows[half+i])
			ZIP2(s, spare[2*i+1], rows[i], rows[half+i])
		}
		rows, spare = spare, rows
	}
	return rows
}

func transpose8() {
	dst, src, dstRow, srcRow := Argument("dst"), Argument("src"), Scaled("dstRow", 4), Scaled("srcRow", 4)
	halves, spare := [2][]V{NewVs(8), NewVs(8)}, NewVs(4)
	for i := range 8 {
		Load(src, 0, halves[0][i], halves[1][i])
		Advance(srcRow, src)
	}
	for _, half := range halves {
		upper, lower := transpose(S4, half[:4], spare), transpose(S4, half[4:], spare)
		for i := range 4 {
			Store(dst, 0, upper[i], lower[i])
			Advance(dstRow, dst)
		}
	}
}
