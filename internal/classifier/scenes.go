package classifier

import (
	"context"
	"slices"
	"strconv"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/hybrid"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// matchedPoints is how many of an image's descriptors are compared with another's.
	matchedPoints = 400
	// matchRatio is Lowe's test, on squared distances: the nearest descriptor must be
	// this much nearer than the next.
	matchRatio = 0.55 * 0.55
	// minMatchShare of the descriptors, and no fewer than minMatches, must pass it both
	// ways for two images to show one scene.
	minMatchShare = 0.04
	minMatches    = 6
	// patience is how many of an image's likest others may fail before it gives up.
	patience = 4
)

// GroupScenes puts near-duplicates, such as a photo and the forgeries made from it,
// into one group. Groups that the examples already have stay together. If they all
// have one, nothing changes.
//
// Fisher vectors, by which a classifier would recognise a scene, propose each image's
// likest others, and matching descriptors confirm them. That holds across cropping,
// scaling, rotation and recompression.
func GroupScenes(ctx context.Context, examples []hybrid.Example) error {
	if !slices.ContainsFunc(examples, func(e hybrid.Example) bool { return e.Group == "" }) {
		return nil
	}
	scenes, named := make(partition, len(examples)), map[string]int{}
	sets := make([]bggmm.Samples, len(examples))
	for i, example := range examples {
		scenes[i], sets[i] = i, example.Descriptors
		if first, seen := named[example.Group]; seen && example.Group != "" {
			scenes.join(i, first)
		}
		named[example.Group] = i
	}
	vectors := signatures(sets)
	const block = 64
	for from := 0; from < len(sets) && ctx.Err() == nil; from += block {
		likeness := simd.NewMatrix(min(block, len(sets)-from), len(sets))
		queries := simd.NewMatrix(likeness.Rows, vectors.Rows)
		queries.CopyFrom(vectors.Slice(0, vectors.Rows, from, from+likeness.Rows).T())
		parallel.Ranges(len(sets), 512, func(left, right int) {
			simd.Mul(likeness.Slice(0, likeness.Rows, left, right), queries, vectors.Slice(0, vectors.Rows, left, right))
		})
		for row := range likeness.Rows {
			scenes.joinMatches(sets, from+row, likeness.Row(row))
		}
	}
	for i := range examples {
		examples[i].Group = strconv.Itoa(scenes.root(i))
	}
	return ctx.Err()
}

// signatures returns a Fisher vector for each set, as the columns of a matrix. They
// are zero if the sets are too poor to fit a mixture to.
func signatures(sets []bggmm.Samples) simd.Matrix {
	const components, samples = 8, 20000
	mixture, _, err := bggmm.Fit(bggmm.Pool(sets, samples), bggmm.Options{Components: components, Family: bggmm.GMM, MaxIterations: 10})
	if err != nil {
		return simd.NewMatrix(1, len(sets))
	}
	table := mixture.Table()
	columns := simd.NewMatrix(table.FisherLen(), len(sets))
	for i, vector := range hybrid.FisherVectors(table, sets) {
		columns.Slice(0, columns.Rows, i, i+1).CopyFrom(simd.AsMatrix(vector, len(vector), 1))
	}
	return columns
}

// partition is a union-find forest: each entry is the index of its parent.
type partition []int

func (p partition) root(i int) int {
	for p[i] != i {
		p[i], i = p[p[i]], p[i]
	}
	return i
}

func (p partition) join(i, j int) { p[p.root(i)] = p.root(j) }

// joinMatches joins set i to those that match it, trying the likest first. It uses
// the likenesses up.
func (p partition) joinMatches(sets []bggmm.Samples, i int, likeness []float32) {
	const tried = -2 // below every cosine
	for failures := 0; failures < patience; {
		for j := range likeness {
			if p.root(j) == p.root(i) {
				likeness[j] = tried
			}
		}
		j := vek32.ArgMax(likeness)
		if likeness[j] == tried {
			return
		}
		if likeness[j] = tried; sameScene(sets[i], sets[j]) {
			p.join(i, j)
		} else {
			failures++
		}
	}
}

func sameScene(a, b bggmm.Samples) bool {
	if slices.Equal(a.Values, b.Values) {
		return true
	}
	first, second := unitRows(a), unitRows(b)
	cosines := simd.NewMatrix(first.Rows, second.Rows)
	simd.Mul(cosines, first, second.T())
	forward, backward := make([]nearest, first.Rows), make([]nearest, second.Rows)
	for i := range forward {
		for j, cosine := range cosines.Row(i) {
			forward[i].consider(j, cosine)
			backward[j].consider(i, cosine)
		}
	}
	matches := 0
	for i, there := range forward {
		if back := backward[there.index]; back.index == i && there.distinct() && back.distinct() {
			matches++
		}
	}
	return float64(matches) >= max(minMatches, minMatchShare*float64(min(first.Rows, second.Rows)))
}

// unitRows returns a set's first descriptors, scaled to length 1.
func unitRows(set bggmm.Samples) simd.Matrix {
	rows := simd.NewMatrix(min(set.Len(), matchedPoints), set.Dim)
	for i := range rows.Rows {
		vek32.MulNumber_Into(rows.Row(i), set.At(i), 1/max(vek32.Norm(set.At(i)), 1e-9))
	}
	return rows
}

// nearest keeps the two highest cosines with one descriptor.
type nearest struct {
	index      int
	best, next float32
}

func (n *nearest) consider(index int, cosine float32) {
	if cosine > n.best {
		*n = nearest{index, cosine, n.best}
	} else if cosine > n.next {
		n.next = cosine
	}
}

func (n nearest) distinct() bool { return 1-n.best < matchRatio*(1-n.next) }
