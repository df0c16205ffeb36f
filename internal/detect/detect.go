// Package detect is what the detectors have in common: the subject that they
// examine, and the evidence that they return.
package detect

import (
	"context"

	"github.com/pentimento/pentimento/internal/raster"
)

// Every detector scores its findings on one scale from 0 to 1, fixed at two
// points by how seldom an untouched photo gives a finding that scores as much.
const (
	// Strong is enough to call an image tampered. Each of the four detectors
	// aims at 1 untouched photo in 800, so that together they stay under 1 in 200.
	Strong = 0.9
	// Weak is enough to call it suspicious: 1 in 80 each, 1 in 20 together.
	Weak = 0.5
	// Faint is the least that is worth returning: it can only back up another finding.
	Faint = 0.2
)

// Detector looks for one kind of evidence. It is safe for concurrent use.
type Detector interface {
	// Name is the detector's name in results and for --only.
	Name() string
	// Detect examines the subject, which may have any size from 1 × 1. It fails
	// only when ctx ends.
	Detect(ctx context.Context, subject *Subject) (Evidence, error)
}

// Subject is the image under examination.
type Subject struct {
	Image *raster.Image
	// Ignore is nonzero where nothing may be reported, or empty.
	Ignore raster.Bytes
	// JPEG describes the file's own compression, and is nil for other formats.
	JPEG *JPEG
}

// JPEG describes the last compression of a JPEG file, as the image is displayed.
type JPEG struct {
	// Steps are the quantiser steps of luminance: Steps[8*v+u] is for the
	// vertical frequency v and the horizontal frequency u.
	Steps [64]uint16
	// GridX and GridY, from 0 to 7, are where a block begins. They are not zero
	// only where EXIF turns or mirrors the image.
	GridX, GridY int
}

// Ignored reports whether the pixel (x, y) is left out.
func (s *Subject) Ignored(x, y int) bool {
	return !s.Ignore.Empty() && s.Ignore.Pix[y*s.Ignore.W+x] != 0
}

// Evidence is what one detector found.
type Evidence struct {
	Findings []Finding
	// Gaps says what could not be examined.
	Gaps []Gap
	// Heat covers the whole image at a coarser scale, and is 255 times the score
	// of each place. It may be empty.
	Heat raster.Bytes
}

// Finding is one place that looks altered.
type Finding struct {
	// Score is on the scale of Strong and Weak.
	Score float64
	// Summary is the evidence as a sentence that a layperson can check.
	Summary string
	// Target is the altered area.
	Target raster.Region
	// Source is where its pixels came from, or empty.
	Source raster.Region
	// Undirected says that Source and Target may be the other way round.
	Undirected bool
	// Transform takes a point of Source to Target, where one map does so.
	Transform *raster.Affine
	// Reverse is the same finding with the two ends exchanged, for another
	// detector's evidence to choose. It is nil where that makes no sense.
	Reverse *Finding
}

// Reason is why something could not be examined.
type Reason string

// The reasons for a Gap.
const (
	TooSmall      Reason = "too-small"
	TooFlat       Reason = "too-flat"
	TooCompressed Reason = "too-compressed"
	TooRepetitive Reason = "too-repetitive"
	NoTrace       Reason = "no-trace"
)

// Gap is a part of the image in which a detector could not have found anything.
type Gap struct {
	Reason Reason
	// Share is the part of the image's area, from 0 to 1.
	Share float64
	// Summary says so in a sentence.
	Summary string
}
