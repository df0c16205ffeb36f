package main

import (
	"context"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/outlier"
	"github.com/pentimento/pentimento/subspace"
)

// The tables are for the last of the ranks, which is the paper's.
var ranks = []int{2, 4, 8, 14}

// fitAtRank gives L1-2DPCA about as many features as the two-sided methods, as the paper does.
func fitAtRank(ctx context.Context, method subspace.Method, samples []subspace.Matrix, rank int) subspace.Model {
	opts := subspace.Options{Rows: rank, Cols: rank, MaxIterations: 25}
	if method == subspace.L1PPCA {
		opts.MaxIterations = 8 // Its iterations cost far more.
	}
	if method == subspace.L12DPCA {
		opts.Cols = max(1, int(math.Round(float64(rank*rank)/float64(samples[0].Rows))))
	}
	return must(subspace.Fit(ctx, method, samples, opts))
}

func scoreName(method subspace.Method) string {
	if method == subspace.L12DPPCA || method == subspace.L1PPCA {
		return "mean β"
	}
	return "RMS error"
}

// oddness returns the paper's indicator for a sample and for each of its pixels,
// signed so that outliers are high.
func oddness(model subspace.Model, x subspace.Matrix) (whole float64, pixels []float64) {
	if laplace, ok := model.(*subspace.Laplace); ok {
		seen := laplace.Infer(x)
		for _, beta := range seen.Beta.Data {
			pixels = append(pixels, -float64(beta))
		}
		return -seen.MeanBeta(), pixels
	}
	fitted := model.Reconstruct(x)
	for i, v := range x.Data {
		pixels = append(pixels, math.Abs(float64(v-fitted.Data[i])))
	}
	whole, _ = errorsOf(fitted.Data, x.Data)
	return whole, pixels
}

func errorsOf(got, want []float32) (rms, absolute float64) {
	for i, v := range got {
		d := float64(v - want[i])
		rms, absolute = rms+d*d, absolute+math.Abs(d)
	}
	return math.Sqrt(rms / float64(len(got))), absolute / float64(len(got))
}

func auroc(scores []float64, positive []bool) float64 {
	scores, positive = slices.Clone(scores), slices.Clone(positive)
	stat.SortWeightedLabeled(scores, positive, nil)
	tpr, fpr, _ := stat.ROC(nil, scores, positive, nil)
	return integrate.Trapezoidal(fpr, tpr)
}

// figures are those of one model on one set.
type figures struct{ rms, absolute, recognised, imageAUROC, pixelAUROC float64 }

// compareMethods is the paper's sections IV-B-2, IV-C and IV-D (figures 8 to 10).
func compareMethods(ctx context.Context, sets []*set, out string) {
	results, panels := map[subspace.Method][]figures{}, make([][]*plot.Plot, 2)
	for _, s := range sets {
		var errorCurves, recognitionCurves []plotter.XYs
		examples := []sample{s.test[0], s.test[len(s.test)/2], s.train[0]}
		pictures := [][]subspace.Matrix{{examples[0].seen, examples[1].seen, examples[2].seen}}
		for _, method := range subspace.Methods() {
			var (
				errors, recognition plotter.XYs
				model               subspace.Model
				f                   figures
			)
			for _, rank := range ranks {
				model = fitAtRank(ctx, method, s.matrices(), rank)
				f = s.generalise(model)
				errors = append(errors, plotter.XY{X: float64(rank), Y: f.rms})
				recognition = append(recognition, plotter.XY{X: float64(rank), Y: f.recognised})
			}
			f.imageAUROC, f.pixelAUROC = s.detect(model)
			results[method] = append(results[method], f)
			errorCurves, recognitionCurves = append(errorCurves, errors), append(recognitionCurves, recognition)
			pictures = append(pictures, []subspace.Matrix{model.Reconstruct(examples[0].seen), model.Reconstruct(examples[1].seen), model.Reconstruct(examples[2].seen)})
			if method == subspace.L12DPPCA {
				s.saveBetaMaps(filepath.Join(out, s.name+"-beta.png"), model.(*subspace.Laplace))
			}
		}
		savePictures(filepath.Join(out, s.name+"-reconstructions.png"), pictures...)
		panels[0] = append(panels[0], curves(s.name, "RMS error on test images", errorCurves, len(panels[0]) == len(sets)-1))
		panels[1] = append(panels[1], curves(s.name, "recognised, %", recognitionCurves, false))
	}
	savePlots(filepath.Join(out, "l1-2dppca-ranks.svg"), panels)

	table := func(title string, cell func(figures) string) {
		heading(title, "Method", sets[0].name, sets[1].name, sets[2].name)
		for _, method := range subspace.Methods() {
			row(string(method), cell(results[method][0]), cell(results[method][1]), cell(results[method][2]))
		}
	}
	table("Image / pixel AUROC for the rectangles", func(f figures) string { return fmt.Sprintf("%.2f / %.2f", f.imageAUROC, f.pixelAUROC) })
	table("RMS / mean absolute error on test images", func(f figures) string { return fmt.Sprintf("%.1f / %.1f", f.rms, f.absolute) })
	table("Test images recognised by their nearest neighbour, %", func(f figures) string { return fmt.Sprintf("%.1f", f.recognised) })
}

// generalise measures reconstruction and recognition on the test images.
func (s *set) generalise(model subspace.Model) (f figures) {
	known, each := make([][]float32, len(s.train)), make([]figures, len(s.test))
	parallel.For(len(known), func(k int) { known[k] = model.Features(s.train[k].seen) })
	parallel.For(len(each), func(k int) {
		x := s.test[k]
		each[k].rms, each[k].absolute = errorsOf(model.Reconstruct(x.seen).Data, x.clean.Data)
		features := model.Features(x.seen)
		difference, distances := make([]float32, len(features)), make([]float32, len(known))
		for i, other := range known {
			simd.Subtract(difference, features, other)
			distances[i] = simd.Dot(difference, difference)
		}
		if s.train[slices.Index(distances, slices.Min(distances))].label == x.label {
			each[k].recognised = 100
		}
	})
	for _, e := range each {
		n := float64(len(each))
		f.rms, f.absolute, f.recognised = f.rms+e.rms/n, f.absolute+e.absolute/n, f.recognised+e.recognised/n
	}
	return f
}

// detect finds the spoiled training images, and their pixels among all training
// images' (of which it takes every seventh).
func (s *set) detect(model subspace.Model) (images, pixels float64) {
	var imageScores, pixelScores []float64
	var spoiledImages, spoiledPixels []bool
	for _, x := range s.train {
		whole, each := oddness(model, x.seen)
		imageScores, spoiledImages = append(imageScores, whole), append(spoiledImages, !x.block.Empty())
		for i := 0; i < len(each); i += 7 {
			pixelScores, spoiledPixels = append(pixelScores, each[i]), append(spoiledPixels, x.spoiled(i))
		}
	}
	return auroc(imageScores, spoiledImages), auroc(pixelScores, spoiledPixels)
}

func (s *set) saveBetaMaps(path string, model *subspace.Laplace) {
	var images, maps []subspace.Matrix
	for _, x := range s.train {
		if !x.block.Empty() && len(images) < 10 {
			beta := model.Infer(x.seen).Beta
			stretch(beta.Data)
			images, maps = append(images, x.seen), append(maps, beta)
		}
	}
	savePictures(path, images, maps)
}

// repair compares what each way makes of the spoiled training images.
func repair(ctx context.Context, s *set) {
	heading("RMS error of the spoiled "+s.name+" images against the clean ones", "Repair", "RMS error")
	report := func(name string, repaired func(k int) []float32) {
		var errors []float64
		for k, x := range s.train {
			if !x.block.Empty() {
				rms, _ := errorsOf(repaired(k), x.clean.Data)
				errors = append(errors, rms)
			}
		}
		row(name, fmt.Sprintf("%.1f", stat.Mean(errors, nil)))
	}
	report("None", func(k int) []float32 { return s.train[k].seen.Data })
	for _, method := range subspace.Methods() {
		model := fitAtRank(ctx, method, s.matrices(), ranks[len(ranks)-1])
		report("Reconstruction by "+string(method), func(k int) []float32 { return model.Reconstruct(s.train[k].seen).Data })
	}
	var (
		images   []image.Image
		restored [][]float32
	)
	for _, x := range s.train {
		images = append(images, grey(x.seen))
	}
	must(outlier.Find(ctx, outlier.Images(images...), outlier.Options{Restore: true}, func(r outlier.Result) error {
		levels := slices.Clone(s.train[r.Index].seen.Data)
		if restored = append(restored, levels); r.Repair != nil {
			fill, mask := r.Repair.Patch()
			for i, mark := range mask.Pix {
				if mark != 0 {
					levels[i] = float32(fill.Y[i])
				}
			}
		}
		return nil
	}))
	report("`restore`", func(k int) []float32 { return restored[k] })
}

func grey(m subspace.Matrix) *image.Gray {
	return raster.Gray(raster.ToBytes(raster.Floats{Pix: m.Data, W: m.Cols, H: m.Rows}))
}
