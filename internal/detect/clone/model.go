package clone

import (
	"bytes"
	_ "embed"
	"encoding/gob"
	"sync"

	"github.com/pentimento/pentimento/internal/simd"
)

// Net turns cues into log odds through one hidden layer of rectified units.
type Net struct {
	// Cues names the inputs. Each is first brought within Low and High, the range that
	// training saw, so that a strange picture cannot drive the net to a wild answer.
	Cues      []string
	Low, High []float32
	// Hidden holds, for each unit, a weight for every cue and then a bias.
	Hidden []float32
	// Output holds a weight for each unit and then a bias.
	Output []float32
}

// Odds returns the natural logarithm of the odds for the values of the net's cues.
func (n *Net) Odds(values []float32) float64 {
	inputs := make([]float32, len(n.Cues)+1)
	for i := range n.Cues {
		inputs[i] = min(max(values[i], n.Low[i]), n.High[i])
	}
	inputs[len(n.Cues)] = 1
	units := len(n.Output) - 1
	sum := n.Output[units]
	for u, weight := range n.Output[:units] {
		sum += weight * max(simd.Dot(inputs, n.Hidden[u*len(inputs):]), 0)
	}
	return float64(sum)
}

// Tree asks the same five questions of every candidate: whether a cue is above a cut.
// The answers are the bits of the number of a leaf.
type Tree struct {
	Cues   [5]int
	Cuts   [5]float32
	Leaves [32]float32
}

// Odds returns the tree's part of the log odds.
func (t *Tree) Odds(values []float32) float32 {
	leaf := 0
	for level, cue := range t.Cues {
		if values[cue] > t.Cuts[level] {
			leaf |= 1 << level
		}
	}
	return t.Leaves[leaf]
}

// Judge gives the odds of a copy against one kind of repeat, from all of a candidate's cues.
type Judge struct {
	Net    Net
	Forest []Tree
}

// Odds returns the log odds of a copy. The net and the forest are wrong about different
// candidates, so their mean accuses fewer repeats than either.
func (j *Judge) Odds(values []float32) float64 {
	var sum float32
	for i := range j.Forest {
		sum += j.Forest[i].Odds(values)
	}
	return (j.Net.Odds(values) + float64(sum)) / 2
}

// Model is all that the detector has learned. The command in ./train makes it.
type Model struct {
	// Rank gives the odds of a copy from a candidate's Glance.
	Rank Net
	// Photographed repeats differ a little, and Drawn ones not at all: one judge for
	// both would learn to doubt the closest matches.
	Photographed, Drawn Judge
	// Direct gives the odds that B rather than A is the copy.
	Direct Net
}

// Odds returns the log odds of a copy against the likelier kind of repeat. chances is the
// logarithm of how many more pairs can match by chance than in a picture of training.
func (m *Model) Odds(values []float32, chances float64) float64 {
	return min(m.Photographed.Odds(values)-chances, m.Drawn.Odds(values))
}

// Direction returns the log odds that B is the copy. Exchanging A and B negates them exactly.
func (m *Model) Direction(values []float32) float64 {
	exchanged := make([]float32, len(values))
	simd.Axpy(exchanged, -1, values)
	return (m.Direct.Odds(values) - m.Direct.Odds(exchanged)) / 2
}

//go:embed model.gob
var modelFile []byte

var builtIn = sync.OnceValue(func() *Model {
	var m Model
	if err := gob.NewDecoder(bytes.NewReader(modelFile)).Decode(&m); err != nil {
		panic(err) // a test reads the same file
	}
	return &m
})
