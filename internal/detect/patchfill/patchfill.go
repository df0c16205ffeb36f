package patchfill

import (
	"context"
	"fmt"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// minSide has room for the largest window and its neighbours.
	minSide = 72
	// unsure is the most that a hole scores without the pieces that make a mosaic.
	// It is enough to back up another detector.
	unsure = 0.75
	// minPieces is the fewest pieces of a mosaic.
	minPieces = 2
	// heavyStep, at the lowest frequencies, is that of JPEG quality 65. From there on
	// most fills are missed.
	heavyStep = 8
	// flatGrain is the grain, in thirds of a level, under which a cell has nothing to match by.
	flatGrain = 0.5
	// worthMention is the least share of the image that is reported as a gap.
	worthMention = 0.25
)

// scale turns a hole's evidence into a score. Of some 1,200 untouched images that the networks
// had not seen, none that the rules of describe let through reached Weak. The margin up to
// Strong is for the next kind of real repeat that no rule knows yet.
var scale = detect.Scale{Faint: 1, Weak: 1.9, Strong: 3}

// Detector is the detector "patch-fill".
type Detector struct{}

// Name implements [detect.Detector].
func (Detector) Name() string { return "patch-fill" }

// Detect implements [detect.Detector].
func (Detector) Detect(ctx context.Context, subject *detect.Subject) (detect.Evidence, error) {
	bounds := subject.Image.Bounds()
	if min(bounds.Dx(), bounds.Dy()) < minSide {
		gap := detect.Gap{Reason: detect.TooSmall, Share: 1, Summary: "The image is too small to hold a fill and the pieces that it was made of."}
		return detect.Evidence{Gaps: []detect.Gap{gap}}, ctx.Err()
	}
	m, p := builtIn(), newPlanes(subject.Image.Y, subject.JPEG)
	defer p.release()
	hunches, err := m.hunches(ctx, p, subject)
	if err != nil {
		return detect.Evidence{}, err
	}
	where := shortlist(bounds, hunches, worthALook, 1)
	for round := 0; ; round++ {
		s := p.survey(ctx, hunches, where)
		odds, err := m.judge(ctx, s, subject)
		if err != nil {
			return detect.Evidence{}, err
		}
		holes := s.findHoles(odds)
		if next, cut := where.around(holes); cut && round < growRounds {
			where = next
			continue
		}
		evidence := detect.Evidence{Gaps: p.gaps(subject.JPEG), Heat: heat(odds)}
		for _, h := range holes {
			if f := describe(subject, h, odds); !f.Target.Box.Empty() {
				evidence.Findings = append(evidence.Findings, f)
			}
		}
		return evidence, nil
	}
}

// heat shows the odds. A cell alone is never more than faint.
func heat(odds raster.Floats) raster.Bytes {
	levels := raster.New[uint8](odds.W, odds.H)
	simd.Narrow(levels.Pix, odds.Pix, 10, 20)
	for i, level := range levels.Pix {
		levels.Pix[i] = min(level, 255*detect.Faint)
	}
	return levels
}

func describe(subject *detect.Subject, h hole, odds raster.Floats) detect.Finding {
	f := detect.Finding{Score: scale.Score(h.evidence), Target: subject.Allowed(h.pixels(odds, subject.Image.Bounds()))}
	f.Source = subject.Allowed(sources(h.links, f.Target, subject.Image.Bounds()))
	size := fmt.Sprintf("A %d × %d px area", f.Target.Box.Dx(), f.Target.Box.Dy())
	switch {
	case len(h.links) < minPieces:
		f.Score = min(f.Score, unsure)
		f.Summary = size + " looks like a blend of pieces from elsewhere in the image, but they cannot be traced."
	case h.isPlainCopy():
		// A plain copy is the clone detector's to judge.
		f.Score = min(f.Score, unsure)
		f.Summary = size + " repeats another part of the image."
	case max(inRows(h.links), inSlantedRows(h.links)) >= inRowsShare:
		f.Score = min(f.Score, unsure)
		f.Summary = size + " repeats its surroundings in rows and columns, as a fill may, but also a manufactured thing."
	default:
		f.Summary = fmt.Sprintf("%s is a mosaic: about %d pieces of it repeat other parts of the image, as content-aware fill or a clone brush leaves them.", size, len(pieces(h.links)))
	}
	return f
}

func (p *planes) gaps(file *detect.JPEG) (gaps []detect.Gap) {
	if file != nil && file.Steps[1] >= heavyStep {
		gaps = append(gaps, detect.Gap{Reason: detect.TooCompressed, Share: 1, Summary: "JPEG compression this heavy hides most fills that are made of small pieces."})
	}
	const side, probes = squareSide, 12
	flat := 0
	for i := range probes * probes {
		w := p.centred((2*(i%probes)+1)*p.Y.W/(2*probes), (2*(i/probes)+1)*p.Y.H/(2*probes), side)
		if least, _ := p.roughness(p.grain, w); least < flatGrain*side*side {
			flat++
		}
	}
	if share := float64(flat) / (probes * probes); share >= worthMention {
		gaps = append(gaps, detect.Gap{Reason: detect.TooFlat, Share: share, Summary: fmt.Sprintf("%.0f %% of the image is so flat that one piece of it is like any other.", 100*share)})
	}
	return gaps
}
