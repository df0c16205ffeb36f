// Package filltrace finds areas that were painted out by diffusion, by a blur or
// by a neural network, from the noise and fine detail that such a fill leaves.
//
// Two readers look at the image (reader.go). Each has descriptors of noise residuals,
// compares them with what the image's own cells of that contrast and brightness show
// (view.go), and weighs them in their surroundings with a small network. The scout
// reads brief descriptors everywhere, and points to a few windows (windows.go). There
// the examiner reads full ones, beside the margin that a bounded generalised Gaussian
// mixture, its Fisher vector and a linear SVM give each cell (chain.go). Connected
// cells that the two take for filled become a finding (areas.go), scored against
// untouched images that they have never seen (train.go).
//
// Only pixels are evidence. The file's format only says what could not be examined.
package filltrace

import (
	"context"
	"fmt"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

// Detector is the fill-trace detector.
type Detector struct {
	// Model is the built-in one if it is nil.
	Model *Model
}

// Name implements detect.Detector.
func (Detector) Name() string { return "fill-trace" }

// leastSide is the width or height below which a fill would have no surroundings to differ from.
const leastSide = 64

// Detect implements detect.Detector.
func (d Detector) Detect(ctx context.Context, subject *detect.Subject) (detect.Evidence, error) {
	bounds := subject.Image.Bounds()
	if min(bounds.Dx(), bounds.Dy()) < leastSide {
		summary := fmt.Sprintf("The image is under %d px on one side, too small to show the trace of a fill.", leastSide)
		return detect.Evidence{Gaps: []detect.Gap{{Reason: detect.TooSmall, Share: 1, Summary: summary}}}, ctx.Err()
	}
	model := d.Model
	if model == nil {
		model = builtIn()
	}
	p := newPicture(subject.Image, subject.Ignore)
	odds, err := model.score(ctx, p)
	if err != nil {
		return detect.Evidence{}, err
	}
	evidence := detect.Evidence{Gaps: gapsOf(p.brief, subject.JPEG), Heat: model.heat(odds)}
	for _, a := range model.choose(model.areas(odds)) {
		if target := subject.Allowed(a.pixels(bounds)); !target.Box.Empty() && !isPaper(target, subject.Image.Y) {
			evidence.Findings = append(evidence.Findings, detect.Finding{Score: a.score, Target: target, Summary: summary(a.kind, target)})
		}
	}
	return evidence, nil
}

func summary(kind Kind, target raster.Region) string {
	area := fmt.Sprintf("A %d × %d px area", target.Box.Dx(), target.Box.Dy())
	if kind == Smooth {
		return area + " lacks the grain and fine detail of its surroundings, as if it was blurred or filled in from its edge."
	}
	return area + " has a grain unlike that of similar parts of the image, as if software had drawn it."
}

func gapsOf(v view, compression *detect.JPEG) (gaps []detect.Gap) {
	// Nearly every photo has a few blank cells.
	const worthSaying = 0.05
	if share := float64(len(v.blanks())) / float64(v.cells.W*v.cells.H); share >= worthSaying {
		summary := fmt.Sprintf("%.0f %% of the image is too flat to show the trace of a fill.", 100*share)
		gaps = append(gaps, detect.Gap{Reason: detect.TooFlat, Share: share, Summary: summary})
	}
	if compression == nil {
		return gaps
	}
	// The mean quantiser steps of the usual tables at qualities 96 and 60, between which
	// first the textured fills and then the smooth ones are lost.
	const hidesTextured, hidesSmooth = 5, 47
	step := 0.0
	for _, s := range compression.Steps {
		step += float64(s) / float64(len(compression.Steps))
	}
	switch {
	case step > hidesSmooth:
		summary := "The JPEG compression is strong enough to hide the trace of most fills."
		gaps = append(gaps, detect.Gap{Reason: detect.TooCompressed, Share: 1, Summary: summary})
	case step > hidesTextured:
		summary := "The JPEG compression hides the trace of most AI fills, though not of smooth ones."
		gaps = append(gaps, detect.Gap{Reason: detect.TooCompressed, Share: 1, Summary: summary})
	}
	return gaps
}
