package filltrace

import (
	"cmp"
	"context"
	"image"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// reader is a network, with what turns a view's descriptors into its features.
type reader struct {
	whitening whitening
	// chain, if not nil, adds its margin to the features.
	chain *chain
	net   *cellnet.Net
}

// margins returns how many features the chain adds.
func (r *reader) margins() int {
	if r.chain == nil {
		return 0
	}
	return 1
}

func (r *reader) features() int { return 2*len(r.whitening.mean) + r.margins() }

// grid presents a window of a view's cells to the network.
func (r *reader) grid(v view, window image.Rectangle) cellnet.Grid {
	grid := cellnet.Grid{W: window.Dx(), H: window.Dy(), Basis: r.whitening.basis(v.baseline, r.margins())}
	var toMixture simd.Matrix
	if r.chain != nil {
		toMixture = chainBasis(grid.Basis, v.cells.Size)
	}
	grid.Read = func(dst simd.Matrix, y int) {
		if readCells(dst, v.cells, window.Min.X, window.Min.Y+y); r.chain != nil {
			r.chain.addMargins(dst, toMixture)
		}
	}
	return grid
}

// odds holds, for each kind, the log-odds that each cell was filled.
type odds [kinds]raster.Floats

func newOdds(size image.Point) (o odds) {
	for kind := range o {
		o[kind] = raster.New[float32](size.X, size.Y)
	}
	return o
}

// read returns the odds of a view's cells.
func (r *reader) read(ctx context.Context, v view) (odds, error) {
	o := newOdds(v.cells.Bounds().Size())
	return o, r.readPart(ctx, o, v, v.cells.Bounds(), 0)
}

// readPart sets the odds in a part of a view, from its cells and a margin around them.
func (r *reader) readPart(ctx context.Context, dst odds, v view, part image.Rectangle, margin int) error {
	seen := part.Inset(-margin).Intersect(v.cells.Bounds())
	// Nothing here refers to the descriptors after this, so they can be freed before the coarser grids are made.
	scores, err := r.net.Score(ctx, r.grid(v, seen))
	for y := part.Min.Y; y < part.Max.Y && err == nil; y++ {
		from := scores[kinds*((y-seen.Min.Y)*seen.Dx()+part.Min.X-seen.Min.X):]
		for kind, plane := range dst {
			row := plane.Row(y)[part.Min.X:part.Max.X]
			for x := range row {
				row[x] = from[kinds*x+kind]
			}
		}
	}
	return err
}

// readInTiles is read for the scout, which sees further than its lessons are wide.
// Given more at once than a lesson held, it overlooks small fills.
func (r *reader) readInTiles(ctx context.Context, v view) (odds, error) {
	const usualSide, margin = 22, 2
	size := v.cells.Bounds().Size()
	across, down := max((size.X+usualSide/2)/usualSide, 1), max((size.Y+usualSide/2)/usualSide, 1)
	o, failures := newOdds(size), make([]error, across*down)
	parallel.For(across*down, func(i int) {
		x, y := i%across, i/across
		tile := image.Rect(x*size.X/across, y*size.Y/down, (x+1)*size.X/across, (y+1)*size.Y/down)
		failures[i] = r.readPart(ctx, o, v, tile, margin)
	})
	return o, cmp.Or(failures...)
}
