package filltrace

import (
	"context"
	"encoding/binary"
	"image"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/feature/residual"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// view is an image as the model sees it.
type view struct {
	cells    residual.Map
	baseline simd.Matrix
	// ignored is nonzero at the cells that are to be left out, or empty.
	ignored raster.Bytes
	// afar is the view of a large image at a quarter of its size, or nil. It shows
	// the fills whose edges are too far apart to be seen together.
	afar *view
}

func newView(img *raster.Image, ignore raster.Bytes) view {
	v := view{cells: residual.Describe(img), ignored: coverage(ignore)}
	v.baseline = fitBaseline(v.cells, v.ignored)
	if min(img.Y.W, img.Y.H) >= reduction*leastReducedSide {
		var small raster.Image
		var ignoreSmall raster.Bytes
		parallel.Do(
			func() { small.Y = reduced(img.Y) }, func() { small.Cb = reduced(img.Cb) },
			func() { small.Cr = reduced(img.Cr) }, func() { ignoreSmall = reduced(ignore) },
		)
		v.afar = new(newView(&small, ignoreSmall))
	}
	return v
}

const reduction, leastReducedSide = 4, 256

// reduced returns the means of 4 × 4 pixels, without the last rows and columns that are too few.
func reduced(p raster.Bytes) raster.Bytes {
	out := raster.New[uint8](p.W/reduction, p.H/reduction)
	for y := range out.H {
		a, b, c, d := p.Row(4*y), p.Row(4*y+1), p.Row(4*y+2), p.Row(4*y+3)
		for x := range out.W {
			// Two sums of eight pixels each, side by side in one word.
			pairs := func(row []uint8) uint32 {
				four := binary.LittleEndian.Uint32(row[4*x:])
				return four&0xff00ff + four>>8&0xff00ff
			}
			sums := pairs(a) + pairs(b) + pairs(c) + pairs(d)
			out.Pix[y*out.W+x] = uint8((sums&0xffff + sums>>16 + 8) / 16)
		}
	}
	return out
}

func (v view) bounds() image.Rectangle { return image.Rect(0, 0, v.cells.W, v.cells.H) }

// coverage returns 255 times the share of each cell that a mask marks.
func coverage(mask raster.Bytes) raster.Bytes {
	out := raster.New[uint8](residual.Cells(mask.W), residual.Cells(mask.H))
	for i := range out.Pix {
		corner := image.Pt(i%out.W, i/out.W).Mul(residual.Cell)
		cell := image.Rect(0, 0, residual.Cell, residual.Cell).Add(corner).Intersect(mask.Bounds())
		marked := 0
		for y := cell.Min.Y; y < cell.Max.Y; y++ {
			for _, v := range mask.Row(y)[cell.Min.X:cell.Max.X] {
				marked += int(min(v, 1))
			}
		}
		out.Pix[i] = uint8(255 * marked / (cell.Dx() * cell.Dy()))
	}
	return out
}

// grid presents a window of a view's cells to the network.
func (m *Model) grid(v view, window image.Rectangle) cellnet.Grid {
	basis := m.whitening.basis(v.baseline)
	toMixture := chainBasis(basis)
	return cellnet.Grid{W: window.Dx(), H: window.Dy(), Basis: basis, Read: func(dst simd.Matrix, y int) {
		readCells(dst, v.cells, window.Min.X, window.Min.Y+y)
		m.chain.addMargins(dst, toMixture)
	}}
}

// toCoarser maps the centres of pixels to those of a grid that is coarser by a factor.
func toCoarser(factor float64) raster.Affine {
	return raster.Shift(0.5, 0.5).Then(raster.Scale(1/factor, 1/factor)).Then(raster.Shift(-0.5, -0.5))
}

// odds holds, for each kind, the log-odds that each cell was filled.
type odds [kinds]raster.Floats

func (m *Model) score(ctx context.Context, v view) (o odds, err error) {
	fromAfar, err := m.smoothFromAfar(ctx, v)
	if err != nil {
		return o, err
	}
	limits := v.limits()
	// Nothing refers to the descriptors after this, so they can be freed before the coarser grids are made.
	scores, err := m.net.Score(ctx, m.grid(v, v.bounds()))
	if err != nil {
		return o, err
	}
	for kind := range o {
		o[kind] = raster.New[float32](limits.W, limits.H)
		for i := range limits.Pix {
			o[kind].Pix[i] = scores[kinds*i+kind]
		}
	}
	// The view from afar draws a vaguer outline, and must not widen a sharp one.
	const afarDiscount = 0.5
	for i, value := range fromAfar.Pix {
		o[Smooth].Pix[i] = max(o[Smooth].Pix[i], value-afarDiscount)
	}
	for _, plane := range o {
		for i, limit := range limits.Pix {
			plane.Pix[i] = min(plane.Pix[i], limit)
		}
	}
	return o, nil
}

// smoothFromAfar returns the odds of a smooth fill by the view from afar, if there
// is one. A texture's trace does not survive the reduction.
func (m *Model) smoothFromAfar(ctx context.Context, v view) (raster.Floats, error) {
	if v.afar == nil {
		return raster.Floats{}, nil
	}
	coarse, err := m.score(ctx, *v.afar)
	if err != nil {
		return raster.Floats{}, err
	}
	// The filter leaves small areas to the near view, which has more to go by.
	fine := raster.New[float32](v.cells.W, v.cells.H)
	raster.Warp(fine, raster.Filtered(coarse[Smooth], raster.Box(1)), toCoarser(reduction))
	return fine, nil
}

// limits returns the highest odds that each cell may have. A blank cell may join a
// fill's area, but is no evidence for it.
func (v view) limits() raster.Floats {
	const anyCell, blankCell, ignoredCell = 100, 0.1, -10
	limits := raster.New[float32](v.cells.W, v.cells.H)
	for i := range limits.Pix {
		switch {
		case !v.ignored.Empty() && v.ignored.Pix[i] != 0:
			limits.Pix[i] = ignoredCell
		case blank(v.cells.At(i, 0)):
			limits.Pix[i] = blankCell
		default:
			limits.Pix[i] = anyCell
		}
	}
	return limits
}
