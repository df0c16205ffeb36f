package clone

import (
	"math"

	"github.com/pentimento/pentimento/internal/raster"
)

// rivalCues: a copy stands alone, while windows and tiles come in rows, and in
// pictures that are full of other repeats.
func (s *scene) rivalCues(cues *Cues, p *pair, all []*pair) {
	cues.addLog("third copy", s.thirdCopy(p), 0.01)
	ends := p.ends()
	var telling, rivalTelling, rivals float64
	closestRival, closestOther, bestOther := mostMisfit, mostMisfit, -2.0
	for _, other := range all {
		telling += other.telling
		if other == p || other.telling < min(p.telling/4, 20) {
			continue
		}
		switch other.sharedEnds(ends) {
		case 0:
			closestOther, bestOther = min(closestOther, other.misfit), max(bestOther, other.promise())
		case 1:
			rivals, rivalTelling, closestRival = rivals+1, rivalTelling+other.telling, min(closestRival, other.misfit)
		}
	}
	cues.addLog("share of all matching", p.telling/telling, 0)
	cues.addLog("rivals", rivals, 1)
	cues.addLog("rivals' telling", rivalTelling/p.telling, 0.1)
	cues.addLog("closest rival", closestRival, 0.01)
	cues.addLog("closest other", closestOther, 0.01)
	cues.add("lead over others", p.promise()-bestOther)
}

func (p *pair) ends() [2]point {
	return [2]point{centreOf(p.box), centreOf(p.box).through(p.transform)}
}

// sharedEnds counts the points that lie at either end of the pair.
func (p *pair) sharedEnds(points [2]point) (count int) {
	a := p.box.Inset(-cellSide)
	b := p.transform.Cover(a)
	for _, at := range points {
		if at.pixel().In(a) || at.pixel().In(b) {
			count++
		}
	}
	return count
}

// thirdCopy looks where a lattice would put A again: one step further, one step back,
// and part of the way. It returns the least residual there, as a share of the signal.
func (s *scene) thirdCopy(p *pair) float64 {
	centres := spread(p.tellingCentres(), 6)
	m, least := p.transform, 2.0
	part := func(share float64) (between raster.Affine) {
		for i, same := range raster.Scale(1, 1) {
			between[i] = same + share*(m[i]-same)
		}
		return between
	}
	g, release := s.grower()
	defer release()
	for _, transform := range []raster.Affine{m.Then(m), m.Inverse(), part(1. / 2), part(1. / 3)} {
		f, middle := fit{transform, 1, 0}, centres[len(centres)/2]
		if to := middle.through(transform); !f.plausible() || !s.usable(to) || to.distance(middle) < minShift {
			continue
		}
		f, ok := g.aligner.align(s, p.level, centres, f, 3)
		if !ok {
			continue
		}
		var logShare float64
		for _, at := range centres {
			c := s.compareCell(at, p.level, f)
			logShare += math.Log((c.residual+0.03)/(c.signal+0.03)) / float64(len(centres))
		}
		least = min(least, math.Exp(logShare))
	}
	return least
}
