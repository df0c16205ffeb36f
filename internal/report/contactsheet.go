package report

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	plotdraw "gonum.org/v1/plot/vg/draw"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/outlier"
)

// TileSide is the longer side of a picture on a contact sheet.
const TileSide = 192

// HeatOverlay returns a photo, tinted where its coarse map nears or passes the threshold.
// The rest is grey, as a tint would not show on an object of its own colour.
func HeatOverlay(photo *raster.Image, heat *image.Gray) *image.RGBA {
	const cold, strongest = outlier.ThresholdLevel * 3 / 4, 170
	out := image.NewRGBA(photo.Bounds())
	draw.Draw(out, out.Rect, raster.Gray(photo.Y), image.Point{}, draw.Src)
	levels := raster.Resize(raster.ToFloats(raster.Bytes{Pix: heat.Pix, W: heat.Rect.Dx(), H: heat.Rect.Dy()}), photo.Y.W, photo.Y.H)
	stencil := image.NewAlpha(out.Rect)
	for i, level := range levels.Pix {
		stencil.Pix[i] = uint8(min(max(3*(level-cold), 0), strongest))
	}
	draw.DrawMask(out, out.Rect, image.NewUniform(AlteredColour), image.Point{}, stencil, image.Point{}, draw.Over)
	return out
}

// Tile is one image of a contact sheet.
type Tile struct {
	Record *OutlierRecord
	// Photo is at most TileSide wide and high.
	Photo *raster.Image
}

// ContactSheet shows each tile as it is and with its map, under a title.
func ContactSheet(title string, tiles []Tile) *image.RGBA {
	const columns, gap, line = 4, 14, 18
	const width, height = 2*TileSide + 2 + gap, TileSide + 3*line + gap
	rows := (len(tiles) + columns - 1) / columns
	c := &canvas{RGBA: image.NewRGBA(image.Rect(0, 0, gap+columns*width, 2*gap+line+rows*height))}
	c.face, _ = opentype.NewFace(typeface(), &opentype.FaceOptions{Size: 13, DPI: 72})
	c.fill(c.Rect, ink)
	c.write(title, gap, gap+line-4)
	for i, tile := range tiles {
		at, r := image.Pt(gap+i%columns*width, 2*gap+line+i/columns*height), tile.Record
		box := tile.Photo.Bounds()
		box = box.Add(at).Add(image.Pt(TileSide-box.Dx(), TileSide-box.Dy()).Div(2))
		draw.Draw(c.RGBA, box, tile.Photo.YCbCr(), image.Point{}, draw.Src)
		draw.Draw(c.RGBA, box.Add(image.Pt(TileSide+2, 0)), HeatOverlay(tile.Photo, r.Map), image.Point{}, draw.Src)
		verdict, colour := "not flagged", color.Color(color.Gray{0x60})
		if r.Outlier {
			// The map shows the size and the place that a reason ends with.
			verdict, _, _ = strings.Cut(r.Reason, ", about ")
			colour = AlteredColour
		}
		c.fill(image.Rect(0, TileSide+2, width-gap, TileSide+6).Add(at), colour)
		label := fmt.Sprintf("%d.  score %.1f  %s", i+1, r.Score, Printable(filepath.Base(r.Path)))
		c.write(c.shortened(label, width-gap), at.X, at.Y+TileSide+4+line)
		c.write(c.shortened(verdict, width-gap), at.X, at.Y+TileSide+4+2*line)
	}
	return c.RGBA
}

func (c *canvas) shortened(text string, width int) string {
	for runes := []rune(text); font.MeasureString(c.face, text).Ceil() > width; text = string(runes) + "…" {
		runes = runes[:len(runes)-1]
	}
	return text
}

// WriteScorePlot draws the scores from the worst down, and the threshold, as SVG.
func WriteScorePlot(w io.Writer, scores []float64, threshold float64) error {
	scores = slices.Clone(scores)
	slices.Sort(scores)
	slices.Reverse(scores)
	var usual, flagged plotter.XYs
	// On a logarithmic axis, every rank at the start and a few hundred after it fill the curve.
	for i := 0; i < len(scores); i += 1 + i/100 {
		if point := (plotter.XY{X: float64(i + 1), Y: scores[i]}); scores[i] > threshold {
			flagged = append(flagged, point)
		} else {
			usual = append(usual, point)
		}
	}
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "rank, worst first", "score, in standard deviations above the usual"
	p.X.Scale, p.X.Tick.Marker, p.Legend.Top = plot.LogScale{}, plot.LogTicks{Prec: -1}, true
	limit, err := plotter.NewLine(plotter.XYs{{X: 1, Y: threshold}, {X: float64(max(len(scores), 10)), Y: threshold}})
	if err != nil {
		return err
	}
	limit.Dashes = []vg.Length{4, 3}
	p.Add(limit)
	for i, points := range []plotter.XYs{flagged, usual} {
		dots, err := plotter.NewScatter(points)
		if err != nil {
			return err
		}
		dots.GlyphStyle = plotdraw.GlyphStyle{Color: []color.Color{AlteredColour, SourceColour}[i], Radius: 2.5, Shape: plotdraw.CircleGlyph{}}
		p.Add(dots)
		p.Legend.Add([]string{"outlier", "usual"}[i], dots)
	}
	p.Legend.Add(fmt.Sprintf("threshold %.1f", threshold), limit)
	// Without room to spare, the edge cuts the worst and the last dot in half.
	p.X.Max, p.Y.Max, p.Legend.Padding = 1.1*p.X.Max, p.Y.Max+(p.Y.Max-p.Y.Min)/20, 3
	svg, err := p.WriterTo(560, 320, "svg")
	if err == nil {
		_, err = svg.WriteTo(w)
	}
	return err
}
