package patchfill

import (
	"context"
	"image"
	"sync"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// blockSide is the size of the smallest window, and the spacing of patches.
	blockSide       = 4
	blocksPerSquare = squareSide / blockSide
	// A tile of blocks is narrow enough for its costs to stay in the processor's cache.
	tileAcross, tileDown = 32, 48
	// dominoStride has room for a tile, the column of blocks before it and the reach around them.
	dominoStride = (tileAcross+1)*blockSide + 2*simd.SweepReach
	// beyond stands for the pixels outside the image, and matches nothing.
	beyond = 0x00ff00ffff00ff00
)

// likeness is how well a window matches the best one nearby, in octaves times featureUnit.
type likeness struct {
	// closeness is how much closer that is than the window's neighbours at one pixel,
	// and surprise how much closer than a good match by chance.
	closeness, surprise int8
	// lopsidedness is how much closer it is than the window as far the other way.
	lopsidedness int8
	dx, dy       int8
}

func (l likeness) offset() offset { return offset{int16(l.dx), int16(l.dy)} }

// nearby holds what a comparison with every window within reach showed. Exemplar
// inpainting takes pieces of some 5 × 5 px from there, too small for any index.
type nearby struct {
	w, h int
	// blocks[y·w+x] is for the 4 px window at (4x, 4y), and patches for the 8 px window that ends with it.
	blocks, patches []likeness
	// costs holds the cost of each patch's best match.
	costs []uint16
}

func (n *nearby) index(x, y int) int { return min(max(y, 0), n.h-1)*n.w + min(max(x, 0), n.w-1) }

// around returns the indexes of the 3 × 3 patches that overlap a cell, row by row.
// The first two of the first two rows are also those of the cell's blocks.
func (n *nearby) around(x, y int) [9]int { return threeByThree(2*x, 2*y, n.w, n.h) }

// threeByThree returns the indexes of the places from (x, y) on in a grid of w × h, or of the nearest in it.
func threeByThree(x, y, w, h int) [9]int {
	x0, x1, x2 := min(max(x, 0), w-1), min(x+1, w-1), min(x+2, w-1)
	y0, y1, y2 := min(max(y, 0), h-1)*w, min(y+1, h-1)*w, min(y+2, h-1)*w
	return [...]int{y0 + x0, y0 + x1, y0 + x2, y1 + x0, y1 + x1, y1 + x2, y2 + x0, y2 + x1, y2 + x2}
}

func sweepNearby(ctx context.Context, luma raster.Bytes, where focus) *nearby {
	w, h := luma.W/blockSide, luma.H/blockSide
	n := &nearby{w, h, make([]likeness, w*h), make([]likeness, w*h), make([]uint16, w*h)}
	eachTile(ctx, luma, func(t *tile) { n.sweep(t, where) })
	return n
}

func (n *nearby) sweep(t *tile, where focus) {
	// The row and the column before a block only prepare the costs of its patch.
	for y := t.origin.Y; y < t.blocks.Max.Y; y++ {
		own, next := where.squares(y*blockSide), where.squares((y+1)*blockSide)
		for x := t.origin.X; x < t.blocks.Max.X; x++ {
			square, after := uint(x)/blocksPerSquare, min(uint(x+1)/blocksPerSquare, uint(len(own)-1))
			if own[square]|own[after]|next[square]|next[after] == 0 {
				continue
			}
			if t.compare(x, y, x-t.origin.X); own[square] == 0 {
				continue
			}
			if x >= t.blocks.Min.X && y >= t.blocks.Min.Y {
				n.blocks[y*n.w+x] = t.block()
			}
			if x > t.origin.X && y > t.origin.Y {
				patch, cost := t.patch()
				n.patches[y*n.w+x], n.costs[y*n.w+x] = patch, uint16(cost)
			}
		}
	}
}

// tile compares the blocks of one part of the image, from the top down.
type tile struct {
	luma   raster.Bytes
	blocks image.Rectangle
	// origin is the first block that can be compared: one before the tile, where there is one.
	origin image.Point
	// loaded counts the rows of dominoes that are ready or were passed over.
	loaded               int
	bestBlock, bestPatch simd.Best
	*volumes
}

// volumes is a tile's memory. On its own it begins on a line of the cache, as vectors should.
type volumes struct {
	small, large simd.Costs
	pairs        [tileAcross + 1]simd.Costs
	dominoes     [dominoStride * ((tileDown+1)*blockSide + 2*simd.SweepReach)]uint64
}

var spareVolumes = sync.Pool{New: func() any { return new(volumes) }}

func eachTile(ctx context.Context, luma raster.Bytes, visit func(*tile)) {
	all := image.Rect(0, 0, luma.W/blockSide, luma.H/blockSide)
	across, down := (all.Dx()+tileAcross-1)/tileAcross, (all.Dy()+tileDown-1)/tileDown
	parallel.For(across*down, func(i int) {
		if ctx.Err() != nil {
			return
		}
		left, top := i%across*tileAcross, i/across*tileDown
		t := tile{
			luma: luma, blocks: image.Rect(left, top, left+tileAcross, top+tileDown).Intersect(all),
			origin: image.Pt(max(left-1, 0), max(top-1, 0)), volumes: spareVolumes.Get().(*volumes),
		}
		defer spareVolumes.Put(t.volumes)
		visit(&t)
	})
}

// compare sweeps the block (x, y). The patch that ends with it is swept too, if the
// block to its left came last, and the one above was the last to name the same column.
func (t *tile) compare(x, y, column int) {
	first := (y - t.origin.Y) * blockSide
	for t.loaded = max(t.loaded, first); t.loaded < first+blockSide+2*simd.SweepReach; t.loaded++ {
		load(t.dominoes[t.loaded*dominoStride:][:dominoStride], t.luma, t.origin.X*blockSide-simd.SweepReach, t.origin.Y*blockSide-simd.SweepReach+t.loaded)
	}
	at := (first+simd.SweepReach)*dominoStride + (x-t.origin.X)*blockSide + simd.SweepReach
	t.bestBlock, t.bestPatch = simd.Sweep(t.dominoes[:], dominoStride, at, &t.small, &t.pairs[column], &t.large)
}

func (t *tile) block() likeness { return likenessOf(&t.small, t.bestBlock, blockSide*blockSide) }

func (t *tile) patch() (l likeness, cost int32) {
	return likenessOf(&t.large, t.bestPatch, patchSide*patchSide/2), 2 * t.large.At(t.bestPatch.DX, t.bestPatch.DY)
}

// load sets out to the dominoes from (left, y) on.
func load(out []uint64, luma raster.Bytes, left, y int) {
	from, to := 0, 0
	if y >= 0 && y+1 < luma.H {
		from, to = max(-left, 0), min(luma.W-3-left, len(out))
		simd.Dominoes(out[from:to], luma.Row(y)[left+from:], luma.Row(y + 1)[left+from:])
	}
	for _, outside := range [2][]uint64{out[:from], out[to:]} {
		for x := range outside {
			outside[x] = beyond
		}
	}
}

func likenessOf(costs *simd.Costs, best simd.Best, pixels int32) likeness {
	level := func(sum int32) int32 { return logBits(8*sum + pixels) }
	cost := level(costs.At(best.DX, best.DY))
	above := func(level int32) int8 { return int8(min(max((level-cost)>>15*featureUnit>>8, -127), 127)) }
	roughness := min(costs.At(1, 0), costs.At(0, 1), costs.At(1, 1), costs.At(-1, 1))
	opposite := costs.At(min(-best.DX, simd.SweepReach-1), min(-best.DY, simd.SweepReach-1))
	return likeness{above(level(roughness)), above(logBits(best.Chance/2 + pixels)), above(level(opposite)), int8(best.DX), int8(best.DY)}
}
