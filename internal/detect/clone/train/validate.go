package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/detect/clone"
)

const folds = 4

func foldOf(group string) int { return seeded(group, 0).IntN(folds) }

// foldModels returns a model for each fold that has seen none of that fold's scenes.
func foldModels(data *collection) (models [folds]*clone.Model) {
	for fold := range models {
		models[fold] = fitModel(data, func(p picture) bool { return foldOf(p.Group) != fold })
	}
	return models
}

// tally counts, for one set, the pictures with a copy found and with a repeat accused.
type tally struct{ forged, found, pictures, strong, weak int }

// reportExamples prints how the models do on the collected candidates of scenes that they
// have not seen, and the repeats that come nearest to being accused.
func reportExamples(w io.Writer, data *collection, models [folds]*clone.Model) {
	type accusal struct {
		name string
		odds float64
	}
	var accusals []accusal
	var sets []string
	tallies := map[string]*tally{}
	for _, p := range data.Pictures {
		best := [2]float64{math.Inf(-1), math.Inf(-1)}
		var rank [2]int
		for i, e := range p.Examples {
			if e.Cues == nil || e.Label == unknown {
				continue
			}
			if odds := models[foldOf(p.Group)].Odds(e.Cues, 0); odds > best[e.Label] {
				best[e.Label], rank[e.Label] = odds, i
			}
		}
		if tallies[p.Set] == nil {
			tallies[p.Set], sets = &tally{}, append(sets, p.Set)
		}
		t := tallies[p.Set]
		t.pictures++
		t.forged += count(p.Forged)
		t.found += count(best[copied] >= clone.Scale.Strong)
		t.strong += count(best[repeat] >= clone.Scale.Strong)
		t.weak += count(best[repeat] >= clone.Scale.Weak)
		accusals = append(accusals, accusal{fmt.Sprint(p.Name, "|", rank[repeat]), best[repeat]})
	}
	fmt.Fprintln(w, "| Set | Copy found | Repeat scored strong | Repeat scored weak or more |\n| --- | --- | --- | --- |")
	for _, set := range sets {
		t := tallies[set]
		fmt.Fprintf(w, "| %s | %d/%d | %d/%d | %d/%d |\n", set, t.found, t.forged, t.strong, t.pictures, t.weak, t.pictures)
	}
	slices.SortFunc(accusals, func(a, b accusal) int { return cmp.Compare(b.odds, a.odds) })
	fmt.Fprintf(w, "\n1 picture in 800 has a repeat with log odds of %.1f, and 1 in 80 of %.1f. The highest:\n\n",
		accusals[len(accusals)/800].odds, accusals[len(accusals)/80].odds)
	for _, a := range accusals[:min(len(accusals), 15)] {
		fmt.Fprintf(w, "    %4.1f %s\n", a.odds, a.name)
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
