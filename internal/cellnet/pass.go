package cellnet

import (
	"sync"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// pass runs the layers once. In training, each operation also notes how to take
// the gradient back through it.
type pass struct {
	arena
	layers [layerCount]layer

	training  bool
	gradients [layerCount]layer
	tape      []func()
}

var passes = sync.Pool{New: func() any { return new(pass) }}

func borrowPass(all [layerCount]layer) *pass {
	p := passes.Get().(*pass)
	p.reset()
	clear(p.tape)
	p.layers, p.training, p.tape = all, false, p.tape[:0]
	return p
}

func (p *pass) onReturn(step func()) {
	if p.training {
		p.tape = append(p.tape, step)
	}
}

func (p *pass) tensor(w, h, c int) tensor {
	t := p.arena.tensor(w, h, c)
	if p.training {
		t.grad = p.take(len(t.data))
	}
	return t
}

// fold returns the stem's weights for raw values.
func (p *pass) fold(basis simd.Matrix) simd.Matrix {
	folded := p.matrix(basis.Rows, wide)
	simd.Mul(folded, basis, p.layers[stem].weights)
	return folded
}

// stem mixes the features of the rows [top, bottom), and of those beside them as the border.
func (p *pass) stem(grid Grid, folded simd.Matrix, top, bottom int) tensor {
	out := p.tensor(grid.W, bottom-top, wide)
	// Training keeps every row's values for the way back.
	raw := p.matrix(grid.W, folded.Rows)
	var kept []simd.Matrix
	for y := max(top-1, 0); y < min(bottom+1, grid.H); y++ {
		if p.training {
			raw = p.matrix(grid.W, folded.Rows)
			kept = append(kept, raw)
		}
		grid.Read(raw, y)
		row := out.row(y - top)
		repeat(row, p.layers[stem].bias)
		simd.MulAdd(simd.AsMatrix(row, grid.W, wide), raw, folded)
		simd.Gate(row, row)
	}
	p.onReturn(func() {
		grad, byRaw := p.throughRectifier(out, stem), p.matrix(folded.Rows, wide)
		for y, raw := range kept {
			simd.MulAdd(byRaw, raw.T(), simd.AsMatrix(grad.row(y), grid.W, wide))
		}
		simd.MulAdd(p.gradients[stem].weights, grid.Basis.T(), byRaw)
	})
	return out
}

// throughRectifier takes the gradient of a layer's output back to its sums and biases.
func (p *pass) throughRectifier(out tensor, id int) tensor {
	grad := out.gradient()
	simd.Gate(grad.inner(), out.inner())
	p.addBiasGradient(grad, id)
	return grad
}

func (p *pass) addBiasGradient(grad tensor, id int) {
	sums := p.take(grad.w * grad.c)
	for y := range grad.h {
		simd.Axpy(sums, 1, grad.row(y))
	}
	for x := range grad.w {
		simd.Axpy(p.gradients[id].bias, 1, sums[x*grad.c:])
	}
}

// inBands calls body on a few rows at a time, which stay in the cache while it works on them.
func inBands(out, in tensor, body func(out, in tensor)) {
	const cellsAtOnce = 512
	parallel.Ranges(out.h, max(cellsAtOnce/out.w, 1), func(top, bottom int) {
		body(out.rows(top, bottom), in.rows(top, bottom))
	})
}

// correlate adds a 3 × 3 layer's sums over in to out.
func (l layer) correlate(out, in tensor) {
	for dy := -1; dy <= 1; dy++ {
		simd.MulAdd(out.cells(), in.matrix(-1, dy, 3), l.band(dy))
	}
	out.clearSides()
}

// convolve sets out to a 3 × 3 layer's rectified response to in.
func (p *pass) convolve(out, in tensor, id int) {
	l := p.layers[id]
	inBands(out, in, func(out, in tensor) {
		repeat(out.inner(), l.bias)
		l.correlate(out, in)
		simd.Gate(out.inner(), out.inner())
	})
	p.onReturn(func() {
		grad := p.throughRectifier(out, id)
		for dy := -1; dy <= 1; dy++ {
			simd.MulAdd(p.gradients[id].band(dy), in.matrix(-1, dy, 3).T(), grad.cells())
		}
		reversed := p.matrix(9*out.c, in.c)
		for tap := range 9 {
			reversed.Slice((8-tap)*out.c, (9-tap)*out.c, 0, in.c).CopyFrom(l.weights.Slice(tap*in.c, (tap+1)*in.c, 0, out.c).T())
		}
		inBands(in.gradient(), grad, layer{weights: reversed}.correlate)
	})
}

func (p *pass) convolved(in tensor, id int) tensor {
	out := p.tensor(in.w, in.h, len(p.layers[id].bias))
	p.convolve(out, in, id)
	return out
}

// halved returns the means of 2 × 2 cells, with zeros beyond the grid.
func (p *pass) halved(in tensor) tensor {
	out := p.tensor((in.w+1)/2, (in.h+1)/2, in.c)
	addToCoarse(out, in, 0.25)
	p.onReturn(func() { addToFine(in.gradient(), out.gradient(), 0.25) })
	return out
}

// merge adds coarse to fine in place. Training gets the old values back on its
// return, because the layers before need them.
func (p *pass) merge(fine, coarse tensor) tensor {
	if p.training {
		before := p.take(len(fine.data))
		copy(before, fine.data)
		p.onReturn(func() {
			copy(fine.data, before)
			addToCoarse(coarse.gradient(), fine.gradient(), 1)
		})
	}
	addToFine(fine, coarse, 1)
	return fine
}

// addContext adds to each cell of the finest grid what the coarser ones make of its surroundings.
func (p *pass) addContext(fine tensor) {
	half := p.convolved(p.halved(fine), down1)
	quarter := p.convolved(p.halved(half), down2)
	eighth := p.convolved(p.halved(quarter), down3)
	quarter = p.convolved(p.merge(quarter, eighth), up2)
	p.merge(fine, p.convolved(p.merge(half, quarter), up1))
}

// head returns the log-odds.
func (p *pass) head(fine tensor) tensor {
	in, l := p.convolved(fine, up0), p.layers[head]
	out := p.tensor(in.w, in.h, Outputs)
	repeat(out.inner(), l.bias)
	simd.MulAdd(out.cells(), in.cells(), l.weights)
	p.onReturn(func() {
		grad := out.gradient()
		p.addBiasGradient(grad, head)
		simd.MulAdd(p.gradients[head].weights, in.cells().T(), grad.cells())
		simd.MulAdd(in.gradient().cells(), grad.cells(), l.weights.T())
	})
	return out
}
