package filltrace

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// toCoarser maps the centres of pixels to those of a grid that is coarser by a factor.
func toCoarser(factor float64) raster.Affine {
	return raster.Shift(0.5, 0.5).Then(raster.Scale(1/factor, 1/factor)).Then(raster.Shift(-0.5, -0.5))
}

// unseenOdds is given to the cells that are ignored, or not worth a close look.
const unseenOdds = -10

// score asks the scout about the whole picture, and the examiner about the windows
// that the scout points to.
func (m *Model) score(ctx context.Context, p *picture) (o odds, err error) {
	windows := []image.Rectangle{p.cells}
	if m.scout != nil {
		hunches, err := m.scout.readInTiles(ctx, p.brief)
		if err != nil {
			return o, err
		}
		windows = m.windows(hunches, p.cells)
	}
	o = newOdds(p.cells.Size())
	for _, plane := range o {
		dense.Fill(plane.Pix, unseenOdds)
	}
	failures := make([]error, len(windows))
	parallel.For(len(windows), func(i int) { failures[i] = m.examine(ctx, p, windows[i], o) })
	if err = cmp.Or(failures...); err != nil {
		return o, err
	}
	if p.afar != nil {
		err = m.addFromAfar(ctx, p, o[Smooth])
	}
	for _, plane := range o {
		for i, share := range p.ignored.Pix {
			if share != 0 {
				plane.Pix[i] = unseenOdds
			}
		}
	}
	return o, err
}

// blankOdds is the most that a blank cell gets. It may join a fill's area, but is no evidence for it.
const blankOdds = 0.1

// examine sets the odds in one window, which it takes for an image of its own.
func (m *Model) examine(ctx context.Context, p *picture, window image.Rectangle, dst odds) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	v := p.fullView(window)
	blanks := v.blanks()
	o, err := m.examiner.read(ctx, v)
	if err == nil && m.scout != nil {
		err = m.addScout(ctx, o, p.briefView(window))
	}
	for kind, plane := range o {
		for _, i := range blanks {
			plane.Pix[i] = min(plane.Pix[i], blankOdds)
		}
		for y := range plane.H {
			copy(dst[kind].Row(window.Min.Y + y)[window.Min.X:], plane.Row(y))
		}
	}
	return err
}

// scoutShare is the scout's part in a cell's odds. It sees twice as far as the examiner
// and errs elsewhere, but is too coarse for small smooth fills. Chosen on held-out scenes.
var scoutShare = [kinds]float32{Smooth: 0.1, Textured: 0.35}

// addScout blends the scout's odds into the examiner's.
func (m *Model) addScout(ctx context.Context, o odds, brief view) error {
	coarse, err := m.scout.readInTiles(ctx, brief)
	for kind, plane := range o {
		fine := raster.New[float32](plane.W, plane.H)
		raster.Warp(fine, coarse[kind], toCoarser(briefSpan))
		dense.Scale(plane.Pix, 1-scoutShare[kind])
		simd.Axpy(plane.Pix, scoutShare[kind], fine.Pix)
	}
	return err
}

// addFromAfar raises the odds of a smooth fill to those of the picture from afar.
// A texture's trace does not survive the reduction.
func (m *Model) addFromAfar(ctx context.Context, p *picture, smooth raster.Floats) error {
	// The view from afar draws a vaguer outline, and must not widen a sharp one.
	const discount = 0.5
	coarse, err := m.score(ctx, p.afar)
	if err != nil || slices.Max(coarse[Smooth].Pix) == unseenOdds {
		return err
	}
	// The filter leaves small areas to the near view, which has more to go by.
	fine := raster.New[float32](smooth.W, smooth.H)
	raster.Warp(fine, raster.Filtered(coarse[Smooth], raster.Box(1)), toCoarser(reduction))
	for i, value := range fine.Pix {
		if value -= discount; blank(p.brief.cells.At(i%fine.W/briefSpan, i/fine.W/briefSpan)) {
			value = min(value, blankOdds)
		}
		smooth.Pix[i] = max(smooth.Pix[i], value)
	}
	return nil
}
