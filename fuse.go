package pentimento

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// samePlace is the share of the smaller of two areas that must lie in the
	// other for them to be one place.
	samePlace = 0.4
	// backing discounts a second detector's score, since the detectors see the
	// same pixels and their mistakes are not independent. With it two findings
	// must score about 0.8 each to make a Strong one.
	backing = 0.65
)

// sighting is one detector's finding.
type sighting struct {
	detect.Finding
	detector string
}

// isCopy reports whether one transform takes the source to the target.
func (r sighting) isCopy() bool { return r.Transform != nil }

// restsOnLikeness is true of a copy, and of a hole that was filled with pieces from elsewhere.
func (r sighting) restsOnLikeness() bool { return !r.Source.Box.Empty() }

// place is what all detectors say about one area, in the words of one of them.
type place struct {
	sighting
	also []string
}

// fuse joins the findings of different detectors that mark the same area, and
// returns the places with the strongest first.
func fuse(detectors []string, evidence []detect.Evidence, subject *detect.Subject) []place {
	var sightings []sighting
	for i, e := range evidence {
		for _, finding := range e.Findings {
			sightings = append(sightings, sighting{finding, detectors[i]})
		}
	}
	all := slices.Clone(sightings)
	sightings = slices.DeleteFunc(sightings, func(r sighting) bool { return slices.ContainsFunc(all, r.mistakes) })
	for i, r := range sightings {
		r = r.directedBy(sightings)
		r.Target, r.Source = subject.Allowed(r.Target), subject.Allowed(r.Source)
		sightings[i] = r
	}
	sightings = slices.DeleteFunc(sightings, func(r sighting) bool { return r.Score < detect.Faint || r.Target.Box.Empty() })
	// The largest area of each grade comes first, so that a hole gathers the pieces that it was filled with.
	slices.SortStableFunc(sightings, func(a, b sighting) int {
		return cmp.Or(cmp.Compare(grade(b.Score), grade(a.Score)), b.Target.Area()-a.Target.Area())
	})
	var groups [][]sighting
	for _, r := range sightings {
		i := slices.IndexFunc(groups, func(group []sighting) bool { return group[0].detector != r.detector && meet(group[0].Target, r.Target) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	places := make([]place, len(groups))
	for i, group := range groups {
		places[i] = join(group)
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(b.Score, a.Score) })
	return places
}

// grade counts the verdicts above no-evidence that a score reaches.
func grade(score float64) int {
	return slices.Index([]Verdict{NoEvidence, Suspicious, Tampered}, verdictFor(score))
}

func meet(a, b raster.Region) bool {
	shared := a.Overlap(b)
	return shared > 0 && float64(shared) >= samePlace*float64(min(a.Area(), b.Area()))
}

// accountsFor reports whether one end of a copy is about all that another finding marks.
// A hole may be filled with one large piece and some small ones, so it must be covered better.
func accountsFor(end raster.Region, other sighting) bool {
	share := 0.5
	if other.restsOnLikeness() {
		share = 0.75
	}
	return float64(end.Overlap(other.Target)) >= share*float64(other.Target.Area())
}

// mistakes reports whether r takes a plain copy's source, or both its ends, for a filled hole.
func (r sighting) mistakes(copied sighting) bool {
	if r.isCopy() || !r.restsOnLikeness() || !copied.isCopy() || grade(copied.Score) == 0 || grade(copied.Score) < grade(r.Score) {
		return false
	}
	area, onSource, onTarget := r.Target.Area(), r.Target.Overlap(copied.Source), r.Target.Overlap(copied.Target)
	return 2*(onSource+onTarget) >= area && 5*onSource >= area && (!copied.Undirected || 5*onTarget >= area)
}

// directedBy settles which end of a copy is the altered one, where other detectors mark just one of them.
func (r sighting) directedBy(others []sighting) sighting {
	if r.Reverse == nil {
		return r
	}
	marked := func(end raster.Region) bool {
		return slices.ContainsFunc(others, func(other sighting) bool {
			return other.detector != r.detector && other.Score >= detect.Weak && meet(other.Target, end)
		})
	}
	switch target, source := marked(r.Target), marked(r.Source); {
	case target == source:
		return r
	case source:
		r.Finding = *r.Reverse
	}
	r.Undirected = false
	return r
}

// join makes one place of sightings, of which the first is the largest of the highest grade.
func join(group []sighting) place {
	p, best := place{sighting: group[0]}, map[string]float64{}
	for _, r := range group {
		// Real repeats give likeness too, so it counts once.
		kind := r.detector
		if r.restsOnLikeness() {
			kind = "likeness"
		}
		best[kind] = max(best[kind], r.Score)
		// A copy that accounts for most of the area has the exact outline, and the plainest words.
		if !p.isCopy() && r.isCopy() && r.Score >= detect.Weak && accountsFor(r.Target, p.sighting) {
			p.sighting = r
		}
	}
	for _, r := range group {
		if r.detector != p.detector && !slices.Contains(p.also, r.detector) {
			p.also = append(p.also, r.detector)
		}
		if !p.isCopy() && r.Score >= detect.Strong {
			p.Target, p.Source = p.Target.Union(r.Target), p.Source.Union(r.Source)
		}
	}
	scores := slices.Sorted(maps.Values(best))
	p.Score = scores[len(scores)-1]
	for _, score := range scores[:len(scores)-1] {
		p.Score += (1 - p.Score) * backing * score
	}
	return p
}
