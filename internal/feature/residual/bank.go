package residual

import (
	"slices"

	"github.com/pentimento/pentimento/internal/simd"
)

// Bank is a set of filters, and the least work that prepares a tile for them.
type Bank struct {
	// span is the side, in cells, of the square that one descriptor covers: 1 or 2.
	span    int
	filters []plannedFilter
	steps   []plannedStep
	// pixelRows is how many rows above and below a tile are read of each plane of pixels.
	pixelRows [red + 1]int
}

type plannedFilter struct {
	taps  []simd.Tap
	tight int
}

type plannedStep struct {
	step
	placed []simd.Tap
	// extraRows is how many rows above and below the tile are read later.
	extraRows int
}

// newBank goes back from the filters through the steps, and notes what is read of each plane.
func newBank(span int, filters []filter) *Bank {
	b, needed := &Bank{span: span}, map[plane]int{}
	read := func(all taps, extraRows int) (placed []simd.Tap) {
		for _, t := range all {
			needed[t.plane] = max(needed[t.plane], extraRows+max(t.dy, -t.dy))
			placed = append(placed, simd.Tap{Offset: int32(t.plane.start() + t.dy*tileSpan + t.dx), Weight: t.weight})
		}
		return placed
	}
	for _, f := range filters {
		b.filters = append(b.filters, plannedFilter{read(f.taps, 0), f.tight})
	}
	for _, s := range slices.Backward(steps) {
		if extraRows, ok := needed[s.dst]; ok {
			delete(needed, s.dst)
			for _, p := range s.leastOf {
				read(p.itself(), extraRows)
			}
			b.steps = append(b.steps, plannedStep{s, read(s.taps, extraRows), extraRows})
		}
	}
	slices.Reverse(b.steps)
	for p := range b.pixelRows {
		b.pixelRows[p] = needed[plane(p)]
	}
	return b
}
