package filltrace

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/pentimento/pentimento/internal/feature/residual"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// A cell's raw values are its descriptor, terms that say what it shows (the first
// of which is 1), and the SVM's margin. Its features are linear in them: the
// descriptor, the descriptor less the image's baseline, both whitened, and the margin.
const (
	contentTerms = 8
	marginAt     = residual.Size + contentTerms
	rawValues    = marginAt + 1
	features     = 2*residual.Size + 1
)

// readCells writes the raw values, but for the margin, of the cells from (x, y) to the right.
func readCells(dst simd.Matrix, cells residual.Map, x, y int) {
	// These bring the levels of ordinary photos to about ±1.
	const usualShapes, usualColours, usualBrightness, spread = 150, 110, 175, 32
	for i := range dst.Rows {
		d, row := cells.At(x+i, y), dst.Row(i)
		simd.Widen(row[:residual.Size], d[:])
		shapes := (float32(d.Level(residual.Shapes)) - usualShapes) / spread
		colours := (float32(d.Level(residual.Colours)) - usualColours) / spread
		light := (float32(d.Level(residual.Brightness)) - usualBrightness) / spread
		*(*[contentTerms]float32)(row[residual.Size:]) = [...]float32{
			1, shapes, colours, light, shapes * shapes, light * light, shapes * light, shapes * colours,
		}
	}
}

// blank reports whether a cell and its surroundings have one brightness, as a
// blown highlight or a page's margin has. It says nothing about the camera.
func blank(d *residual.Descriptor) bool { return d.Level(residual.Shapes) == 0 }

// fitBaseline returns the matrix that predicts a descriptor from the content terms:
// what this image's own cells of that contrast and brightness show. Cells that are
// nonzero in skip, which may be empty, do not count.
func fitBaseline(cells residual.Map, skip raster.Bytes) simd.Matrix {
	// More cells than enough no longer change the fit; the ridge, in cells, holds
	// it steady where all are alike.
	const enough, ridge = 8000, 4
	raw, moments := simd.NewMatrix(cells.W, marginAt), simd.NewMatrix(contentTerms, marginAt)
	for y := 0; y < cells.H; y += max(cells.W*cells.H/enough, 1) {
		readCells(raw, cells, 0, y)
		for x := range cells.W {
			if blank(cells.At(x, y)) || !skip.Empty() && skip.Row(y)[x] != 0 {
				clear(raw.Row(x))
			}
		}
		simd.MulAdd(moments, raw.Slice(0, cells.W, residual.Size, marginAt).T(), raw)
	}
	normal := widened(moments.Slice(0, contentTerms, residual.Size, marginAt))
	for i := range contentTerms {
		// The constant term is hardly held back.
		normal.Set(i, i, normal.At(i, i)+ridge*max(min(float64(i), 1), 0.01))
	}
	var solution mat.Dense
	baseline := simd.NewMatrix(contentTerms, residual.Size)
	if solution.Solve(normal, widened(moments.Slice(0, contentTerms, 0, residual.Size))) == nil {
		for i, v := range solution.RawMatrix().Data {
			baseline.Data[i] = float32(v)
		}
	}
	return baseline
}

func widened(m simd.Matrix) *mat.Dense {
	out := mat.NewDense(m.Rows, m.Cols, nil)
	out.Apply(func(i, j int, _ float64) float64 { return float64(m.At(i, j)) }, out)
	return out
}

// whitening holds the principal axes, strongest first and scaled to unit variance,
// of descriptors and of their differences from the baseline.
type whitening struct {
	mean          []float32
	own, contrast simd.Matrix
}

func newWhitening() whitening {
	const n = residual.Size
	return whitening{make([]float32, n), simd.NewMatrix(n, n), simd.NewMatrix(n, n)}
}

// basis returns the matrix from raw values to features, for an image with this baseline.
func (w whitening) basis(baseline simd.Matrix) simd.Matrix {
	const n = residual.Size
	basis := simd.NewMatrix(rawValues, features)
	basis.Slice(0, n, 0, n).CopyFrom(w.own)
	basis.Slice(0, n, n, 2*n).CopyFrom(w.contrast)
	simd.Mul(basis.Slice(n, n+1, 0, n), simd.AsMatrix(w.mean, 1, n), w.own)
	simd.Mul(basis.Slice(n, marginAt, n, 2*n), baseline, w.contrast)
	for i := n * features; i < marginAt*features; i++ {
		basis.Data[i] = -basis.Data[i]
	}
	basis.Row(marginAt)[features-1] = 1
	return basis
}

// fitWhitening takes descriptors and their differences from the baseline, one to a row.
func fitWhitening(own, contrast simd.Matrix) whitening {
	w := newWhitening()
	for i := range own.Rows {
		simd.Axpy(w.mean, 1/float32(own.Rows), own.Row(i))
	}
	for i := range own.Rows {
		simd.Axpy(own.Row(i), -1, w.mean)
	}
	principalAxes(w.own, own)
	principalAxes(w.contrast, contrast)
	return w
}

func principalAxes(dst, centred simd.Matrix) {
	// Axes along which levels differ by little more than their rounding are not blown up.
	const floor, n = 9, residual.Size
	products := simd.NewMatrix(n, n)
	simd.Mul(products, centred.T(), centred)
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(mat.NewSymDense(n, widened(products).RawMatrix().Data), true)
	eigen.VectorsTo(&vectors)
	for j, sum := range eigen.Values(nil) {
		for i := range n {
			dst.Row(i)[n-1-j] = float32(vectors.At(i, j) / math.Sqrt(sum/float64(centred.Rows)+floor))
		}
	}
}
