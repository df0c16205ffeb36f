package clone

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/pentimento/pentimento/internal/raster"
)

// lead is a transform that has been followed within a box of A.
type lead struct {
	transform raster.Affine
	box       image.Rectangle
}

// explains reports whether the lead covers a match from one point to another, either way round.
func (l lead) explains(from, to point, tolerance float64) bool {
	return from.pixel().In(l.box) && from.through(l.transform).distance(to) < tolerance ||
		to.pixel().In(l.box) && to.through(l.transform).distance(from) < tolerance
}

// search is the outcome of following the proposals.
type search struct {
	// pairs has the most promising first.
	pairs []*pair
	// unfollowed holds the proposals that were left when the work ran out.
	unfollowed []proposal
}

var growers = sync.Pool{New: func() any { return new(grower) }}

// grower returns a grower for the scene, to be released after use.
func (s *scene) grower() (g *grower, release func()) {
	g = growers.Get().(*grower)
	g.scene, g.compared = s, 0
	return g, func() {
		g.scene = nil
		growers.Put(g)
	}
}

// grownFurther returns the pair with up to about most cells, and leaves p as it is.
func (s *scene) grownFurther(p *pair, most int) *pair {
	g, release := s.grower()
	defer release()
	if further := *p; !p.finished && g.grow(&further, most) {
		return &further
	}
	return p
}

// follow grows the proposals into pairs, in order, until it has done work in
// proportion to the image's size.
func (s *scene) follow(ctx context.Context, proposals []proposal) (found search) {
	g, release := s.grower()
	defer release()
	var leads []lead
	budget := leastBudget + int(budgetPerMegapixel*s.megapixels())
	for i, p := range proposals {
		from, to, tolerance := p.from(), p.to(), float64(int(3)<<p.level)
		if slices.ContainsFunc(leads, func(l lead) bool { return l.explains(from, to, tolerance) }) {
			continue
		}
		if g.compared > budget || len(leads) >= mostLeads || ctx.Err() != nil {
			found.unfollowed = proposals[i:]
			break
		}
		grown, ok := g.probe(p)
		if !ok || !g.grow(grown, trialCells) {
			_, transform := p.estimate()
			leads = append(leads, lead{transform, image.Rectangle{Min: from.pixel(), Max: from.pixel()}.Inset(-districtSide / 2)})
			continue
		}
		next := lead{grown.transform, grown.box.Inset(-grown.cellSpan())}
		if !grown.finished {
			next.box = s.Image.Bounds()
		}
		leads = append(leads, next)
		found.add(grown, next)
	}
	slices.SortStableFunc(found.pairs, func(a, b *pair) int { return cmp.Compare(b.promise(), a.promise()) })
	return found
}

const (
	// The budget is in cells compared: enough to cover the image more than twice.
	leastBudget, budgetPerMegapixel = 5000, 40_000
	// trialCells is enough of a pair to judge it by. Only a copy is grown further.
	trialCells = 160
	// mostLeads keeps the check of each proposal against all leads from growing quadratically.
	mostLeads = 1000
)

// add keeps the new pair, unless it is an earlier one over again and no better.
func (found *search) add(grown *pair, covered lead) {
	for i, earlier := range found.pairs {
		at := earlier.cells[0].at
		if covered.explains(at, at.through(earlier.transform), 1.5) {
			if grown.squares > earlier.squares {
				found.pairs[i] = grown
			}
			return
		}
	}
	found.pairs = append(found.pairs, grown)
}

// promise ranks pairs for the costlier cues: a close match counts for more than a large one.
func (p *pair) promise() float64 {
	if p.perfect {
		return math.Log(p.squares) + 5
	}
	return math.Log(p.squares) + math.Log(p.squares/p.telling) - math.Log(p.misfit+0.03)/2
}
