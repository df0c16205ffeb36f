package patchfill

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// A hole is outlined where the network's log odds exceed outlineOdds.
	outlineOdds = -0.3
	// minCells is the smallest hole, and maxHoles the most that are reported.
	minCells, maxHoles = 6, 24
	// A cell's match is sure from this closeness or uniqueness, in octaves.
	sureMatch = 0.3
	// sureBlock is the same for a block, which matches more easily by chance.
	sureBlock = 1
	// oneMapShare of a hole's sure matches follow one affine map if it is a plain copy.
	oneMapShare = 0.8
	// inRowsShare of them run in rows if they may be pins, keys or windows.
	inRowsShare = 0.7
	// afar, in pixels, is beyond where most inpainters look for small pieces.
	afar = 256
	// trials is how many links are tried as the one that the others follow.
	trials = 48
)

// hole is an area that the network takes for a fill.
type hole struct {
	cells raster.Region
	// evidence is the mean log odds of its minCells likeliest cells. A sum would let
	// a wide, faint suspicion of sky or foliage outweigh a small, clear fill.
	evidence float64
	links    []link
}

// findHoles returns the holes with the most evidence first.
func (s *survey) findHoles(odds raster.Floats) (holes []hole) {
	mask := raster.New[uint8](odds.W, odds.H)
	for i, v := range odds.Pix {
		if v > outlineOdds {
			mask.Pix[i] = 255
		}
	}
	for _, cells := range raster.Components(mask, minCells) {
		h := hole{cells: cells}
		var all []float32
		for x, y := range cells.Points() {
			all = append(all, odds.Row(y)[x])
		}
		slices.Sort(all)
		for _, v := range all[len(all)-minCells:] {
			h.evidence += float64(v) / minCells
		}
		if h.evidence >= scale.Faint {
			holes = append(holes, h)
		}
	}
	slices.SortStableFunc(holes, func(a, b hole) int { return cmp.Compare(b.evidence, a.evidence) })
	var kept []hole
	for _, h := range holes[:min(len(holes), maxHoles)] {
		if h.links = s.links(h); !slices.ContainsFunc(kept, h.isSourceOf) {
			kept = append(kept, h)
		}
	}
	return kept
}

func (h hole) isPlainCopy() bool {
	return len(h.links) >= minPieces && (len(pieces(h.links)) < minPieces || oneMap(h.links) >= oneMapShare)
}

// isSourceOf reports whether most of h's matches lead into a hole with more evidence.
func (h hole) isSourceOf(other hole) bool {
	inside := 0
	for _, l := range h.links {
		if end := l.at.Add(l.offset.point()).Add(image.Pt(cellSide/2, cellSide/2)).Div(cellSide); other.cells.Contains(end.X, end.Y) {
			inside++
		}
	}
	return 2*inside > len(h.links)
}

// pixels returns the hole's pixels, with its outline between the cells where the odds put it.
func (h hole) pixels(odds raster.Floats, bounds image.Rectangle) raster.Region {
	near := h.cells.Grown(1, odds.Bounds())
	own := odds.Crop(near.Box)
	for i, v := range near.Mask.Pix {
		if v == 0 {
			own.Pix[i] = min(own.Pix[i], outlineOdds-1)
		}
	}
	box := image.Rectangle{near.Box.Min.Mul(cellSide), near.Box.Max.Mul(cellSide)}.Intersect(bounds)
	mask := raster.Above(own, cellSide, outlineOdds, box.Size())
	return raster.Region{Box: box, Mask: raster.FillHoles(mask, h.cells.Area()*cellSide*cellSide/2)}.Trim()
}

// link is a patch of a hole and the offset to its source.
type link struct {
	at     image.Point
	offset offset
}

// links returns the sure matches of the hole's cells.
func (s *survey) links(h hole) (links []link) {
	f := s.fields[1]
	for x, y := range h.cells.Points() {
		at := image.Pt(x, y).Mul(cellSide)
		if q := f.qualities[y*f.w+x].unpack(); max(q.closeness, q.uniqueness) >= sureMatch {
			links = append(links, link{at, f.at(x, y).best})
			continue
		}
		for k := range 4 {
			l := s.nearby.blocks[s.nearby.index(2*x+k%2, 2*y+k/2)]
			if float32(min(l.closeness, l.surprise)) >= sureBlock*featureUnit {
				links = append(links, link{at, l.offset()})
				break
			}
		}
	}
	// In a large photo, a match from afar that no other cell shares is mostly chance.
	shared := pieces(links)
	return slices.DeleteFunc(links, func(l link) bool {
		return l.offset == offset{} || l.offset.length() > afar && shared[l.piece()] == 1
	})
}

// sources returns the pixels outside the target that the links lead to.
func sources(links []link, target raster.Region, bounds image.Rectangle) raster.Region {
	var all raster.Region
	var squares []image.Rectangle
	for _, l := range links {
		square := image.Rect(0, 0, cellSide, cellSide).Add(l.at).Add(l.offset.point()).Intersect(bounds)
		if !target.Contains(square.Min.X+cellSide/2, square.Min.Y+cellSide/2) {
			squares, all.Box = append(squares, square), all.Box.Union(square)
		}
	}
	all.Mask = raster.New[uint8](all.Box.Dx(), all.Box.Dy())
	for _, square := range squares {
		for y := square.Min.Y; y < square.Max.Y; y++ {
			for x := square.Min.X; x < square.Max.X; x++ {
				all.Mask.Row(y - all.Box.Min.Y)[x-all.Box.Min.X] = 255 * uint8(count(!target.Contains(x, y)))
			}
		}
	}
	return all
}

// piece is the same for the links of one piece, give or take a pixel.
func (l link) piece() offset { return offset{l.offset.x >> 1, l.offset.y >> 1} }

// pieces counts the links of each piece.
func pieces(links []link) map[offset]int {
	counts := map[offset]int{}
	for _, l := range links {
		counts[l.piece()]++
	}
	return counts
}

// inRows returns the share of the links that run along an axis.
func inRows(links []link) float64 {
	along := 0
	for _, l := range links {
		if l.offset.alongAxis() {
			along++
		}
	}
	return float64(along) / float64(len(links))
}

// inSlantedRows returns the largest share of the links that take short steps both ways along one line.
// A fill takes its pieces from one side; the steps of a drawn slope, or a façade seen
// askew, match to either.
func inSlantedRows(links []link) float64 {
	const tolerance, lopsided, longestStep = 1.5, 4, 40
	most := 0
	for trial := range min(trials, len(links)) {
		heading := links[trial*len(links)/min(trials, len(links))].offset.point()
		reach := tolerance * math.Hypot(float64(heading.X), float64(heading.Y))
		var ways [2]int
		for _, l := range links {
			if d := l.offset.point(); l.offset.length() <= longestStep && math.Abs(float64(heading.X*d.Y-heading.Y*d.X)) <= reach {
				ways[count(heading.X*d.X+heading.Y*d.Y > 0)]++
			}
		}
		if along := ways[0] + ways[1]; lopsided*min(ways[0], ways[1]) >= along {
			most = max(most, along)
		}
	}
	return float64(most) / float64(len(links))
}

// oneMap returns the largest share of the links that one shift, turn and change of size explain.
func oneMap(links []link) float64 {
	const tolerance = 2.5
	point := func(p image.Point) complex128 { return complex(float64(p.X), float64(p.Y)) }
	most := 0
	for trial := range min(trials, len(links)) {
		first := trial * len(links) / min(trials, len(links))
		a, b := links[first], links[(first+len(links)*(2+trial%3)/6)%len(links)]
		// The offset changes by slope times the change of place.
		var slope complex128
		if a.at != b.at {
			slope = point(b.offset.point().Sub(a.offset.point())) / point(b.at.Sub(a.at))
		}
		for _, slope := range []complex128{0, slope} {
			explained := 0
			for _, l := range links {
				miss := point(l.offset.point().Sub(a.offset.point())) - slope*point(l.at.Sub(a.at))
				if math.Abs(real(miss)) <= tolerance && math.Abs(imag(miss)) <= tolerance {
					explained++
				}
			}
			most = max(most, explained)
		}
	}
	return float64(most) / float64(max(len(links), 1))
}
