package patchfill

import (
	"context"
	_ "embed"
	"encoding/binary"
	"image"
	"sync"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// netCount is the number of networks whose log odds are averaged. Each has its own
// few false alarms, which the other seldom shares.
const netCount = 2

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

func (f features) grid() cellnet.Grid {
	zeros := make([]float32, f.w*featureCount)
	for i := range zeros {
		zeros[i] = 128
	}
	return cellnet.Grid{W: f.w, H: f.h, Basis: basis, Read: func(dst simd.Matrix, y int) {
		row := dst.Data[:len(zeros)]
		simd.Widen(row, f.values[y*len(row):])
		simd.Subtract(row, row, zeros)
	}}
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
		grid, scores := s.features(ctx, subject.JPEG, cells).grid(), make([]float32, cells.Dx()*cells.Dy()*cellnet.Outputs)
		for _, net := range builtIn() {
			own, err := net.Score(ctx, grid)
			if err != nil {
				return odds, err
			}
			simd.Axpy(scores, 1.0/netCount, own)
		}
		for i := range cells.Dx() * cells.Dy() {
			x, y := cells.Min.X+i%cells.Dx(), cells.Min.Y+i/cells.Dx()
			if part.Contains(x/2, y/2) && !subject.Ignored(x*cellSide, y*cellSide) {
				odds.Row(y)[x] = scores[i*cellnet.Outputs]
			}
		}
	}
	return odds, ctx.Err()
}
