package clone

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/feature/sift"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// minShift is the least distance between a source and its copy, in pixels.
	minShift = 10
	// maxScale bounds how much a copy may be enlarged or shrunk, with room above 2.
	maxScale = 2.6
	// leastDistinct is how many times nearer than an unrelated descriptor a match must be.
	// It is Lowe's ratio.
	leastDistinct = 1.25
	keypointTrees = 3
	// These keep about one keypoint in 60 pixels, down to a faint contrast. More would find
	// a few more turned copies of 32 px, and cost time in proportion.
	faintestKeypoint, keypointDensity = 0.8, 0.011
	// A small image has few keypoints on any copy, and time to spare for finer ones.
	enlargedMegapixels, leastEnlarged, mostEnlarged = 0.18, 1.15, 1.5
	// keypointNoise is the distance between descriptors that resampling alone can make.
	keypointNoise = 100
)

// match says that the image at (x, y) looks like that at (u, v).
type match struct {
	x, y, u, v float32
	// linear takes a step at (x, y) to one at (u, v).
	linear [4]float32
	// weight is the logarithm of how much nearer the two descriptors are than unrelated ones.
	weight float32
	// level is where in the pyramid the two look alike.
	level int8
	// perfect says that the pixels at the two places are equal.
	perfect bool
}

func (m match) reversed() match {
	l, det := m.linear, m.linear[0]*m.linear[3]-m.linear[1]*m.linear[2]
	return match{m.u, m.v, m.x, m.y, [4]float32{l[3] / det, -l[1] / det, -l[2] / det, l[0] / det}, m.weight, m.level, m.perfect}
}

func (m match) from() point { return point{float64(m.x), float64(m.y)} }
func (m match) to() point   { return point{float64(m.u), float64(m.v)} }

type indexPair struct {
	a, b   int32
	weight float32
}

// distinctPairs yields, once each, the pairs that are clearly nearer than other neighbours.
func distinctPairs(found []nearest, noise float32) iter.Seq[indexPair] {
	sample := []int32{farAway}
	for i := 0; i < len(found); i += len(found)/256 + 1 {
		sample = append(sample, found[i][kept-1].distance())
	}
	slices.Sort(sample)
	usual := float32(sample[len(sample)/2])
	return func(yield func(indexPair) bool) {
		for i := range found {
			unrelated := min(float32(found[i][kept-1].distance()), 1.5*usual) + noise
			for _, n := range found[i][:2] {
				distance, j := float32(n.distance())+noise, n.index()
				// Among many pastes of one source every neighbour is near. Being far nearer
				// than is usual in the image then counts, though for less.
				if n.distance() == farAway || unrelated < leastDistinct*distance && usual/3 < leastDistinct*distance {
					break
				}
				if int(j) < i && (found[j][0].index() == int32(i) || found[j][1].index() == int32(i)) {
					continue
				}
				if !yield(indexPair{int32(i), j, float32(math.Log(float64(max(unrelated/distance, leastDistinct))))}) {
					return
				}
			}
		}
	}
}

// keypointMatches pairs SIFT keypoints, mirrored ones too.
func (s *scene) keypointMatches(ctx context.Context) []match {
	plane, opts := s.pyramid[0], sift.Options{Contrast: faintestKeypoint, Smoothed: smoothing, Density: keypointDensity}
	if enlarge := min(math.Sqrt(enlargedMegapixels/s.megapixels()), mostEnlarged); enlarge >= leastEnlarged {
		plane, opts.Smoothed, opts.Enlarge = raster.ToFloats(s.Image.Y), 0, enlarge
	}
	features := sift.Extract(ctx, plane, opts)
	sites, hands := make([]site, len(features.Points)), make([]float64, len(features.Points))
	for i, p := range features.Points {
		sites[i], hands[i] = site{p.X, p.Y, max(minShift/2, 2*p.Sigma)}, 1
		if sift.Handedness(features.Descriptor(i)) < 0 {
			sift.Mirror(features.Descriptor(i))
			hands[i] = -1
		}
	}
	var matches []match
	for pair := range distinctPairs(findNearest(ctx, features.Descriptors, sites, keypointTrees), keypointNoise) {
		a, b := features.Points[pair.a], features.Points[pair.b]
		scale := float64(b.Sigma / a.Sigma)
		l := raster.Rotation(-float64(a.Angle)).Then(raster.Scale(scale, scale*hands[pair.a]*hands[pair.b])).Then(raster.Rotation(float64(b.Angle)))
		m := match{a.X, a.Y, b.X, b.Y, [4]float32{float32(l[0]), float32(l[1]), float32(l[3]), float32(l[4])}, pair.weight, 0, false}
		for sigma := min(a.Sigma, b.Sigma); sigma > 2.4 && m.level < levels-2; sigma /= 2 {
			m.level++
		}
		if max(scale, 1/scale) <= maxScale && s.usable(m.from()) && s.usable(m.to()) {
			matches = append(matches, m)
		}
	}
	return matches
}
