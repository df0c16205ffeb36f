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

// weights are the network's, as little-endian floats. tools/patchfill makes them.
//
//go:embed model.bin
var weights []byte

var builtIn = sync.OnceValue(func() *cellnet.Net {
	net := cellnet.Blank(featureCount)
	if _, err := binary.Decode(weights, binary.LittleEndian, net.Weights); err != nil {
		panic(err) // a test checks that the sizes agree
	}
	return net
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
		scores, err := builtIn().Score(ctx, s.features(ctx, subject.JPEG, cells).grid())
		if err != nil {
			return odds, err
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
