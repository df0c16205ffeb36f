package patchfill

import (
	"context"
	_ "embed"
	"encoding/binary"
	"image"
	"slices"
	"sync"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// netCount is the number of networks whose log odds are averaged. Each has its own
	// few false alarms, which the other seldom shares.
	netCount = 2
	// The second network is asked only around cells to which the first gives more than
	// worthAsking. That is below outlineOdds, so the first alone never makes a hole.
	worthAsking = -0.5
	// surroundings is about how many cells away a network looks, and coarsestCell how many
	// make one of its coarsest grid.
	surroundings, coarsestCell = 24, 8
)

// weights are those of one network after the other, as little-endian floats.
// tools/patchfill makes them.
//
//go:embed model.bin
var weights []byte

var builtIn = sync.OnceValue(func() (nets [netCount]*cellnet.Net) {
	for i := range nets {
		nets[i] = cellnet.Blank(featureCount)
		if _, err := binary.Decode(weights[i*len(weights)/netCount:], binary.LittleEndian, nets[i].Weights); err != nil {
			panic(err) // a test checks that the sizes agree
		}
	}
	return nets
})

// basis scales a cell's bytes to features, once their zero is taken off.
var basis = func() simd.Matrix {
	m := simd.NewMatrix(featureCount, featureCount)
	for i := range featureCount {
		m.Row(i)[i] = 1.0 / featureUnit
	}
	return m
}()

func (f features) bounds() image.Rectangle { return image.Rect(0, 0, f.w, f.h) }

// grid presents the cells in box to a network.
func (f features) grid(box image.Rectangle) cellnet.Grid {
	zeros := slices.Repeat([]float32{128}, box.Dx()*featureCount)
	return cellnet.Grid{W: box.Dx(), H: box.Dy(), Basis: basis, Read: func(dst simd.Matrix, y int) {
		row := dst.Data[:len(zeros)]
		simd.Widen(row, f.values[((box.Min.Y+y)*f.w+box.Min.X)*featureCount:])
		simd.Subtract(row, row, zeros)
	}}
}

// score returns the networks' log odds for each cell.
func (f features) score(ctx context.Context) (raster.Floats, error) {
	odds := raster.New[float32](f.w, f.h)
	scores, err := builtIn()[0].Score(ctx, f.grid(f.bounds()))
	if err != nil {
		return odds, err
	}
	var box image.Rectangle
	for i := range odds.Pix {
		if odds.Pix[i] = scores[i*cellnet.Outputs]; odds.Pix[i] > worthAsking {
			box = box.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(i%f.w, i/f.w)).Inset(-surroundings))
		}
	}
	if box = box.Intersect(f.bounds()); box.Empty() {
		return odds, nil
	}
	box.Min = box.Min.Div(coarsestCell).Mul(coarsestCell)
	if scores, err = builtIn()[1].Score(ctx, f.grid(box)); err != nil {
		return odds, err
	}
	for y := range box.Dy() {
		row := odds.Row(box.Min.Y + y)[box.Min.X:box.Max.X]
		for x, first := range row {
			row[x] = (first + scores[(y*len(row)+x)*cellnet.Outputs]) / netCount
		}
	}
	return odds, nil
}

// odds returns the log odds that each cell was filled.
func (s *survey) odds(ctx context.Context, subject *detect.Subject) (raster.Floats, error) {
	const never = -20
	odds := raster.New[float32](s.fields[1].w, s.fields[1].h)
	for i := range odds.Pix {
		odds.Pix[i] = never
	}
	for _, part := range raster.Components(s.focus.Bytes, 1) {
		cells := image.Rectangle{part.Box.Min.Mul(2), part.Box.Max.Mul(2)}.Intersect(odds.Bounds())
		scores, err := s.features(ctx, subject.JPEG, cells).score(ctx)
		if err != nil {
			return odds, err
		}
		for i := range cells.Dx() * cells.Dy() {
			x, y := cells.Min.X+i%cells.Dx(), cells.Min.Y+i/cells.Dx()
			if part.Contains(x/2, y/2) && !subject.Ignored(x*cellSide, y*cellSide) {
				odds.Row(y)[x] = scores.Pix[i]
			}
		}
	}
	return odds, ctx.Err()
}
