package filltrace

import (
	"image"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
)

// worthLook is the scout's odds from which a place is examined. On held-out scenes about one
// small untouched photo in seven has such a place, and over 99 in 100 of the fills that can be found do.
var worthLook = [kinds]float32{Smooth: -2.25, Textured: -0.4}

const (
	// A hunch reaches as far as its odds stay within this of worthLook.
	hunchReach = 1
	// A window is made of blocks of so many cells, which the network's coarsest grid halves evenly.
	blockCells = 8
	// leastWindow, in cells, is as large as the examiner's lessons, and leastMargin
	// shows it a hunch's surroundings.
	leastWindow, leastMargin = 48, 12
)

// windows returns the parts of a grid of cells that the scout's odds make worth examining. They do not overlap.
func (m *Model) windows(scouted odds, cells image.Rectangle) []image.Rectangle {
	var wanted []image.Rectangle
	for kind, plane := range scouted {
		least := worthLook[kind] + float32(m.rules[kind].handicap(cells.Dx()*cells.Dy()))
		if slices.Max(plane.Pix) <= least {
			continue
		}
		for _, hunch := range regionsAbove(plane, least-hunchReach, 1) {
			if slices.Max(valuesIn(plane, hunch)) > least {
				wanted = append(wanted, windowAround(outOfBlocks(hunch.Box, briefSpan), cells))
			}
		}
	}
	return joined(wanted, cells)
}

// windowAround leaves enough around a large hunch for the baseline to be that of its surroundings.
func windowAround(hunch, cells image.Rectangle) image.Rectangle {
	margin := max(leastMargin, min(hunch.Dx(), hunch.Dy())/2)
	stretch := func(from, to, n int) (int, int) {
		length := min(max(to-from+2*margin, leastWindow), n)
		from = min(max((from+to-length)/2, 0), n-length)
		return from, from + length
	}
	var window image.Rectangle
	window.Min.X, window.Max.X = stretch(hunch.Min.X, hunch.Max.X, cells.Dx())
	window.Min.Y, window.Max.Y = stretch(hunch.Min.Y, hunch.Max.Y, cells.Dy())
	return window
}

// joined rounds windows out to whole blocks, and puts their bounding box in the place of those that touch.
func joined(windows []image.Rectangle, cells image.Rectangle) []image.Rectangle {
	grid := inBlocks(cells, blockCells)
	blocks := raster.New[uint8](grid.Dx(), grid.Dy())
	for before := 0; len(windows) != before; {
		for _, window := range windows {
			window = inBlocks(window, blockCells)
			for y := window.Min.Y; y < window.Max.Y; y++ {
				for x := window.Min.X; x < window.Max.X; x++ {
					blocks.Row(y)[x] = 255
				}
			}
		}
		before, windows = len(windows), nil
		for _, group := range raster.Components(blocks, 1) {
			windows = append(windows, outOfBlocks(group.Box, blockCells).Intersect(cells))
		}
	}
	return windows
}

// inBlocks returns the square blocks of a given side that cover a rectangle.
func inBlocks(r image.Rectangle, side int) image.Rectangle {
	return image.Rectangle{r.Min.Div(side), r.Max.Add(image.Pt(side-1, side-1)).Div(side)}
}

// outOfBlocks returns the rectangle that blocks of a given side cover.
func outOfBlocks(blocks image.Rectangle, side int) image.Rectangle {
	return image.Rectangle{blocks.Min.Mul(side), blocks.Max.Mul(side)}
}
