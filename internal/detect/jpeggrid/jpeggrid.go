package jpeggrid

import (
	"context"
	"fmt"
	"image"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// minSide is the narrowest image with enough blocks to show a lattice.
	minSide = 64
	// minExtent is the fewest blocks that count as a compressed photo.
	minExtent = 64
	// outlineLevel draws an area's outline in by about a third of a block, because a
	// few altered pixels are enough to spoil one.
	outlineLevel = 0.65
	// maxAltered is the most blocks that are off for each that is on. With more, it
	// is the compressed part that was added.
	maxAltered = 3
	// minRenewed separates areas that were scaled from those that were painted.
	minRenewed = 0.38
	// worthMention is the least share of the image that is reported as a gap.
	worthMention = 0.25
)

// scale turns an area's nats into a score. The bound alone would allow Strong at
// log 800 = 6.7; the rest is a margin for blocks that fail together.
var scale = detect.Scale{Faint: -6, Weak: 8, Strong: 20}

// Detector is the detector "jpeg-grid".
type Detector struct{}

// Name implements [detect.Detector].
func (Detector) Name() string { return "jpeg-grid" }

// Detect implements [detect.Detector].
func (Detector) Detect(ctx context.Context, subject *detect.Subject) (detect.Evidence, error) {
	luma := subject.Image.Y
	if min(luma.W, luma.H) < minSide {
		return unexamined(detect.TooSmall, "The image is too small to show the trace of a JPEG compression."), ctx.Err()
	}
	costs, last := originCosts(luma), lastCompression(subject.JPEG)
	l := findLattice(luma, &costs, last)
	if l == nil {
		return noTrace(subject.JPEG), ctx.Err()
	}
	evidence := examine(ctx, subject, l)
	// A JPEG that was converted to another format has lost its header, but not its history.
	if last == nil && len(evidence.Findings) == 0 && l.exact() {
		if older := findLattice(luma, &costs, l.asLast()); older != nil {
			if deeper := examine(ctx, subject, older); len(deeper.Findings) > 0 {
				evidence = deeper
			}
		}
	}
	return evidence, ctx.Err()
}

func lastCompression(file *detect.JPEG) *compression {
	if file == nil {
		return nil
	}
	last := &compression{origin: image.Pt(file.GridX, file.GridY)}
	for k, step := range file.Steps {
		last.steps[k] = unit * int(step)
	}
	return last
}

// findLattice returns the clearest lattice that is older than last, or nil.
func findLattice(luma raster.Bytes, costs *[side][side]float32, last *compression) *lattice {
	var best *lattice
	for _, origin := range likelyOrigins(costs, last) {
		if l := fitLattice(luma, origin, last); l.found() && (best == nil || l.clarity() > best.clarity()) {
			best = l
		}
	}
	if best == nil {
		return nil
	}
	if best.refine(); !best.found() {
		return nil
	}
	return best
}

func examine(ctx context.Context, subject *detect.Subject, l *lattice) detect.Evidence {
	m := mapBlocks(ctx, subject, l)
	extent := m.extent()
	areas, sound := m.findAreas(extent)
	if !sound || extent.Dx()*extent.Dy() < minExtent {
		return unexamined(detect.NoTrace, "The trace of an earlier JPEG compression is too faint or patchy to show where it is missing.")
	}
	on := 0
	for _, odds := range m.odds.Pix {
		if odds < -decided {
			on++
		}
	}
	evidence := detect.Evidence{Heat: raster.New[uint8](m.odds.W, m.odds.H)}
	examined := on
	for _, a := range areas {
		if scale.Score(a.nats) < detect.Faint || a.isPanel(extent) || a.off > maxAltered*on {
			continue
		}
		if finding := m.describe(subject, a, extent); !finding.Target.Box.Empty() {
			evidence.Findings = append(evidence.Findings, finding)
			a.blocks.Paint(evidence.Heat, uint8(255*finding.Score))
			examined += a.blocks.Area()
		}
	}
	if share := 1 - float64(examined)/float64(len(m.odds.Pix)); share >= worthMention {
		evidence.Gaps = []detect.Gap{{Reason: detect.TooFlat, Share: share, Summary: fmt.Sprintf(
			"%.0f %% of the image is too flat, too dark or too bright to show the trace of its earlier JPEG compression.", 100*share)}}
	}
	return evidence
}

func (m *blockMap) describe(subject *detect.Subject, a area, extent image.Rectangle) detect.Finding {
	blocks := a.blocks
	if a.nats >= scale.Strong && !blocks.Box.In(extent.Inset(1)) {
		// So large an edit may have left no lattice at all along a side of the image.
		for _, whole := range m.wholeOutline() {
			if whole.Overlap(a.blocks) > 0 {
				blocks = blocks.Union(whole)
			}
		}
	}
	target := subject.Allowed(blocks.Enlarged(side, m.lattice.origin, outlineLevel, subject.Image.Bounds()))
	finding := detect.Finding{Score: scale.Score(a.nats), Target: target}
	size := fmt.Sprintf("A %d × %d px area", target.Box.Dx(), target.Box.Dy())
	if shift := m.displacement(a); shift != (image.Point{}) {
		finding.Summary = fmt.Sprintf("%s carries the 8 px blocks of an earlier JPEG compression %d px to the right of and %d px below "+
			"where the rest of the image has them, as a pasted piece does.", size, shift.X, shift.Y)
		return finding
	}
	finding.Summary = fmt.Sprintf("%s lacks the trace of an earlier JPEG compression that the rest of the image has: "+
		"%d of its 8 px blocks were changed after that compression.", size, a.off)
	switch {
	case a.drawn:
		finding.Score = detect.Faint
		finding.Summary += " It looks like added lettering or drawing."
	case m.renewed(a.blocks) < minRenewed:
		finding.Score = detect.Faint
		finding.Summary += " It may only have been brightened or darkened."
	case paletted(subject.Image):
		finding.Score = detect.Faint
		finding.Summary += " The reduction to a palette of colours may have done that."
	case (area{blocks: blocks}).isPanel(m.odds.Bounds()):
		finding.Score = detect.Faint
		finding.Summary += " It looks like another panel of a collage."
	case a.mayBeStamp(extent):
		finding.Score = min(finding.Score, detect.Weak)
		finding.Summary += " By its place or its shape, it may be a stamp or a watermark."
	}
	return finding
}

func noTrace(file *detect.JPEG) detect.Evidence {
	// From this step at the lowest frequencies, about quality 80, few earlier compressions were heavier.
	const heavyStep = 5
	if file != nil && file.Steps[1] >= heavyStep {
		return unexamined(detect.TooCompressed, "The file's own JPEG compression would hide the trace of most earlier ones, and none was found.")
	}
	return unexamined(detect.NoTrace, "There is no trace of an earlier JPEG compression that an edit could have disturbed.")
}

func unexamined(reason detect.Reason, summary string) detect.Evidence {
	return detect.Evidence{Gaps: []detect.Gap{{Reason: reason, Share: 1, Summary: summary}}}
}
