package report

import (
	"image"
	"image/color"
	"image/draw"
	"math/cmplx"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/raster"
)

// Vermilion and sky blue stay apart in every common kind of colour blindness.
var (
	AlteredColour = color.RGBA{0xe8, 0x59, 0x0c, 0xff}
	SourceColour  = color.RGBA{0x2b, 0x9f, 0xe6, 0xff}
)

const (
	// An overlay's longer side is kept between these, so that its marks can be
	// read and its file is small.
	smallestOverlay, largestOverlay = 720, 2000
	// tint is the opacity of a marked area's colour, which leaves the evidence visible.
	tint = 0x48
)

var (
	ink      = color.RGBA{0x1a, 0x1a, 0x1a, 0xff}
	typeface = sync.OnceValue(func() *opentype.Font {
		face, _ := opentype.Parse(gobold.TTF)
		return face
	})
)

// canvas is an overlay being drawn. Its points are complex numbers x + iy.
type canvas struct {
	*image.RGBA
	// photo is the part that shows the photo, at scale times its size.
	photo image.Rectangle
	scale float64
	// stroke is the width of an outline, and the unit of all other sizes.
	stroke int
	face   font.Face
	// labels are the places that numbers have taken.
	labels []image.Rectangle
}

// Overlay returns the photo with a result drawn on it: the marked areas, each
// finding's number, an arrow from a source to its copy, and a legend below.
func Overlay(photo *raster.Image, result *pentimento.Result) *image.RGBA {
	c := newCanvas(photo)
	if result.Mask != nil {
		c.markArea(result.Mask, pentimento.MaskSource, SourceColour)
		c.markArea(result.Mask, pentimento.MaskAltered, AlteredColour)
	}
	for _, f := range result.Findings {
		// The pieces of a patch fill come from all around it, which no arrow shows.
		if f.Source != nil && !f.Box.Rect().In(f.Source.Rect()) {
			c.arrow(c.centre(*f.Source), c.centre(f.Box), f.Undirected)
		}
	}
	for i, f := range result.Findings {
		if !isMarked(result.Mask, f.Box.Rect()) {
			c.frame(f.Box)
		}
		c.number(i+1, f.Box)
	}
	c.legend(result)
	return c.RGBA
}

func newCanvas(photo *raster.Image) *canvas {
	longer := max(photo.Y.W, photo.Y.H)
	side := min(max(longer, smallestOverlay), largestOverlay)
	c := &canvas{scale: float64(side) / float64(longer), stroke: (side + 250) / 450}
	w, h := max(photo.Y.W*side/longer, 1), max(photo.Y.H*side/longer, 1)
	if side != longer {
		resize := func(p raster.Bytes) raster.Bytes { return raster.ToBytes(raster.Resize(raster.ToFloats(p), w, h)) }
		photo = &raster.Image{Y: resize(photo.Y), Cb: resize(photo.Cb), Cr: resize(photo.Cr)}
	}
	c.photo = image.Rect(0, 0, w, h)
	c.RGBA = image.NewRGBA(image.Rect(0, 0, max(w, 230*c.stroke), h+16*c.stroke))
	c.fill(c.Rect, ink)
	draw.Draw(c.RGBA, c.photo, photo.YCbCr(), image.Point{}, draw.Src)
	c.face, _ = opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(7 * c.stroke), DPI: 72})
	return c
}

func (c *canvas) fill(r image.Rectangle, colour color.Color) {
	draw.Draw(c.RGBA, r, image.NewUniform(colour), image.Point{}, draw.Src)
}

// markArea tints and outlines where the mask has the level.
func (c *canvas) markArea(mask *image.Gray, level uint8, colour color.Color) {
	area := raster.New[uint8](c.photo.Dx(), c.photo.Dy())
	w, h := mask.Rect.Dx(), mask.Rect.Dy()
	for y := range area.H {
		// Each pixel looks at all that it covers, so that a thin mark survives shrinking.
		for top := y * h / area.H; top < max((y+1)*h/area.H, y*h/area.H+1); top++ {
			row := mask.Pix[top*mask.Stride:][:w]
			if !slices.Contains(row, level) {
				continue
			}
			for x := range area.W {
				if left := x * w / area.W; slices.Contains(row[left:max((x+1)*w/area.W, left+1)], level) {
					area.Pix[y*area.W+x] = 255
				}
			}
		}
	}
	opacity := raster.Dilate(area, c.stroke)
	for i, inside := range area.Pix {
		if inside != 0 {
			opacity.Pix[i] = tint
		}
	}
	stencil := &image.Alpha{Pix: opacity.Pix, Stride: opacity.W, Rect: c.photo}
	draw.DrawMask(c.RGBA, c.photo, image.NewUniform(colour), image.Point{}, stencil, image.Point{}, draw.Over)
}

// isMarked is false for a finding that is too weak to be in the mask.
func isMarked(mask *image.Gray, box image.Rectangle) bool {
	if mask == nil {
		return false
	}
	box = box.Intersect(mask.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		if slices.Contains(mask.Pix[mask.PixOffset(box.Min.X, y):][:box.Dx()], pentimento.MaskAltered) {
			return true
		}
	}
	return false
}

// frame draws a dashed line around a box.
func (c *canvas) frame(b pentimento.Box) {
	scaled := func(v int) int { return int(float64(v) * c.scale) }
	inner := image.Rect(scaled(b[0]), scaled(b[1]), scaled(b[0]+b[2]), scaled(b[1]+b[3]))
	outer := inner.Inset(-c.stroke).Intersect(c.photo)
	for y := outer.Min.Y; y < outer.Max.Y; y++ {
		for x := outer.Min.X; x < outer.Max.X; x++ {
			if !image.Pt(x, y).In(inner) && (x+y)/(3*c.stroke)%2 == 0 {
				c.SetRGBA(x, y, AlteredColour)
			}
		}
	}
}

func (c *canvas) centre(b pentimento.Box) complex128 {
	return complex(float64(2*b[0]+b[2])/2*c.scale, float64(2*b[1]+b[3])/2*c.scale)
}

// arrow draws in white with a dark edge, to show on any background.
func (c *canvas) arrow(from, to complex128, bothWays bool) {
	length, unit := cmplx.Abs(to-from), float64(c.stroke)
	if length < 4*unit {
		return
	}
	head := min(8*unit, length/2.5)
	// side is half the outline, along the real axis from the tail to the tip.
	// A knob at the tail shows where it begins among arrows that are in line.
	side := []complex128{complex(-2*unit, 0), complex(0, 2*unit), complex(1.3*unit, 0.7*unit)}
	if bothWays {
		side = []complex128{0, complex(head, head/2), complex(head, 0.7*unit)}
	}
	side = append(side, complex(length-head, 0.7*unit), complex(length-head, head/2), complex(length, 0))
	outline := slices.Clone(side)
	for _, p := range slices.Backward(side) {
		outline = append(outline, cmplx.Conj(p))
	}
	for i, p := range outline {
		outline[i] = from + p*(to-from)/complex(length, 0)
	}
	edge := complex(unit/2, 0)
	c.polygons(outline, ink, edge, -edge, edge*1i, -edge*1i)
	c.polygons(outline, color.White, 0)
}

// polygons fills an outline at each of the shifts.
func (c *canvas) polygons(outline []complex128, colour color.Color, shifts ...complex128) {
	var bounds image.Rectangle
	for _, p := range outline {
		x, y := int(real(p)), int(imag(p))
		bounds = bounds.Union(image.Rect(x, y, x+1, y+1).Inset(-c.stroke))
	}
	bounds = bounds.Intersect(c.photo)
	shape := vector.NewRasterizer(bounds.Dx(), bounds.Dy())
	for _, shift := range shifts {
		for i, p := range outline {
			x, y := float32(real(p+shift))-float32(bounds.Min.X), float32(imag(p+shift))-float32(bounds.Min.Y)
			if i == 0 {
				shape.MoveTo(x, y)
			} else {
				shape.LineTo(x, y)
			}
		}
		shape.ClosePath()
	}
	shape.Draw(c.RGBA, bounds, image.NewUniform(colour), image.Point{})
}

// number puts a finding's number at the top left of its box, within the photo.
func (c *canvas) number(n int, box pentimento.Box) {
	text := strconv.Itoa(n)
	w, h := font.MeasureString(c.face, text).Ceil()+4*c.stroke, 9*c.stroke
	x := max(min(int(float64(box[0])*c.scale)-c.stroke, c.photo.Dx()-w), 0)
	y := max(int(float64(box[1])*c.scale)-c.stroke-h, 0)
	label := image.Rect(x, y, x+w, y+h)
	for slices.ContainsFunc(c.labels, label.Overlaps) && label.Max.Y+h <= c.photo.Dy() {
		label = label.Add(image.Pt(0, h))
	}
	c.labels = append(c.labels, label)
	c.fill(label, ink)
	c.write(text, x+2*c.stroke, label.Min.Y+7*c.stroke)
}

func (c *canvas) legend(result *pentimento.Result) {
	top := c.photo.Dy() + 5*c.stroke
	baseline := top + 11*c.stroke/2
	x := c.write(string(result.Verdict), 5*c.stroke, baseline)
	key := func(colour color.Color, text string) {
		x += 9 * c.stroke
		c.fill(image.Rect(x, top, x+6*c.stroke, top+6*c.stroke), colour)
		x = c.write(text, x+9*c.stroke, baseline)
	}
	altered := "altered"
	if result.Verdict != pentimento.Tampered {
		altered = "possibly altered"
	}
	if slices.ContainsFunc(result.Findings, func(f pentimento.Finding) bool { return f.Undirected }) {
		altered += " (↔ one of the two)"
	}
	key(AlteredColour, altered)
	if result.Mask != nil && slices.Contains(result.Mask.Pix, pentimento.MaskSource) {
		key(SourceColour, "source")
	}
}

// write draws white text and returns where it ends.
func (c *canvas) write(text string, x, baseline int) int {
	pen := font.Drawer{Dst: c.RGBA, Src: image.White, Face: c.face, Dot: fixed.P(x, baseline)}
	pen.DrawString(text)
	return pen.Dot.X.Ceil()
}
