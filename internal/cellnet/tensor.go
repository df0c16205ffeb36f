package cellnet

import "github.com/pentimento/pentimento/internal/simd"

// tensor is a grid of cells with c channels each, inside a border of one cell.
// With the border, the three cells that a filter reads from one row are
// consecutive, and a convolution is three matrix products with nothing to copy.
type tensor struct {
	// data holds channel k of cell (x, y) at data[((y+1)*(w+2)+x+1)*c+k].
	data []float32
	// grad is the loss's gradient, in the same layout. Only training has it.
	grad    []float32
	w, h, c int
}

func (t tensor) index(x, y int) int { return ((y+1)*(t.w+2) + x + 1) * t.c }

// row returns the cells of row y, which may be -1 or h, without the border.
func (t tensor) row(y int) []float32 { return t.data[t.index(0, y):][:t.w*t.c] }

func (t tensor) gradient() tensor { return tensor{data: t.grad, w: t.w, h: t.h, c: t.c} }

// rows returns a view of the rows [top, bottom). Its border is the rows around them.
func (t tensor) rows(top, bottom int) tensor {
	return tensor{data: t.data[t.index(-1, top-1):t.index(-1, bottom+1)], w: t.w, h: bottom - top, c: t.c}
}

// matrix has a row for each cell from the first to the last, the border between
// their rows included. It holds span cells, from (dx, dy) away.
func (t tensor) matrix(dx, dy, span int) simd.Matrix {
	return simd.Matrix{Data: t.data[t.index(dx, dy):], Rows: t.h*(t.w+2) - 2, Cols: span * t.c, RowStep: t.c, ColStep: 1}
}

func (t tensor) cells() simd.Matrix { return t.matrix(0, 0, 1) }

// inner returns the values of cells as one slice.
func (t tensor) inner() []float32 { return t.data[t.index(0, 0):t.index(t.w, t.h-1)] }

// clearSides zeroes the border between the rows, which a product overwrites.
func (t tensor) clearSides() {
	for y := range t.h - 1 {
		clear(t.data[t.index(t.w, y):t.index(0, y+1)])
	}
}

// repeat fills dst, whose length is a multiple of the pattern's.
func repeat(dst, pattern []float32) {
	for done := copy(dst, pattern); done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// addToCoarse adds each 2 × 2 cells of fine, times gain, to one cell of coarse.
func addToCoarse(coarse, fine tensor, gain float32) {
	pair, sums, c := make([]float32, (fine.w+1)*fine.c), make([]float32, fine.w*fine.c), fine.c
	for y := range coarse.h {
		copy(pair, fine.row(2*y))
		if 2*y+1 < fine.h {
			simd.Axpy(pair[:fine.w*c], 1, fine.row(2*y+1))
		}
		// Each cell is summed with the next, and every second sum is kept.
		copy(sums, pair)
		simd.Axpy(sums, 1, pair[c:])
		for x := range coarse.w {
			copy(sums[x*c:][:c], sums[2*x*c:])
		}
		simd.Axpy(coarse.row(y), gain, sums)
	}
}

// addToFine adds each cell of coarse, times gain, to 2 × 2 cells of fine.
func addToFine(fine, coarse tensor, gain float32) {
	doubled, c := make([]float32, 2*coarse.w*coarse.c), coarse.c
	for y := range fine.h {
		if y%2 == 0 {
			in := coarse.row(y / 2)
			for x := range 2 * coarse.w {
				copy(doubled[x*c:][:c], in[x/2*c:])
			}
		}
		simd.Axpy(fine.row(y), gain, doubled)
	}
}

// arena hands out zeroed slices, and takes them all back at once.
type arena struct {
	free, whole []float32
	used        int
}

func (a *arena) take(n int) []float32 {
	a.used += n
	if n > len(a.free) {
		return make([]float32, n)
	}
	taken := a.free[:n:n]
	a.free = a.free[n:]
	clear(taken)
	return taken
}

func (a *arena) reset() {
	if a.used > len(a.whole) {
		a.whole = make([]float32, a.used)
	}
	a.free, a.used = a.whole, 0
}

func (a *arena) matrix(rows, cols int) simd.Matrix {
	return simd.AsMatrix(a.take(rows*cols), rows, cols)
}

func (a *arena) tensor(w, h, c int) tensor {
	return tensor{data: a.take((w + 2) * (h + 2) * c), w: w, h: h, c: c}
}
