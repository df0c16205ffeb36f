package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/detect/clone"
)

const (
	trees, shrinkage = 300, 0.08
	// A cue is split at one of bins-1 of its quantiles.
	bins = 64
	// ridge keeps the leaves with few samples near zero.
	ridge = 4
	// A sample whose odds are right by more than this much is used only now and then, for speed.
	easyMiss, easyShare = 0.004, 0.1
)

// pull is the slope and the curvature of the loss over some samples.
type pull struct{ slope, curve float32 }

func (p pull) gain() float32 { return p.slope * p.slope / (p.curve + ridge) }

// booster fits each tree to what the trees before it got wrong (Friedman, 2001).
type booster struct {
	// binned[c][i] is the number of cuts[c] that sample i's cue c is above.
	binned [][]uint8
	cuts   [][]float32
	rng    *rand.Rand
}

func fitForest(samples []sample) (forest []clone.Tree) {
	b := booster{rng: rand.New(rand.NewPCG(1, 1))}
	for c := range samples[0].values {
		column, binned := make([]float32, len(samples)), make([]uint8, len(samples))
		for i, s := range samples {
			column[i] = s.values[c]
		}
		sorted, cuts := slices.Sorted(slices.Values(column)), make([]float32, bins-1)
		for k := range cuts {
			// Copies are rare and lie in the tails, so the cuts crowd there.
			cuts[k] = sorted[int(float64(len(sorted))*(1-math.Cos(math.Pi*float64(k+1)/bins))/2)]
		}
		for i, v := range column {
			bin, _ := slices.BinarySearch(cuts, v)
			binned[i] = uint8(bin)
		}
		b.binned, b.cuts = append(b.binned, binned), append(b.cuts, cuts)
	}
	odds := make([]float32, len(samples))
	for range trees {
		var rows []int
		var pulls []pull
		for i, s := range samples {
			p := float32(1 / (1 + math.Exp(-float64(odds[i]))))
			miss, share := p-float32(count(s.yes)), float32(0.7)
			if max(miss, -miss) < easyMiss {
				share = easyShare
			}
			if b.rng.Float32() < share {
				rows, pulls = append(rows, i), append(pulls, pull{miss / share, p * (1 - p) / share})
			}
		}
		tree := b.fitTree(rows, pulls)
		for i, s := range samples {
			odds[i] += tree.Odds(s.values)
		}
		forest = append(forest, tree)
	}
	return forest
}

func (b booster) fitTree(rows []int, pulls []pull) (tree clone.Tree) {
	leaves := make([]int, len(rows))
	for level := range tree.Cues {
		var bestGain float32
		var bestBin int
		// Each question is chosen from half the cues, so that the forest leans on all of them.
		for _, c := range b.rng.Perm(len(b.binned))[:len(b.binned)/2] {
			histogram := make([][bins]pull, 1<<level)
			for k, i := range rows {
				sum := &histogram[leaves[k]][b.binned[c][i]%bins]
				sum.slope, sum.curve = sum.slope+pulls[k].slope, sum.curve+pulls[k].curve
			}
			gains := splitGains(histogram)
			if gain := slices.Max(gains[:]); gain > bestGain {
				bestGain, bestBin, tree.Cues[level] = gain, slices.Index(gains[:], gain), c
			}
		}
		tree.Cuts[level] = b.cuts[tree.Cues[level]][bestBin]
		for k, i := range rows {
			leaves[k] |= count(int(b.binned[tree.Cues[level]][i]) > bestBin) << level
		}
	}
	var sums [len(tree.Leaves)]pull
	for k, leaf := range leaves {
		sums[leaf] = pull{sums[leaf].slope + pulls[k].slope, sums[leaf].curve + pulls[k].curve}
	}
	for leaf, sum := range sums {
		tree.Leaves[leaf] = float32(math.Round(-1e4*shrinkage*float64(sum.slope/(sum.curve+ridge))) / 1e4)
	}
	return tree
}

// splitGains returns by how much the loss falls if every leaf is split after each bin.
func splitGains(histogram [][bins]pull) (gains [bins - 1]float32) {
	for _, leaf := range histogram {
		var all, below pull
		for _, p := range leaf {
			all = pull{all.slope + p.slope, all.curve + p.curve}
		}
		for bin := range gains {
			below = pull{below.slope + leaf[bin].slope, below.curve + leaf[bin].curve}
			gains[bin] += below.gain() + pull{all.slope - below.slope, all.curve - below.curve}.gain()
		}
	}
	return gains
}
