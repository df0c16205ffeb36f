package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/subspace"
)

const cleanDigits, noisyDigits = 50, 9

// digits is the paper's section IV-B-1 (figures 5 and 7).
func digits(ctx context.Context, data, out string) {
	all := fives(data, cleanDigits, noisyDigits)
	noisy := make([]bool, len(all))
	for k := range noisy {
		noisy[k] = k >= cleanDigits
	}
	heading("Image AUROC on MNIST fives", "Method", "Score", "Rank 1", "Rank 5", "Rank 10")
	var (
		panels    [][]*plot.Plot
		indicator []float64
	)
	for _, method := range subspace.Methods() {
		var cells []string
		var plots []*plot.Plot
		for _, rank := range []int{1, 5, 10} {
			model, scores := fitAtRank(ctx, method, all, rank), make([]float64, len(all))
			groups := map[bool]plotter.XYs{}
			for k, x := range all {
				scores[k], _ = oddness(model, x)
				groups[noisy[k]] = append(groups[noisy[k]], plotter.XY{X: float64(k + 1), Y: math.Abs(scores[k])})
			}
			if method == subspace.L12DPPCA && rank == 5 {
				indicator = scores
			}
			cells = append(cells, fmt.Sprintf("%.2f", auroc(scores, noisy)))
			plots = append(plots, dots(fmt.Sprintf("%s, rank %d", method, rank), scoreName(method), groups[false], groups[true]))
		}
		if row(append([]string{string(method), scoreName(method)}, cells...)...); method == subspace.L12DPPCA || method == subspace.L1B2DPCA {
			panels = append(panels, plots)
		}
	}
	savePlots(filepath.Join(out, "l1-2dppca-digits.svg"), panels)

	limit := slices.Sorted(slices.Values(indicator))[cleanDigits]
	var culled []subspace.Matrix
	for k, x := range all {
		if indicator[k] < limit {
			culled = append(culled, x)
		}
	}
	truth, before, after := components(ctx, all[:cleanDigits]), components(ctx, all), components(ctx, culled)
	heading("Share of each principal component that lies in the span of the clean digits' first three", "Digits", "First", "Second", "Third")
	row(append([]string{"All 59"}, overlaps(before, truth)...)...)
	row(append([]string{"Without the 9 of lowest mean β"}, overlaps(after, truth)...)...)
	for _, component := range slices.Concat(before, after) {
		stretch(component.Data)
	}
	savePictures(filepath.Join(out, "components.png"), before, after)
}

// components finds PCA's first three from how the features answer to each pixel.
func components(ctx context.Context, digits []subspace.Matrix) []subspace.Matrix {
	const count, step = 3, 1000
	model, probe := fitAtRank(ctx, subspace.PCA, digits, count), digits[0]
	probe.Data = make([]float32, len(probe.Data))
	origin, found := model.Features(probe), make([]subspace.Matrix, count)
	for pixel := range probe.Data {
		probe.Data[pixel] = step
		for i, feature := range model.Features(probe) {
			found[i] = subspace.Matrix{Data: append(found[i].Data, (feature-origin[i])/step), Rows: probe.Rows, Cols: probe.Cols}
		}
		probe.Data[pixel] = 0
	}
	return found
}

func overlaps(components, span []subspace.Matrix) (cells []string) {
	for _, component := range components {
		share := 0.0
		for _, axis := range span {
			share += math.Pow(float64(simd.Dot(component.Data, axis.Data)), 2)
		}
		cells = append(cells, fmt.Sprintf("%.2f", share))
	}
	return cells
}
