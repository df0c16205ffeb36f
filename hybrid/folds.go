package hybrid

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// fold has the indices of the examples to train on, and of those to test on.
type fold struct{ train, test []int }

// group is examples that stay together, with the number in each class.
type group struct {
	members []int
	counts  [2]float64
}

func class(positive bool) int {
	if positive {
		return 1
	}
	return 0
}

func groupsOf(examples []Example) (groups []*group) {
	named := map[string]*group{}
	for i, example := range examples {
		if named[example.Group] == nil || example.Group == "" {
			named[example.Group] = &group{}
			groups = append(groups, named[example.Group])
		}
		g := named[example.Group]
		g.members = append(g.members, i)
		g.counts[class(example.Positive)]++
	}
	return groups
}

// split deals whole groups into up to k folds that are alike in both classes. It
// returns nil if some fold would have to train without a class.
func split(examples []Example, k int, seed uint64) []fold {
	groups := groupsOf(examples)
	var totals [2]float64
	for c := range totals {
		holding := 0
		for _, g := range groups {
			if totals[c] += g.counts[c]; g.counts[c] > 0 {
				holding++
			}
		}
		k = min(k, holding)
	}
	if k < 2 {
		return nil
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	// Groups of both classes go first, and then the large, which are the hardest to place.
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(class(b.counts[0]*b.counts[1] > 0)-class(a.counts[0]*a.counts[1] > 0), len(b.members)-len(a.members))
	})
	filled, foldOf := make([][2]float64, k), make([]int, len(examples))
	for _, g := range groups {
		best, least := 0, math.Inf(1)
		for f, counts := range filled {
			if crowding := counts[0]*g.counts[0]/(totals[0]*totals[0]) + counts[1]*g.counts[1]/(totals[1]*totals[1]); crowding < least {
				best, least = f, crowding
			}
		}
		filled[best] = [2]float64{filled[best][0] + g.counts[0], filled[best][1] + g.counts[1]}
		for _, i := range g.members {
			foldOf[i] = best
		}
	}
	folds := make([]fold, k)
	for f := range folds {
		for i := range examples {
			if foldOf[i] == f {
				folds[f].test = append(folds[f].test, i)
			} else {
				folds[f].train = append(folds[f].train, i)
			}
		}
	}
	return folds
}
