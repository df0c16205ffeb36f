package pentimento

import (
	"fmt"
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

// conclude turns what the detectors found into one result.
func conclude(subject *detect.Subject, detectors []string, evidence []detect.Evidence) *Result {
	size := subject.Image.Bounds().Size()
	result := &Result{
		Width: size.X, Height: size.Y, Version: Version, Verdict: NoEvidence,
		Findings: []Finding{}, Detectors: detectors, Unexamined: gaps(subject, detectors, evidence),
	}
	places := fuse(detectors, evidence, subject)
	if len(places) > 0 {
		result.Score, result.Verdict = rounded(places[0].Score), verdictFor(places[0].Score)
	}
	var marked []place
	for _, p := range places {
		if p.Score >= detect.Weak {
			result.Findings = append(result.Findings, p.finding())
		}
		if p.Score >= detect.Weak && verdictFor(p.Score) == result.Verdict {
			marked = append(marked, p)
		}
	}
	result.Mask, result.Heat = maskOf(marked, size), heatOf(places, evidence, size)
	return result
}

func verdictFor(score float64) Verdict {
	switch {
	case score >= detect.Strong:
		return Tampered
	case score >= detect.Weak:
		return Suspicious
	}
	return NoEvidence
}

// rounded keeps three decimals. It rounds down, so that a score never seems to
// have reached a verdict that it has not, nor certainty.
func rounded(score float64) float64 { return min(math.Floor(score*1000+1e-9), 999) / 1000 }

func boxOf(r image.Rectangle) Box { return Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

func (p place) finding() Finding {
	finding := Finding{
		Detector: p.detector, Also: p.also, Score: rounded(p.Score), Box: boxOf(p.Target.Box),
		Undirected: p.Undirected, Transform: (*[6]float64)(p.Transform), Summary: p.Summary,
	}
	if p.Undirected {
		finding.Summary += " Either of the two may be the original."
	}
	if !p.Source.Box.Empty() {
		finding.Source = new(boxOf(p.Source.Box))
	}
	return finding
}

func gaps(subject *detect.Subject, detectors []string, evidence []detect.Evidence) []Gap {
	var all []Gap
	if ignored := (raster.Region{Mask: subject.Ignore}).Area(); ignored > 0 {
		share := float64(ignored) / float64(len(subject.Ignore.Pix))
		summary := fmt.Sprintf("%.3g %% of the image was left out on request.", math.Ceil(1000*share)/10)
		all = append(all, Gap{Reason: "ignored", Share: math.Round(1000*share) / 1000, Summary: summary})
	}
	for i, e := range evidence {
		for _, gap := range e.Gaps {
			all = append(all, Gap{detectors[i], string(gap.Reason), math.Round(1000*gap.Share) / 1000, gap.Summary})
		}
	}
	return all
}

func maskOf(places []place, size image.Point) *image.Gray {
	if len(places) == 0 {
		return nil
	}
	mask := raster.New[uint8](size.X, size.Y)
	for _, p := range places {
		p.Target.Paint(mask, MaskAltered)
		if p.Undirected {
			p.Source.Paint(mask, MaskAltered)
		} else {
			p.Source.Paint(mask, MaskSource)
		}
	}
	return raster.Gray(mask)
}

// heatCell is the side of the square of the image that one pixel of its heat map covers.
const heatCell = 8

// heatOf returns the highest score that any detector or finding gives each cell.
func heatOf(places []place, evidence []detect.Evidence, size image.Point) *image.Gray {
	heat := raster.New[uint8]((size.X+heatCell-1)/heatCell, (size.Y+heatCell-1)/heatCell)
	for _, e := range evidence {
		if e.Heat.Empty() {
			continue
		}
		for i, level := range e.Heat.Stretched(heat.W, heat.H).Pix {
			heat.Pix[i] = max(heat.Pix[i], level)
		}
	}
	toCells := raster.Shift(0.5, 0.5).Then(raster.Scale(1./heatCell, 1./heatCell)).Then(raster.Shift(-0.5, -0.5))
	for _, p := range places {
		p.Target.Mapped(toCells, heat.Bounds()).Paint(heat, uint8(255*p.Score))
		if p.Undirected {
			p.Source.Mapped(toCells, heat.Bounds()).Paint(heat, uint8(255*p.Score))
		}
	}
	return raster.Gray(heat)
}
