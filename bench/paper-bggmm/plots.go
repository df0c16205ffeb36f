package main

import (
	"image/color"
	"path/filepath"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/pentimento/pentimento/internal/evaluation"
	"github.com/pentimento/pentimento/internal/report"
)

// series has an accuracy for each place on the x axis.
type series struct {
	name   string
	values plotter.Values
}

func (s series) colour() color.Color {
	switch s.name {
	case splitNames[0]:
		return report.SourceColour
	case splitNames[1]:
		return report.AlteredColour
	}
	return color.Gray{Y: 140}
}

func (e *experiment) draw(file, title string, names []string, results []series, add func(p *plot.Plot, i int, s series) error) error {
	if e.plots == "" {
		return nil
	}
	p, grid := plot.New(), plotter.NewGrid()
	p.Title.Text, p.Y.Label.Text, grid.Vertical.Color = title, "Accuracy, %", nil
	p.Add(grid)
	for i, s := range results {
		if err := add(p, i, s); err != nil {
			return err
		}
	}
	p.NominalX(names...)
	// The room above 100 % is for the legend.
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max, p.Legend.Top = -0.5, float64(len(names))-0.5, 0, 124, true
	p.Y.Tick.Marker = plot.ConstantTicks{{Value: 0, Label: "0"}, {Value: 50, Label: "50"}, {Value: 100, Label: "100"}}
	return evaluation.SavePlot(filepath.Join(e.plots, file), p, 20*vg.Centimeter, 10*vg.Centimeter)
}

func addBars(p *plot.Plot, i int, s series) error {
	const width = 18
	bars, err := plotter.NewBarChart(s.values, width)
	if err != nil {
		return err
	}
	bars.Color, bars.Offset, bars.LineStyle.Width = s.colour(), vg.Length(i-1)*width, 0
	p.Add(bars)
	p.Legend.Add(s.name, bars)
	return nil
}

func addLines(p *plot.Plot, _ int, s series) error {
	places := make(plotter.XYs, len(s.values))
	for i, value := range s.values {
		places[i] = plotter.XY{X: float64(i), Y: value}
	}
	line, points, err := plotter.NewLinePoints(places)
	if err != nil {
		return err
	}
	line.Color, line.Width, points.Color, points.Shape = s.colour(), 2, s.colour(), draw.CircleGlyph{}
	p.Add(line, points)
	p.Legend.Add(s.name, line, points)
	return nil
}
