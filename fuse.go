package pentimento

import (
	"cmp"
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

// place is what all detectors say about one area. Its Finding is the strongest one's.
type place struct {
	detect.Finding
	detector string
	also     []string
}

// fuse joins the findings of different detectors that mark the same area, and
// returns the places with the strongest first.
func fuse(detectors []string, evidence []detect.Evidence, ignored raster.Region) []place {
	var single, places []place
	for i, e := range evidence {
		for _, finding := range e.Findings {
			if !ignored.Box.Empty() {
				finding.Target, finding.Source = finding.Target.Without(ignored), finding.Source.Without(ignored)
			}
			if finding.Score >= detect.Faint && !finding.Target.Box.Empty() {
				single = append(single, place{Finding: finding, detector: detectors[i]})
			}
		}
	}
	strongestFirst := func(a, b place) int { return cmp.Compare(b.Score, a.Score) }
	slices.SortStableFunc(single, strongestFirst)
	for _, next := range single {
		if i := slices.IndexFunc(places, next.coincides); i >= 0 {
			places[i].absorb(next)
		} else {
			places = append(places, next)
		}
	}
	slices.SortStableFunc(places, strongestFirst)
	return places
}

func (p place) coincides(other place) bool {
	return p.detector != other.detector && meet(p.Target, other.Target)
}

func meet(a, b raster.Region) bool {
	shared := a.Overlap(b)
	return shared > 0 && float64(shared) >= samePlace*float64(min(a.Area(), b.Area()))
}

func (p *place) absorb(weaker place) {
	if !slices.Contains(p.also, weaker.detector) {
		p.also = append(p.also, weaker.detector)
		p.Score += (1 - p.Score) * backing * weaker.Score
	}
	if weaker.Score >= detect.Strong {
		p.Target = p.Target.Union(weaker.Target)
	}
	if p.Source.Box.Empty() {
		p.Source, p.Transform = weaker.Source, weaker.Transform
	}
}
