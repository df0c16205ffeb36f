package filltrace

import (
	"gonum.org/v1/gonum/mat"

	"github.com/pentimento/pentimento/internal/feature/residual"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// view is a grid of descriptors, and what is usual among them.
type view struct {
	cells residual.Map
	// baseline predicts a descriptor from the content terms: it is what the view's
	// own cells of that contrast and brightness show.
	baseline simd.Matrix
}

// A cell's raw values are its descriptor, and terms that say what it shows, the first of which is 1.
const contentTerms = 8

// readCells writes the raw values of the cells from (x, y) to the right.
func readCells(dst simd.Matrix, cells residual.Map, x, y int) {
	// These bring the levels of ordinary photos to about ±1.
	const usualShapes, usualColours, usualBrightness, spread = 150, 110, 175, 32
	for i := range dst.Rows {
		d, row := cells.At(x+i, y), dst.Row(i)
		simd.Widen(row[:len(d)], d)
		shapes := (float32(d.Level(residual.Shapes)) - usualShapes) / spread
		colours := (float32(d.Level(residual.Colours)) - usualColours) / spread
		light := (float32(d.Level(residual.Brightness)) - usualBrightness) / spread
		*(*[contentTerms]float32)(row[len(d):]) = [...]float32{
			1, shapes, colours, light, shapes * shapes, light * light, shapes * light, shapes * colours,
		}
	}
}

// blank reports whether a cell and its surroundings have one brightness, as a
// blown highlight or a page's margin has. It says nothing about the camera.
func blank(d residual.Descriptor) bool { return d.Level(residual.Shapes) == 0 }

// newView fits the baseline to the cells that are zero in ignored, which may be empty.
func newView(cells residual.Map, ignored raster.Bytes) view {
	// More cells than enough no longer change the fit; the ridge, in cells, holds
	// it steady where all are alike.
	const enough, ridge = 8000, 4
	n := cells.Size
	raw, moments := simd.NewMatrix(cells.W, n+contentTerms), simd.NewMatrix(contentTerms, n+contentTerms)
	for y := 0; y < cells.H; y += max(cells.W*cells.H/enough, 1) {
		readCells(raw, cells, 0, y)
		for x := range cells.W {
			if blank(cells.At(x, y)) || !ignored.Empty() && ignored.Row(y)[x] != 0 {
				clear(raw.Row(x))
			}
		}
		simd.MulAdd(moments, raw.Slice(0, cells.W, n, raw.Cols).T(), raw)
	}
	normal := widened(moments.Slice(0, contentTerms, n, raw.Cols))
	for i := range contentTerms {
		// The constant term is hardly held back.
		normal.Set(i, i, normal.At(i, i)+ridge*max(min(float64(i), 1), 0.01))
	}
	var solution mat.Dense
	v := view{cells, simd.NewMatrix(contentTerms, n)}
	if solution.Solve(normal, widened(moments.Slice(0, contentTerms, 0, n))) == nil {
		for i, value := range solution.RawMatrix().Data {
			v.baseline.Data[i] = float32(value)
		}
	}
	return v
}

func widened(m simd.Matrix) *mat.Dense {
	out := mat.NewDense(m.Rows, m.Cols, nil)
	out.Apply(func(i, j int, _ float64) float64 { return float64(m.At(i, j)) }, out)
	return out
}

// blanks lists the indices of the blank cells.
func (v view) blanks() (indices []int) {
	for i := range v.cells.W * v.cells.H {
		if blank(v.cells.At(i, 0)) {
			indices = append(indices, i)
		}
	}
	return indices
}
