package clone

import (
	"image"

	"github.com/pentimento/pentimento/internal/dense"
)

// pair is two areas that look alike, A and B. B is not the smaller.
type pair struct {
	fit
	// whole says that the transform moves whole pixels without resampling them.
	whole bool
	// perfect says that it was proposed by equal pixels, and so needs no aligning.
	perfect bool
	// finished says that the cells cover all of A.
	finished bool
	// level is where in the pyramid the cells were compared.
	level int
	// cells cover A, and rim holds the cells around them that did not match.
	cells, rim []cell
	box        image.Rectangle
	// misfit is the median of the cells', and telling the sum of theirs.
	misfit, telling, squares float64
	// support and weight are the proposal's.
	support, weight float64
}

func (p *pair) cellSpan() int { return cellSide << p.level }

func (p *pair) cellBox(c cell) image.Rectangle {
	corner := point{c.at.x - float64(p.cellSpan()-1)/2, c.at.y - float64(p.cellSpan()-1)/2}.pixel()
	return image.Rectangle{Min: corner, Max: corner.Add(image.Pt(p.cellSpan(), p.cellSpan()))}
}

// tellingCentres returns where the telling cells are.
func (p *pair) tellingCentres() []point {
	var centres []point
	for _, c := range p.cells {
		if c.tells() {
			centres = append(centres, c.at)
		}
	}
	return centres
}

// quantile returns the value below which a share of the cells' values lie.
func quantile(cells []cell, share float64, value func(cell) float64) float64 {
	values := make([]float32, min(len(cells), 64))
	for i := range values {
		values[i] = float32(value(cells[evenly(i, len(values), len(cells))]))
	}
	return float64(dense.Quantile(values, share))
}
