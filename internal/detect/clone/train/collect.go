package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/detect/clone"
	"github.com/pentimento/pentimento/internal/evaluation"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// label says what a candidate really is.
type label int8

const (
	unknown label = iota - 1
	repeat
	copied
)

// example is one candidate with its truth.
type example struct {
	Label label
	// Cues and Direction are nil where they were not measured.
	Glance, Cues, Direction []float32
	// Copy is 1 if B is the copy, -1 if A is, and 0 if that is not known.
	Copy int8
	// F1 is the agreement with the true mask if A, B or both are marked as altered.
	F1 [3]float64
}

// picture is one image's examples.
type picture struct {
	Name, Set, Group string
	Forged           bool
	// Drawn says that its repeats were drawn by a program, not photographed.
	Drawn bool
	// HeldOut pictures are never trained on.
	HeldOut  bool
	Examples []example
}

// Pictures that are not in the manifest are put in these sets.
const madeSet, decoySet, furtherSet, screenSet = "made from photos", "made decoys", "further photos", "screens"

// measured is how many of a picture's first candidates are measured, besides the true and the hopeful ones.
const measured = 5

// names records the cues' names, which are the same for every candidate.
type names struct{ Glance, Cues, Direction []string }

// collect examines the manifest's photos, variants of the untouched ones, and decoys.
func collect(ctx context.Context, rows []manifest.Row, variants int) ([]picture, error) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r manifest.Row) bool { return r.Forged && r.Mask == "" })
	heldOut, position := make([]bool, len(rows)), map[string]int{}
	for i, row := range rows {
		heldOut[i] = strings.HasPrefix(row.Set, "untouched") && position[row.Set]%2 == 1
		position[row.Set]++
	}
	decoys := 14 * variants * len(forge.Decoys)
	receipts, blots := 50*variants, 50*variants
	found, failures := make([][]picture, len(rows)+decoys+receipts+blots), make([]error, len(rows))
	parallel.For(len(found), func(i int) {
		defer parallel.Occupy()()
		switch n := i - len(rows); {
		case n < 0:
			found[i], failures[i] = examinePhoto(ctx, rows[i], heldOut[i], variants)
		case n < decoys:
			found[i] = examineDecoy(ctx, decoyPicture(n), fmt.Sprint(forge.Decoys[n%len(forge.Decoys)].Name, " ", n))
		case n < decoys+receipts:
			found[i] = examineDecoy(ctx, receiptPicture(n-decoys), fmt.Sprint("staged receipt ", n-decoys))
		default:
			found[i] = examineDecoy(ctx, blotPicture(n-decoys-receipts), fmt.Sprint("staged blot ", n-decoys-receipts))
		}
	})
	return slices.Concat(found...), errors.Join(failures...)
}

func examineDecoy(ctx context.Context, m made, name string) []picture {
	p := examineMade(ctx, m)
	p.Name, p.Set, p.Group = name, decoySet, name
	return []picture{p}
}

// open reads a row's image and, if it is forged and has one, its mask.
func open(row manifest.Row) (subject *detect.Subject, truth raster.Region, err error) {
	file, err := imagefile.Open(row.Image)
	if err != nil {
		return nil, truth, fmt.Errorf("%s: %w", row.Image, err)
	}
	if row.Forged && row.Mask != "" {
		truth.Box = file.Image.Bounds()
		truth.Mask, err = evaluation.OpenTruth(row.Mask, file.Image.Y.W, file.Image.Y.H)
	}
	return &detect.Subject{Image: file.Image, JPEG: (*detect.JPEG)(file.JPEG)}, truth, err
}

func examinePhoto(ctx context.Context, row manifest.Row, heldOut bool, variants int) ([]picture, error) {
	subject, truth, err := open(row)
	if err != nil {
		return nil, err
	}
	var all []picture
	add := func(set string, m made, name string) {
		p := examineMade(ctx, m)
		p.Name, p.Set, p.Group = row.Image+" "+name, set, row.Group
		all = append(all, p)
	}
	if row.Set == screenSet {
		const leastSide = 200 // smaller ones are icons
		for n := 0; n < stagings && min(subject.Image.Y.W, subject.Image.Y.H) >= leastSide; n++ {
			add(screenSet, screenPicture(row, subject.Image, n), fmt.Sprint(n))
		}
		return all, nil
	}
	for n := 0; n < stagings && !row.Forged && !heldOut; n++ {
		add(madeSet, stagedPicture(row, subject.Image, n), fmt.Sprint("staged ", n))
	}
	candidates := clone.Candidates(ctx, subject)
	examples := judgeByMask(candidates, truth, row.MaskCoversBoth)
	all = append(all, picture{Name: row.Image, Set: row.Set, Group: row.Group, Forged: row.Forged, HeldOut: heldOut, Examples: examples})
	if row.Forged || heldOut {
		return all, nil
	}
	// Photos that are full of real repeats are few, and the ones that matter.
	repeats := repeatsIn(candidates)
	if repeats > manyRepeats {
		variants *= 3
	}
	for n := range variants {
		add(madeSet, variantPicture(row, subject.Image, n, repeats), fmt.Sprint(n))
	}
	return all, nil
}

// A landscape has fewer than fewRepeats cells that match others, and a façade more than manyRepeats.
const fewRepeats, manyRepeats = 200, 700

func repeatsIn(candidates []*clone.Candidate) (cells int) {
	for _, c := range candidates {
		cells += len(c.Points())
	}
	return cells
}

// share returns the share of a candidate's points for which a test holds.
func share(c *clone.Candidate, holds func(a, b image.Point) bool) float64 {
	points, count := c.Points(), 0
	for _, a := range points {
		if x, y := c.Transform.Apply(float64(a.X), float64(a.Y)); holds(a, image.Pt(int(x+0.5), int(y+0.5))) {
			count++
		}
	}
	return float64(count) / float64(len(points))
}

func touching(c *clone.Candidate, r raster.Region) float64 {
	return share(c, func(a, b image.Point) bool { return r.Contains(a.X, a.Y) || r.Contains(b.X, b.Y) })
}

func f1(a, b raster.Region) float64 { return 2 * float64(a.Overlap(b)) / float64(a.Area()+b.Area()+1) }

// describe measures a candidate, and outlines it against the true target if there is one.
func describe(c *clone.Candidate, measure bool, target raster.Region) example {
	e := example{Glance: c.Glance.Values}
	if !measure && !c.Hopeful() {
		return e
	}
	cues, ok := c.Measure()
	if !ok {
		return e
	}
	if e.Cues = cues.Values; !target.Box.Empty() {
		a, b := c.Outline()
		direction := c.DirectionCues(a, b)
		e.Direction, e.F1 = direction.Values, [3]float64{f1(a, target), f1(b, target), f1(a.Union(b), target)}
		cueNames.Store(&names{c.Glance.Names, cues.Names, direction.Names})
	}
	return e
}

var cueNames atomic.Pointer[names]

// direct records which end is the copy, where one agrees with the target far better.
func (e *example) direct() {
	if lead := e.F1[1] - e.F1[0]; math.Abs(lead) > 0.3 {
		e.Copy = int8(math.Copysign(1, lead))
	}
}

// judgeByMask labels candidates where only a mask is known. A real repeat may cross the
// mask too, so just the candidates that agree with it best count as copies.
func judgeByMask(candidates []*clone.Candidate, truth raster.Region, coversBoth bool) []example {
	examples, best := make([]example, len(candidates)), 0.0
	for i, c := range candidates {
		inside := touching(c, truth)
		if inside < 0.1 {
			examples[i] = describe(c, i < measured, raster.Region{})
			continue
		}
		examples[i] = describe(c, i < measured || inside > 0.5, truth)
		examples[i].Label = unknown
		if coversBoth && share(c, func(a, b image.Point) bool { return truth.Contains(a.X, a.Y) && truth.Contains(b.X, b.Y) }) > 0.5 {
			examples[i].Label = copied
		}
		best = max(best, examples[i].F1[0], examples[i].F1[1])
	}
	for i := range examples {
		if e := &examples[i]; !coversBoth && best > 0.4 && max(e.F1[0], e.F1[1]) == best {
			e.Label = copied
			e.direct()
		}
	}
	return examples
}

func examineMade(ctx context.Context, m made) picture {
	p := picture{Forged: len(m.families) > 0, Drawn: m.drawn}
	for i, c := range clone.Candidates(ctx, m.subject) {
		truth, target, fromSource := judgeByTruth(c, m.families)
		e := describe(c, i < measured || truth == copied, target)
		if e.Label = truth; fromSource && !m.undirected {
			e.direct()
		}
		p.Examples = append(p.Examples, e)
	}
	return p
}

// judgeByTruth returns a candidate's label and, for a copy, its target and whether its
// other end is the source rather than another copy.
func judgeByTruth(c *clone.Candidate, families [][]forge.Copy) (truth label, target raster.Region, fromSource bool) {
	for _, family := range families {
		instances := append([]forge.Copy{{Target: family[0].Source, Transform: raster.Scale(1, 1)}}, family...)
		for i, from := range instances {
			for j, to := range instances {
				between := from.Transform.Inverse().Then(to.Transform)
				agrees := func(a, b image.Point) bool {
					x, y := between.Apply(float64(a.X), float64(a.Y))
					return from.Target.Contains(a.X, a.Y) && math.Hypot(x-float64(b.X), y-float64(b.Y)) < 2.5
				}
				if i != j && share(c, agrees) > 0.5 {
					return copied, instances[max(i, j)].Target, min(i, j) == 0
				}
			}
			if i > 0 && touching(c, from.Target) > 0.1 {
				truth = unknown
			}
		}
	}
	return truth, raster.Region{}, false
}
