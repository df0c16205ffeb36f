//go:build unix

package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/feature/surf"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	surfPhotos = 8
	pointLimit = 1000
	// dlibBorder is how near to the edge, in scales, dlib keeps a point.
	dlibBorder = 16
	// A point is found again if one lies within maxMiss pixels, at a scale within maxScaleMiss times.
	maxMiss      = 2
	maxScaleMiss = 1.3
)

// feature is a point as the peer writes it.
type feature struct {
	X, Y, Scale float32
	Descriptor  [surf.Length]float32
}

type change struct {
	name           string
	degrees, scale float64
}

var changes = []change{
	{"", 0, 1}, {"Turned by 15°", 15, 1}, {"Turned by 45°", 45, 1}, {"Turned by 100°", 100, 1},
	{"Scaled by 0.5", 0, 0.5}, {"Scaled by 0.75", 0, 0.75}, {"Scaled by 1.4", 0, 1.4}, {"Turned by 30°, scaled by 0.8", 30, 0.8},
}

// view is a changed photo, with the features of both programs.
type view struct {
	grey      raster.Bytes
	fromPhoto raster.Affine
	features  [2][]feature
}

func (c change) apply(photo raster.Bytes) view {
	w, h := int(float64(photo.W)*c.scale), int(float64(photo.H)*c.scale)
	turn := raster.Shift(-float64(w-1)/2, -float64(h-1)/2).Then(raster.Rotation(c.degrees * math.Pi / 180)).Then(raster.Shift(float64(w-1)/2, float64(h-1)/2))
	turned := raster.New[float32](w, h)
	raster.Warp(turned, raster.Resize(raster.ToFloats(photo), w, h), turn.Inverse())
	resize := raster.Shift(0.5, 0.5).Then(raster.Scale(float64(w)/float64(photo.W), float64(h)/float64(photo.H))).Then(raster.Shift(-0.5, -0.5))
	return view{grey: raster.ToBytes(turned), fromPhoto: resize.Then(turn)}
}

func (v view) holds(x, y, scale float64) bool {
	return min(x, y, float64(v.grey.W)-x, float64(v.grey.H)-y) >= dlibBorder*scale
}

// extract finds dlib's features, and as many of ours within the same border. It
// returns the seconds that each program takes for that number of points.
func (r *rig) extract(v *view) (ours, theirs float64, err error) {
	path, err := r.save("view.pgm", append(fmt.Appendf(nil, "P5 %d %d 255\n", v.grey.W, v.grey.H), v.grey.Pix...))
	if err != nil {
		return 0, 0, err
	}
	seconds, err := ask(r.path("peers"), "surf", pointLimit, path)
	if err != nil {
		return 0, 0, err
	}
	data, err := os.ReadFile(path + ".points")
	if err != nil {
		return 0, 0, err
	}
	v.features[1] = make([]feature, len(data)/binary.Size(feature{}))
	if _, err := binary.Decode(data, binary.NativeEndian, v.features[1]); err != nil {
		return 0, 0, err
	}
	points, descriptors := surf.Extract(v.grey, 2*pointLimit)
	for i, p := range points {
		if v.holds(float64(p.X), float64(p.Y), float64(p.Scale)) && len(v.features[0]) < len(v.features[1]) {
			v.features[0] = append(v.features[0], feature{p.X, p.Y, p.Scale, [surf.Length]float32(descriptors[i*surf.Length:])})
		}
	}
	return quickest(2, func() { surf.Extract(v.grey, len(v.features[1])) }), seconds[0], nil
}

// shared returns one program's features in v that lie in the other view too, as they lie there.
func (v view) shared(program int, other view) (own, moved []feature) {
	move := v.fromPhoto.Inverse().Then(other.fromPhoto)
	for _, f := range v.features[program] {
		x, y := move.Apply(float64(f.X), float64(f.Y))
		if scale := float64(f.Scale) * math.Sqrt(move.Det()); other.holds(x, y, scale) {
			own, moved = append(own, f), append(moved, feature{float32(x), float32(y), float32(scale), f.Descriptor})
		}
	}
	return own, moved
}

// agreement counts points that are found again, and those whose nearest descriptor is the right one.
type agreement struct{ points, repeated, matched float64 }

func (a *agreement) add(program int, photo, changed view) {
	_, expected := photo.shared(program, changed)
	found, _ := changed.shared(program, photo)
	if len(found) < len(expected) {
		found, expected = expected, found
	}
	for _, e := range expected {
		same := func(f feature) bool {
			return math.Hypot(float64(f.X-e.X), float64(f.Y-e.Y)) <= maxMiss && max(f.Scale/e.Scale, e.Scale/f.Scale) <= maxScaleMiss
		}
		likeness := make([]float32, len(found))
		for i := range found {
			likeness[i] = vek32.Dot(found[i].Descriptor[:], e.Descriptor[:])
		}
		if a.points++; slices.ContainsFunc(found, same) {
			a.repeated++
		}
		if same(found[vek32.ArgMax(likeness)]) {
			a.matched++
		}
	}
}

func (r *rig) surf() error {
	var ours, theirs, points, pixels float64
	agreements := make([][2]agreement, len(changes))
	for i := range surfPhotos {
		views := make([]view, len(changes))
		for c, change := range changes {
			views[c] = change.apply(r.photos[(2*i+1)*len(r.photos)/(2*surfPhotos)])
			a, b, err := r.extract(&views[c])
			if err != nil {
				return err
			}
			ours, theirs = ours+a, theirs+b
			points, pixels = points+float64(len(views[c].features[1])), pixels+float64(len(views[c].grey.Pix))
			for program := range 2 {
				agreements[c][program].add(program, views[0], views[c])
			}
		}
	}
	n := float64(surfPhotos * len(changes))
	printRow(fmt.Sprintf("SURF, %.0f points in %.1f MP", points/n, pixels/n/1e6), ours/n, "dlib", theirs/n)
	note := "| SURF, as many points each | Found again | dlib | Matched rightly | dlib |\n| --- | --: | --: | --: | --: |"
	for c, pair := range agreements[1:] {
		a, b := pair[0], pair[1]
		note += fmt.Sprintf("\n| %s | %.0f %% | %.0f %% | %.0f %% | %.0f %% |", changes[c+1].name,
			100*a.repeated/a.points, 100*b.repeated/b.points, 100*a.matched/a.points, 100*b.matched/b.points)
	}
	r.notes = append(r.notes, note)
	return nil
}
