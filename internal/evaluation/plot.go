package evaluation

import (
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/report"
)

// PlotFormat returns the format that a plot's file name asks for.
func PlotFormat(path string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if !slices.Contains([]string{"png", "svg", "pdf"}, format) {
		return "", fmt.Errorf("%q must end in .png, .svg or .pdf", path)
	}
	return format, nil
}

// SavePlot writes a plot in the format that the path's ending names.
func SavePlot(path string, p *plot.Plot, width, height vg.Length) error {
	format, err := PlotFormat(path)
	if err != nil {
		return err
	}
	picture, err := draw.NewFormattedCanvas(width, height, format)
	if err != nil {
		return err
	}
	const margin = 10
	page := draw.New(picture)
	page.SetColor(color.White)
	page.Fill(page.Path())
	p.Title.Padding, p.Legend.Padding = margin, 2
	p.Draw(draw.Crop(page, margin, -margin, margin, -margin))
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := picture.WriteTo(w)
		return err
	})
}

// SaveROC draws the ROC curve of outcomes of both classes, and marks the point at
// which the answers were given.
func SaveROC(path, title string, outcomes []Outcome) error {
	figures := Summarise(outcomes)
	fpr, tpr := ROC(outcomes)
	curve := &plotter.Line{LineStyle: draw.LineStyle{Color: report.SourceColour, Width: 2}}
	for i := range fpr {
		curve.XYs = append(curve.XYs, plotter.XY{X: fpr[i], Y: tpr[i]})
	}
	chance := &plotter.Line{XYs: plotter.XYs{{}, {X: 1, Y: 1}}, LineStyle: draw.LineStyle{Color: color.Gray{Y: 128}, Width: 1, Dashes: []vg.Length{4, 4}}}
	answers := &plotter.Scatter{
		XYs:        plotter.XYs{{X: *figures.FPR, Y: *figures.TPR}},
		GlyphStyle: draw.GlyphStyle{Color: report.AlteredColour, Radius: 4, Shape: draw.CircleGlyph{}},
	}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, "Untouched images called forged (FPR)", "Forged images found (TPR)"
	p.Add(plotter.NewGrid(), chance, curve, answers)
	p.Legend.Add(fmt.Sprintf("area %.3f", *figures.AUC), curve)
	p.Legend.Add("the answers given", answers)
	p.Legend.Add("chance", chance)
	p.Legend.XOffs, p.Legend.YOffs = -6, 6
	return SavePlot(path, p, 14*vg.Centimeter, 14*vg.Centimeter)
}
