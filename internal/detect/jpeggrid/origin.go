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
	// side is the width of a JPEG block.
	side = 8
	// One place in every pixelsPerProbe votes for an origin, within these bounds.
	pixelsPerProbe       = 4096
	minProbes, maxProbes = 128, 1024
	// minDip, in bits a block, is the least by which an earlier grid stands out if it can be used at all.
	minDip = 2.5
	// minSample is enough blocks to show that there is a lattice, and maxSample to show the
	// step of a frequency that few of them use.
	minSample, maxSample = 512, 4096
)

// scattered returns the i-th of a sequence of points that covers w × h evenly
// and has no period that a pattern in the image could share.
func scattered(i, w, h int) image.Point {
	// The steps are 2³² over the plastic number and over its square.
	x, y := 1<<31+uint32(i)*3242174889, 1<<31+uint32(i)*2447445414
	return image.Pt(int(uint64(x)*uint64(w)>>32), int(uint64(y)*uint64(h)>>32))
}

// originCosts returns, for each of the 64 origins, what its blocks
// would cost on average to store. Blocks that were once quantised are the cheapest.
func originCosts(luma raster.Bytes) (costs [side][side]float32) {
	probes := min(max(len(luma.Pix)/pixelsPerProbe, minProbes), maxProbes)
	share := 1 / float32(probes)
	for i := range probes {
		at := scattered(i, luma.W/side-1, luma.H/side-1).Mul(side)
		for y := range side {
			for x, bits := range simd.SlidingBits(luma.Pix[(at.Y+y)*luma.W+at.X:], luma.W) {
				costs[y][x] += bits * share
			}
		}
	}
	return costs
}

// likelyOrigins returns the origins at which to look for a lattice: the last
// compression's, or else the cheapest, and up to two that are cheaper than their neighbours.
func likelyOrigins(costs *[side][side]float32, last *compression) []image.Point {
	var origins []image.Point
	for i := range side * side {
		origins = append(origins, image.Pt(i%side, i/side))
	}
	cost := func(p image.Point) float32 { return costs[p.Y&7][p.X&7] }
	if last == nil {
		return []image.Point{slices.MinFunc(origins, func(a, b image.Point) int { return cmp.Compare(cost(a), cost(b)) })}
	}
	// The last compression makes its whole row and column of origins cheap, so a
	// neighbour there is no fair comparison.
	dip := func(p, along image.Point) float32 {
		before, after := p.Sub(along), p.Add(along)
		onLast := func(q image.Point) bool {
			q = q.Sub(last.origin)
			return (q.X*along.X+q.Y*along.Y)&7 == 0
		}
		switch {
		case onLast(p):
			return float32(math.Inf(1))
		case onLast(before):
			return cost(after) - cost(p)
		case onLast(after):
			return cost(before) - cost(p)
		}
		return (cost(before)+cost(after))/2 - cost(p)
	}
	depth := func(p image.Point) float32 { return min(dip(p, image.Pt(1, 0)), dip(p, image.Pt(0, 1))) }
	// What the last compression does to the other origins, it does to their mirror images too.
	excess := func(p image.Point) float32 {
		d := p.Sub(last.origin)
		mirror := last.origin.Sub(d)
		if (d.X|d.Y)&3 == 0 {
			mirror = last.origin.Add(image.Pt(d.Y, d.X))
		}
		if mirror.Sub(p).X&7 == 0 && mirror.Sub(p).Y&7 == 0 {
			return depth(p)
		}
		return depth(p) - max(depth(mirror), 0)
	}
	slices.SortStableFunc(origins, func(a, b image.Point) int { return cmp.Compare(excess(b), excess(a)) })
	return slices.DeleteFunc(origins[:3], func(p image.Point) bool { return excess(p) < minDip })
}

// blockCounts returns how many whole blocks fit across and down from origin.
func blockCounts(luma raster.Bytes, origin image.Point) (across, down int) {
	return (luma.W - origin.X) / side, (luma.H - origin.Y) / side
}

// sampleBlocks returns the spectra of up to size blocks from all over the image. It leaves
// out flat blocks and repeated ones: both pile up on a few values, as a lattice does.
func sampleBlocks(luma raster.Bytes, origin image.Point, size int) []simd.Spectrum {
	across, down := blockCounts(luma, origin)
	sample, kept := make([]simd.Spectrum, min(size, across*down)), 0
	// A repeat is told by a hash of a few frequencies. Losing a block to a collision does no harm.
	var seen [1 << 16 / 64]uint64
	for i := 0; i < min(across*down, maxSample) && kept < len(sample); i++ {
		at := scattered(i, across, down)
		if len(sample) == across*down {
			at = image.Pt(i%across, i/across)
		}
		at = at.Mul(side).Add(origin)
		simd.Spectra(sample[kept:kept+1], luma.Pix[at.Y*luma.W+at.X:], luma.W, 0)
		s := &sample[kept]
		key := (uint64(s[1]) | uint64(s[2])<<12 | uint64(s[8])<<24 | uint64(s[9])<<36 | uint64(s[16])<<48) * 0x9e3779b97f4a7c15 >> 48
		if !flat(s) && seen[key/64]>>(key%64)&1 == 0 {
			seen[key/64] |= 1 << (key % 64)
			kept++
		}
	}
	return sample[:kept]
}

// flat reports whether a block varies so little that rounding it to bytes does
// not act as noise, but moves its coefficients together.
func flat(s *simd.Spectrum) bool {
	const leastVariation = 6 * unit
	return s[1]+s[2]+s[3]+s[8]+s[9]+s[10]+s[16]+s[17]+s[24] < leastVariation
}
