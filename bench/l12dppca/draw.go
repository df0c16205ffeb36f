package main

import (
	"image"
	"image/draw"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	plotdraw "gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/subspace"
)

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	return p
}

func dots(title, y string, clean, noisy plotter.XYs) *plot.Plot {
	p := newPlot(title, "digit (the last 9 are noisy)", y)
	check(plotutil.AddScatters(p, noisy, clean))
	return p
}

// curves draws one for each method.
func curves(title, y string, byMethod []plotter.XYs, legend bool) *plot.Plot {
	p := newPlot(title, "rank", y)
	var lines []any
	for i, method := range subspace.Methods() {
		if legend {
			lines = append(lines, string(method))
		}
		lines = append(lines, byMethod[i])
	}
	p.Legend.Top, p.Legend.TextStyle.Font.Size = true, 9
	check(plotutil.AddLinePoints(p, lines...))
	return p
}

func savePlots(path string, panels [][]*plot.Plot) {
	const width, height, gap = 250, 210, 10
	tiles := plotdraw.Tiles{Rows: len(panels), Cols: len(panels[0]), PadX: gap, PadY: gap, PadRight: gap}
	svg := vgsvg.New(width*vg.Length(tiles.Cols), height*vg.Length(tiles.Rows))
	svg.SetColor(image.White)
	svg.Fill(plotdraw.New(svg).Path())
	for i, line := range plot.Align(panels, tiles, plotdraw.New(svg)) {
		for j, canvas := range line {
			panels[i][j].Draw(canvas)
		}
	}
	check(atomicfile.Write(path, func(w io.Writer) error {
		_, err := svg.WriteTo(w)
		return err
	}))
}

// savePictures writes rows of equally large pictures as one.
func savePictures(path string, rows ...[]subspace.Matrix) {
	step := image.Pt(rows[0][0].Cols+2, rows[0][0].Rows+2)
	sheet := image.NewGray(image.Rect(0, 0, step.X*len(rows[0]), step.Y*len(rows)))
	for i, pictures := range rows {
		for j, m := range pictures {
			picture := grey(m)
			draw.Draw(sheet, picture.Rect.Add(image.Pt(j*step.X+1, i*step.Y+1)), picture, image.Point{}, draw.Src)
		}
	}
	check(atomicfile.WriteBytes(path, report.MaskPNG(sheet)))
}
