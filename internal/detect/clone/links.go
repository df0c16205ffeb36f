package clone

import (
	"cmp"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// directed is the log odds from which one end is named as the source: about 3 to 1.
	// Above 2 to 1, naming one end agrees better with the true mask than marking both.
	directed = 1.0
	// company is added to the log odds of the other candidates in an image that has a
	// sure copy: who clones once, clones again. It never changes a verdict.
	company = 1.0
)

// link is a candidate that is taken for a copy.
type link struct {
	*Candidate
	odds float64
	a, b raster.Region
	// direction is the log odds that b is the copy.
	direction float64
}

// complete outlines and directs the link, and reports whether anything is left of it.
func (l *link) complete(model *Model) bool {
	if l.a, l.b = l.Outline(); l.a.Area() < leastArea || l.b.Box.Empty() {
		return false
	}
	l.direction = model.Direction(l.DirectionCues(l.a, l.b).Values)
	return true
}

// alignedWith returns the link's two ends in the order of other's, and whether the same
// transform then relates them.
func (l link) alignedWith(other link) (a, b raster.Region, same bool) {
	const tolerance = 2.5
	at := centreOf(l.pair.box)
	if to := at.through(l.Transform); to.through(other.Transform).distance(at) < tolerance && at.through(other.Transform).distance(to) >= tolerance {
		return l.b, l.a, true
	}
	return l.a, l.b, at.through(other.Transform).distance(at.through(l.Transform)) < tolerance
}

// isPartOf reports whether an earlier link already marks most of this one's cells.
func (l link) isPartOf(earlier link) bool {
	if _, _, same := l.alignedWith(earlier); !same {
		return false
	}
	marked := 0
	for _, p := range l.Points() {
		if earlier.a.Contains(p.X, p.Y) || earlier.b.Contains(p.X, p.Y) {
			marked++
		}
	}
	return marked >= len(l.pair.cells)*8/10
}

// joinPieces makes one link of neighbouring pieces that moved together.
func joinPieces(links []link) (joined []link) {
	const gap = 32
	for _, l := range links {
		i := slices.IndexFunc(joined, func(whole link) bool {
			a, _, same := l.alignedWith(whole)
			return same && a.Box.Inset(-gap).Overlaps(whole.a.Box)
		})
		if i < 0 {
			joined = append(joined, l)
			continue
		}
		a, b, _ := l.alignedWith(joined[i])
		joined[i].a, joined[i].b = joined[i].a.Union(a), joined[i].b.Union(b)
	}
	return joined
}

// findings reports each copy once. Where one source was pasted many times, every two
// pastes are linked too; the links with the clearest direction are those to the source.
func findings(links []link) (all []detect.Finding) {
	slices.SortStableFunc(links, surestFirst)
	links = joinPieces(links)
	sure := 0
	for sure < len(links) && links[sure].odds >= Scale.Strong {
		sure++
	}
	slices.SortStableFunc(links[:sure], func(a, b link) int { return cmp.Compare(math.Abs(b.direction), math.Abs(a.direction)) })
	var marked []raster.Region
	isNew := func(end raster.Region) bool {
		// One outline of a place may have spread into flat surroundings, to a few times its size.
		area := end.Area()
		return !slices.ContainsFunc(marked, func(earlier raster.Region) bool {
			shared := end.Overlap(earlier)
			return shared > area/4 && shared >= min(area, earlier.Area())*6/10
		})
	}
	for i, l := range links {
		// A doubtful link that starts in a sure copy is more likely a look-alike of it.
		if newA, newB := isNew(l.a), isNew(l.b); !newA && !newB || l.odds < Scale.Weak && newA != newB {
			continue
		}
		if marked = append(marked, l.a, l.b); sure > 0 && i >= sure {
			l.odds = min(l.odds+company, Scale.Strong)
		}
		all = append(all, l.finding())
	}
	return all
}

func (l link) finding() detect.Finding {
	likelier, other := l.oneWay(l.a, l.b, l.pair.fit), l.oneWay(l.b, l.a, l.pair.inverse())
	if l.direction < 0 {
		likelier, other = other, likelier
	}
	likelier.Undirected, likelier.Reverse = math.Abs(l.direction) < directed, &other
	return likelier
}

func (l link) oneWay(source, target raster.Region, change fit) detect.Finding {
	f := detect.Finding{Score: Scale.Score(l.odds), Source: source, Target: target, Transform: &change.transform}
	middle := centreOf(source.Box).pixel()
	level := float64(l.scene.Image.Y.Row(middle.Y)[middle.X])
	f.Summary = summarise(f, change.gain*level+change.offset-level)
	return f
}
