package clone

import (
	"cmp"
	"context"
	"image"
	"iter"
	"slices"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// Matches back each other up within about a district, and each district keeps
	// only its best few. That bounds the work on an image where everything matches.
	districtSide, districtMatches = 32, 10
	// leastSupport admits one good keypoint match alone, or a few weak ones.
	leastSupport = 0.6
	// anchorSupport discounts anchors, which are more and say less than keypoints. Coarse ones
	// match along edges most of all, and count for still less.
	anchorSupport = 0.6
)

// ballot holds one kind of matches, both ways round, by the district that they start in.
type ballot struct {
	districts    [][]match
	across, down int
	side         float32
	// turning says that the matches may turn and scale, and are less exact for it.
	turning bool
}

func newBallot(matches []match, size image.Point, side int, turning bool) *ballot {
	b := &ballot{across: size.X/side + 1, down: size.Y/side + 1, side: float32(side), turning: turning}
	b.districts = make([][]match, b.across*b.down)
	room := make([]match, len(b.districts)*districtMatches)
	for i := range b.districts {
		b.districts[i] = room[i*districtMatches:][:0]
	}
	for _, m := range matches {
		b.add(m)
		b.add(m.reversed())
	}
	return b
}

func (b *ballot) add(m match) {
	district := &b.districts[int(m.y/b.side)*b.across+int(m.x/b.side)]
	if len(*district) < districtMatches {
		*district = append(*district, m)
		return
	}
	weakest := &(*district)[0]
	for i := range *district {
		if (*district)[i].weight < weakest.weight {
			weakest = &(*district)[i]
		}
	}
	if m.weight > weakest.weight {
		*weakest = m
	}
}

// backers yields the other matches near m that agree with it.
func (b *ballot) backers(m *match) iter.Seq[*match] {
	column, row := int(m.x/b.side), int(m.y/b.side)
	l := m.linear
	area := (l[0]*l[0] + l[1]*l[1] + l[2]*l[2] + l[3]*l[3]) / 2
	// The square of the error that is allowed: a fixed part, and one that grows with distance.
	fixed, growing := float32(int(2)<<(2*m.level)), float32(0.002)
	if b.turning {
		fixed, growing = 3*fixed, 0.08*area
	}
	return func(yield func(*match) bool) {
		for y := max(row-1, 0); y <= min(row+1, b.down-1); y++ {
			for _, district := range b.districts[y*b.across+max(column-1, 0) : y*b.across+min(column+2, b.across)] {
				for i := range district {
					other := &district[i]
					dx, dy := other.x-m.x, other.y-m.y
					ex, ey, apart := m.u+l[0]*dx+l[1]*dy-other.u, m.v+l[2]*dx+l[3]*dy-other.v, dx*dx+dy*dy
					if ex*ex+ey*ey > fixed+growing*apart || apart < 2 {
						continue
					}
					var differs float32
					for k, v := range other.linear {
						differs += (v - l[k]) * (v - l[k])
					}
					if differs < 0.5*area && !yield(other) {
						return
					}
				}
			}
		}
	}
}

// proposal is a match that may belong to a copy.
type proposal struct {
	*match
	ballot *ballot
	// support is its weight and its backers'.
	support float32
}

// propose returns the matches worth a closer look, the best supported first.
func (s *scene) propose(ctx context.Context) []proposal {
	var lists [anchorLevels + 1][]proposal
	size := s.Image.Bounds().Size()
	parallel.For(len(lists), func(i int) {
		if i == 0 {
			lists[i] = newBallot(s.keypointMatches(ctx), size, districtSide, true).proposals()
		} else {
			lists[i] = newBallot(s.anchorMatches(ctx, i-1), size, districtSide<<(i-1)*3/4, false).proposals()
		}
	})
	all := slices.Concat(lists[:]...)
	slices.SortStableFunc(all, func(a, b proposal) int { return cmp.Compare(b.support, a.support) })
	return all
}

func (b *ballot) proposals() []proposal {
	var all []proposal
	for _, district := range b.districts {
		for i := range district {
			p := proposal{&district[i], b, district[i].weight}
			if p.x+p.y > p.u+p.v {
				continue // its reverse stands for it
			}
			for backer := range b.backers(p.match) {
				p.support += min(backer.weight, 3)
			}
			if !b.turning {
				p.support *= anchorSupport / float32(1+p.level)
			}
			if p.support >= leastSupport {
				all = append(all, p)
			}
		}
	}
	return all
}

// estimate returns the proposal's matches, and the map that fits them best while
// staying near to the turn and scale that they have on average.
func (p proposal) estimate() (matches []*match, m raster.Affine) {
	matches = slices.AppendSeq([]*match{p.match}, p.ballot.backers(p.match))
	var from, to point
	n := float64(len(matches))
	for _, c := range matches {
		from, to = point{from.x + float64(c.x)/n, from.y + float64(c.y)/n}, point{to.x + float64(c.u)/n, to.y + float64(c.v)/n}
	}
	// A match's own turn and scale count as much as a neighbour would at this distance, squared.
	trust := float64(int(30) << (2 * p.level))
	var spread, cross raster.Affine
	for _, c := range matches {
		x, y, u, v := float64(c.x)-from.x, float64(c.y)-from.y, float64(c.u)-to.x, float64(c.v)-to.y
		spread = raster.Affine{spread[0] + x*x + trust, spread[1] + x*y, 0, spread[3] + x*y, spread[4] + y*y + trust, 0}
		cross = raster.Affine{
			cross[0] + u*x + trust*float64(c.linear[0]), cross[1] + u*y + trust*float64(c.linear[1]), 0,
			cross[3] + v*x + trust*float64(c.linear[2]), cross[4] + v*y + trust*float64(c.linear[3]), 0,
		}
	}
	return matches, raster.Shift(-from.x, -from.y).Then(spread.Inverse()).Then(cross).Then(raster.Shift(to.x, to.y))
}
