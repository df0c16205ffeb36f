package patchfill

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// The second judge is asked only about parts in which the first gives some cell more than
	// worthAsking. The first alone thus never makes a hole.
	worthAsking = 0
	// never is the log odds of what is ignored or was not examined.
	never = -20
)

// model holds the networks. The scout's log odds for each square decide where the judges
// look. Theirs, for each cell, are averaged: each has its own few false alarms, which the
// other seldom shares.
type model struct {
	scout  *cellnet.Net
	judges [2]*cellnet.Net
}

// weights are those of one network after the other, as little-endian floats.
// tools/patchfill makes them.
//
//go:embed model.bin
var weights []byte

var builtIn = sync.OnceValue(func() model {
	m, err := decodeModel(weights)
	if err != nil {
		panic(err) // a test checks that the sizes agree
	}
	return m
})

func (m model) nets() []*cellnet.Net { return append([]*cellnet.Net{m.scout}, m.judges[:]...) }

func decodeModel(file []byte) (model, error) {
	m := model{cellnet.Blank(glanceFeatures), [2]*cellnet.Net{cellnet.Blank(cellFeatures), cellnet.Blank(cellFeatures)}}
	for _, net := range m.nets() {
		n, err := binary.Decode(file, binary.LittleEndian, net.Weights)
		if err != nil {
			return m, err
		}
		file = file[n:]
	}
	return m, nil
}

func (m model) encode() (file []byte, err error) {
	for _, net := range m.nets() {
		if file, err = binary.Append(file, binary.LittleEndian, net.Weights); err != nil {
			return nil, err
		}
	}
	return file, nil
}

// hunches returns the scout's log odds that each square was filled.
func (m model) hunches(ctx context.Context, p *planes, subject *detect.Subject) (raster.Floats, error) {
	odds, err := p.scout(ctx).odds(ctx, m.scout)
	forget(odds, squareSide, subject)
	return odds, err
}

// forget rules out the places of a grid that the user wants ignored.
func forget(odds raster.Floats, side int, subject *detect.Subject) {
	for i := 0; i < len(odds.Pix) && !subject.Ignore.Empty(); i++ {
		if subject.Ignored(i%odds.W*side, i/odds.W*side) {
			odds.Pix[i] = never
		}
	}
}

// judge returns the log odds that each cell was filled.
func (m model) judge(ctx context.Context, s *survey, subject *detect.Subject) (raster.Floats, error) {
	odds := raster.New[float32](s.demand.W, s.demand.H)
	simd.Affine(odds.Pix, odds.Pix, 0, never)
	parts := s.parts()
	failures := make([]error, len(parts))
	parallel.For(len(parts), func(i int) {
		var own raster.Floats
		box := parts[i].Box
		own, failures[i] = m.judgePart(ctx, s.features(ctx, box))
		for x, y := range parts[i].Points() {
			odds.Row(y)[x] = own.Row(y - box.Min.Y)[x-box.Min.X]
		}
	})
	forget(odds, cellSide, subject)
	return odds, cmp.Or(append(failures, ctx.Err())...)
}

func (m model) judgePart(ctx context.Context, f features) (raster.Floats, error) {
	odds, err := f.odds(ctx, m.judges[0])
	if err != nil || slices.Max(odds.Pix) <= worthAsking {
		return odds, err
	}
	second, err := f.odds(ctx, m.judges[1])
	for i, v := range second.Pix {
		odds.Pix[i] = (odds.Pix[i] + v) / 2
	}
	return odds, err
}
