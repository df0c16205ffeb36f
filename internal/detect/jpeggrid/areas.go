package jpeggrid

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// edgeCost is log 3: an outline can go on in three ways, so there are fewer than
	// 3ⁿ outlines of length n through a given block.
	edgeCost = 1.0986
	// blockCap is the most that one block counts for, in nats. What spoils a block
	// of an untouched photo often spoils its neighbour too.
	blockCap = 4
	// segmentRounds settles the outline of any area that matters.
	segmentRounds = 12
	// minBlocks is the smallest area, and maxAreas the most that are reported.
	minBlocks, maxAreas = 4, 16
	// maxScatter is the share of off blocks, outside all areas, above which the
	// lattice is too patchy for its absence to mean anything.
	maxScatter = 0.1
)

// area is a connected set of blocks that are off the lattice.
type area struct {
	blocks raster.Region
	// off counts its blocks that are clearly off.
	off int
	// nats is minus the log of the number of such areas to expect in an untouched image.
	nats float64
	// drawn says that it looks like lettering or a line.
	drawn bool
	// line is its box, with those of the areas that could be the next words.
	line image.Rectangle
}

// findAreas returns the areas within extent, the least likely first. It reports
// false if the lattice does not hold well enough around them.
func (m *blockMap) findAreas(extent image.Rectangle) (areas []area, sound bool) {
	regions := m.outline(extent)
	if len(regions) == 0 {
		return nil, true
	}
	var all tally
	for y := extent.Min.Y; y < extent.Max.Y; y++ {
		for x := extent.Min.X; x < extent.Max.X; x++ {
			all.add(m, x, y, 1)
		}
	}
	outside := all
	for _, region := range regions {
		for x, y := range region.Points() {
			outside.add(m, x, y, -1)
		}
	}
	if float64(outside.off) > maxScatter*float64(outside.on+outside.off) {
		return nil, false
	}
	for _, region := range regions {
		areas = append(areas, m.weigh(region, all))
	}
	slices.SortStableFunc(areas, func(a, b area) int { return cmp.Compare(b.nats, a.nats) })
	areas = areas[:min(len(areas), maxAreas)]
	var drawings []area
	for _, a := range areas {
		if m.isDrawing(a) {
			drawings = append(drawings, a)
		}
	}
	for i, a := range areas {
		areas[i].drawn, areas[i].line = slices.ContainsFunc(drawings, a.continues), a.lineAmong(areas)
	}
	return areas, true
}

func capped(odds float32) float32 { return min(max(odds, -blockCap), blockCap) }

// mayBeOutlined reports whether two blocks side by side are so far off that their
// surroundings are worth a search.
func mayBeOutlined(left, right float32) bool { return capped(left)+capped(right) > 3*edgeCost }

// outline returns the sets of blocks whose odds outweigh the length of their outline.
func (m *blockMap) outline(extent image.Rectangle) []raster.Region {
	gain := m.odds.Crop(extent)
	var busy image.Rectangle
	for y := range gain.H {
		row := gain.Row(y)
		for x, odds := range row {
			// The slight loss keeps blocks that cannot tell out of an area unless it encloses them.
			row[x] = capped(odds) - 0.05
			if x > 0 && mayBeOutlined(row[x-1], row[x]) {
				busy = busy.Union(image.Rect(x-1, y, x+1, y+1))
			}
		}
	}
	if busy.Empty() {
		return nil
	}
	busy = busy.Inset(-side).Intersect(gain.Bounds())
	regions := raster.Components(raster.Segment(gain.Crop(busy), edgeCost, segmentRounds), minBlocks)
	for i := range regions {
		regions[i].Box = regions[i].Box.Add(busy.Min).Add(extent.Min)
	}
	return regions
}

// weigh bounds the false alarms of a region. A block's odds count for no more than
// the rarity of off blocks among those like it in the rest of the image.
func (m *blockMap) weigh(region raster.Region, all tally) area {
	rest := all
	for x, y := range region.Points() {
		rest.add(m, x, y, -1)
	}
	rarities := rest.rarities()
	a := area{blocks: region, off: all.off - rest.off}
	a.nats = -math.Log(float64(len(m.odds.Pix))) - edgeCost*float64(region.Outline())
	for x, y := range region.Points() {
		nats := float64(capped(m.odds.Row(y)[x]))
		for trait, grade := range m.lookOf(x, y) {
			nats = min(nats, rarities[trait][grade])
		}
		a.nats += nats
	}
	return a
}

// displacement returns the shift at which the area's pixels are on the lattice
// after all, as those of a pasted copy are, or zero.
func (m *blockMap) displacement(a area) image.Point {
	luma := m.picture.Y
	const mostProbes = 24
	var votes [side * side]int
	var spectra [side]simd.Spectrum
	seen, probes, every := 0, 0, a.blocks.Area()/mostProbes+1
	for x, y := range a.blocks.Points() {
		if seen++; seen%every != 0 || !a.blocks.Contains(x+1, y+1) {
			continue
		}
		probes++
		at := m.pixels(image.Rect(x, y, x+1, y+1)).Min
		for dy := range side {
			simd.Spectra(spectra[:], luma.Pix[(at.Y+dy)*luma.W+at.X:], luma.W, 1)
			for dx := range spectra {
				if m.table.offOdds(&spectra[dx]) < -blockCap {
					votes[side*dy+dx]++
				}
			}
		}
	}
	most := slices.Max(votes[:])
	if most < minBlocks || 2*most < probes {
		return image.Point{}
	}
	best := slices.Index(votes[:], most)
	return image.Pt(best%side, best/side)
}
