package clone

import (
	"context"
	"image"
	"slices"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

// Candidate is two areas that look alike, A and B, before it is decided whether
// one is a copy of the other.
type Candidate struct {
	// Transform takes A to B.
	Transform raster.Affine
	// Glance holds the cues that cost nothing more, by which candidates are ranked.
	Glance Cues

	scene  *scene
	pair   *pair
	others []*pair
	noise  noise
}

// Candidates returns the pairs of like areas in the subject, roughly the most promising first.
func Candidates(ctx context.Context, subject *detect.Subject) []*Candidate {
	all, _ := newScene(subject).candidates(ctx)
	return all
}

// candidates also returns the proposals that there was no time for.
func (s *scene) candidates(ctx context.Context) ([]*Candidate, []proposal) {
	found := s.follow(ctx, s.propose(ctx))
	all := make([]*Candidate, len(found.pairs))
	for i, p := range found.pairs {
		all[i] = &Candidate{Transform: p.transform, Glance: s.glance(p), scene: s, pair: p, others: found.pairs}
	}
	return all, found.unfollowed
}

// Hopeful reports whether the built-in model would measure the candidate. Training must
// see those too: they are the repeats that the detector meets.
func (c *Candidate) Hopeful() bool {
	rank := &builtIn().Rank
	return len(rank.Cues) == len(c.Glance.Values) && rank.Odds(c.Glance.Values) > hopeless
}

// Measure returns all cues that tell a copy from a real repeat, and false if too few
// pixels match to say anything. It must be called before Outline.
func (c *Candidate) Measure() (Cues, bool) {
	cues, ok := Cues{slices.Clone(c.Glance.Names), slices.Clone(c.Glance.Values)}, false
	c.noise, ok = c.scene.measure(&cues, c.pair, c.others)
	return cues, ok
}

// Points returns places spread over A.
func (c *Candidate) Points() []image.Point {
	points := make([]image.Point, len(c.pair.cells))
	for i, cell := range c.pair.cells {
		points[i] = cell.at.pixel()
	}
	return points
}

// Outline returns the pixels of A and of B.
func (c *Candidate) Outline() (a, b raster.Region) {
	c.pair = c.scene.grownFurther(c.pair, len(c.scene.Image.Y.Pix))
	c.Transform = c.pair.transform
	a = c.scene.outline(c.pair, c.noise)
	return a, a.Mapped(c.Transform, c.scene.Image.Bounds())
}

// DirectionCues tell which of the outlines is the copy.
func (c *Candidate) DirectionCues(a, b raster.Region) Cues {
	return c.scene.directionCues(c.pair, a, b)
}
