package clone

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/parallel"
)

// Scale holds the log odds of Model.Odds at which a finding is faint, weak and strong.
// They are set by how many untouched pictures reach them under cross-validation, which
// the training command prints.
var Scale = detect.Scale{Faint: -1, Weak: 0.4, Strong: 2.7}

// Detector finds areas that were copied within an image.
type Detector struct {
	// Model is nil for the one that is built in.
	Model *Model
}

// Name returns "clone".
func (Detector) Name() string { return "clone" }

// smallestImage is the side below which two areas do not fit with room to tell them apart.
const smallestImage = 32

// Detect returns one finding for each copy.
func (d Detector) Detect(ctx context.Context, subject *detect.Subject) (detect.Evidence, error) {
	if size := subject.Image.Bounds().Size(); min(size.X, size.Y) < smallestImage {
		summary := fmt.Sprintf("Copies were not looked for: the image has a side under %d px.", smallestImage)
		return detect.Evidence{Gaps: []detect.Gap{{Reason: detect.TooSmall, Share: 1, Summary: summary}}}, nil
	}
	model := d.Model
	if model == nil {
		model = builtIn()
	}
	s := newScene(subject)
	candidates, unfollowed := s.candidates(ctx)
	links := s.decide(ctx, model, candidates)
	return detect.Evidence{Findings: findings(links), Gaps: s.gaps(unfollowed)}, ctx.Err()
}

const (
	// hopeless is the log odds at a glance below which a candidate is not measured: about 1 to 100.
	hopeless = -4.5
	// mostMeasured bounds the work on an image with very many copies.
	mostMeasured = 120
)

// decide measures the best candidates, and goes on for as long as they prove to be copies.
func (s *scene) decide(ctx context.Context, model *Model, candidates []*Candidate) (links []link) {
	var waiting []link
	for i, c := range candidates {
		// The closest, largest match is always worth a look, however unusual it is.
		if odds := model.Rank.Odds(c.Glance.Values); i == 0 {
			waiting = append(waiting, link{Candidate: c, odds: max(odds, 0)})
		} else if odds > hopeless {
			waiting = append(waiting, link{Candidate: c, odds: odds})
		}
	}
	slices.SortStableFunc(waiting, surestFirst)
	waiting = waiting[:min(len(waiting), mostMeasured)]
	for count := 6 + int(s.megapixels()); count > 0 && ctx.Err() == nil; {
		batch := waiting[:min(count, len(waiting))]
		waiting, count = waiting[len(batch):], 0
		parallel.For(len(batch), func(i int) {
			batch[i].odds = hopeless
			if cues, ok := batch[i].Measure(); ok {
				batch[i].odds = model.Odds(cues.Values, s.chances(batch[i].pair))
			}
			if p := batch[i].pair; batch[i].odds >= Scale.Faint && (s.isIcon(p) || s.isPattern(p)) {
				batch[i].odds = hopeless
			}
		})
		slices.SortStableFunc(batch, surestFirst)
		for _, l := range batch {
			if l.odds < Scale.Faint {
				continue
			}
			if count += 2; !slices.ContainsFunc(links, l.isPartOf) && l.complete(model) {
				links = append(links, l)
			}
		}
	}
	return links
}

func surestFirst(a, b link) int { return cmp.Compare(b.odds, a.odds) }

// mentioned is the least share of the image for which a gap is worth a sentence.
const mentioned = 0.1

func (s *scene) gaps(unfollowed []proposal) (gaps []detect.Gap) {
	if s.plainShare >= mentioned {
		gaps = append(gaps, detect.Gap{Reason: detect.TooFlat, Share: s.plainShare, Summary: fmt.Sprintf(
			"About %.0f %% of the image is blank or drawn rather than photographed; a copy there cannot be told from a repeat.", 100*s.plainShare)})
	}
	if share := s.shareOf(unfollowed); share >= mentioned {
		gaps = append(gaps, detect.Gap{Reason: detect.TooRepetitive, Share: share, Summary: fmt.Sprintf(
			"About %.0f %% of the image repeats itself so often that a copy there may have been missed.", 100*share)})
	}
	return gaps
}

// shareOf returns the share of the image's districts in which a well-supported proposal starts or ends.
func (s *scene) shareOf(proposals []proposal) float64 {
	const wellSupported = 5
	across, down := s.Image.Y.W/districtSide+1, s.Image.Y.H/districtSide+1
	districts := map[int]bool{}
	for _, p := range proposals {
		if p.support < wellSupported {
			break
		}
		for _, end := range []point{p.from(), p.to()} {
			districts[int(end.y)/districtSide*across+int(end.x)/districtSide] = true
		}
	}
	return float64(len(districts)) / float64(across*down)
}
