package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/hybrid"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/classifier"
	"github.com/pentimento/pentimento/internal/evaluation"
	"github.com/pentimento/pentimento/internal/manifest"
)

// paperRows is the paper's table 3: accuracy, TPR and FPR on MICC-F220, in per cent.
var paperRows = []struct {
	name               string
	method             hybrid.Method
	accuracy, tpr, fpr float64
}{
	{"GMM", hybrid.GMM, 50.45, 54.55, 40},
	{"GGMM", hybrid.GGMM, 53.64, 64.09, 36.36},
	{"BGGMM", hybrid.BGGMM, 55.45, 58.33, 45.94},
	{"Bhattacharyya", hybrid.Bhattacharyya, 57.65, 58.99, 40.96},
	{"Kullback–Leibler", hybrid.KL, 60.19, 63.76, 52.2},
	{"Fisher", hybrid.Fisher, 80.9, 85.42, 17.85},
}

var splitNames = [2]string{"Random folds", "Scenes held out"}

type experiment struct {
	plots string
	// splits has the same examples without their groups, and with them.
	splits     [2][]hybrid.Example
	extraction time.Duration
}

func (e *experiment) load(ctx context.Context, path string, sets []string, features classifier.Features) error {
	if features.Length() == 0 {
		return fmt.Errorf("there are no features %q", features)
	}
	rows, err := manifest.Read(ctx, path, manifest.Options{Sets: sets})
	if err != nil {
		return err
	}
	inputs := make([]batch.Input, len(rows))
	for i, row := range rows {
		inputs[i].Path = row.Image
	}
	start := time.Now()
	err = features.DescribeAll(ctx, inputs, func(i int, descriptors bggmm.Samples, fault error) error {
		if fault != nil {
			return fmt.Errorf("%s: %w", rows[i].Image, fault)
		}
		e.splits[0] = append(e.splits[0], hybrid.Example{Descriptors: descriptors, Positive: rows[i].Forged})
		return nil
	})
	if e.extraction = time.Since(start); err != nil {
		return err
	}
	e.splits[1] = slices.Clone(e.splits[0])
	for i, row := range rows {
		e.splits[1][i].Group = row.Group
	}
	return classifier.GroupScenes(ctx, e.splits[1])
}

func (e *experiment) measure(ctx context.Context, split int, opts hybrid.Options) (evaluation.Figures, error) {
	decisions, err := hybrid.CrossValidate(ctx, e.splits[split], opts)
	return evaluation.Summarise(evaluation.Decided(e.splits[split], decisions)), err
}

func (e *experiment) table3(ctx context.Context) error {
	fmt.Printf("| Accuracy (TPR, FPR), %% | Paper | %s | %s | Its 95 %% interval |\n| --- | --: | --: | --: | --: |\n", splitNames[0], splitNames[1])
	var (
		names   []string
		spent   [2]time.Duration
		results = []series{{name: "Paper"}, {name: splitNames[0]}, {name: splitNames[1]}}
	)
	for _, row := range paperRows {
		names, results[0].values = append(names, row.name), append(results[0].values, row.accuracy)
		fmt.Printf("| %s | %.2f (%.2f, %.2f) |", row.name, row.accuracy, row.tpr, row.fpr)
		var interval *evaluation.Interval
		for split := range e.splits {
			start := time.Now()
			f, err := e.measure(ctx, split, hybrid.Options{Method: row.method})
			if err != nil {
				return err
			}
			spent[split] += time.Since(start)
			results[1+split].values, interval = append(results[1+split].values, 100**f.Accuracy), f.AccuracyInterval
			fmt.Printf(" %.1f (%.1f, %.1f) |", 100**f.Accuracy, 100**f.TPR, 100**f.FPR)
		}
		fmt.Printf(" %.0f to %.0f |\n", 100*interval[0], 100*interval[1])
	}
	perRow := float64(len(paperRows)) * e.extraction.Seconds()
	fmt.Printf("\nExtracting the features takes %.1f s. With that, the table takes %.1f times as long as one extraction for each row on random folds, and %.1f times on both kinds.\n",
		e.extraction.Seconds(), (e.extraction+spent[0]).Seconds()/perRow, (e.extraction+spent[0]+spent[1]).Seconds()/perRow)
	return e.draw("bggmm-methods.svg", "Accuracy by method", names, results, addBars)
}

func (e *experiment) figure5(ctx context.Context) error {
	fmt.Printf("| Components | %s | %s |\n| --: | --: | --: |\n", splitNames[0], splitNames[1])
	var names []string
	results := []series{{name: splitNames[0]}, {name: splitNames[1]}}
	for _, components := range []int{1, 2, 4, 8, 16, 32} {
		names = append(names, fmt.Sprint(components))
		fmt.Printf("| %d |", components)
		for split := range e.splits {
			f, err := e.measure(ctx, split, hybrid.Options{Components: components})
			if err != nil {
				return err
			}
			results[split].values = append(results[split].values, 100**f.Accuracy)
			fmt.Printf(" %.1f |", 100**f.Accuracy)
		}
		fmt.Println()
	}
	return e.draw("bggmm-components.svg", "Accuracy of the Fisher kernel by number of components", names, results, addLines)
}
