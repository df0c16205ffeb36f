package outlier

import (
	"context"
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/feature/filterbank"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// maxGain is the largest change of light that is taken out. More is a fault.
	maxGain = 1.35
	// The light is measured on the steadyShare of the pixels that vary least.
	steadyShare = 0.3
	// A pose within snapDistance pixels of a plain shift, at the picture's edge, is one.
	snapDistance = 1.5
)

// view is a picture as the tests see it: on the template, and in the usual light.
type view struct {
	size image.Point // as given
	// pose takes pixels of the view to those of the picture.
	pose raster.Affine
	// features has a column for each cell.
	features simd.Matrix
	fisher   []float32
	// thumb is the luminance at about the paper's size, or at two pixels to a cell.
	thumb   raster.Floats
	quality quality
}

// camera makes views.
type camera struct {
	Method   Method
	Geometry geometry
	Layout   Layout
	// Fit is the usual correlation of an outline with the template.
	Fit float64
	// Outline is the template, and Light the usual level of each pixel of a thumb.
	// Light is 0 where that is clipped or varies too much to say how bright an image is.
	Outline, Light raster.Floats
	Vocabulary     *vocabulary

	template *template
	bank     *filterbank.Bank
}

// newCamera suits a camera to the pictures, and returns their views.
func newCamera(ctx context.Context, pictures []*picture, method Method) (*camera, []*view, error) {
	c := &camera{Method: method, Geometry: geometry{paperSide / 4, paperSide / 4, 4}, Layout: Aligned, Fit: 1}
	if method == Auto {
		c.learnLayout(pictures)
	}
	views := make([]*view, len(pictures))
	parallel.For(len(views), func(k int) {
		if ctx.Err() == nil {
			views[k] = c.view(pictures[k])
		}
	})
	if err := ctx.Err(); err != nil || !c.loose() {
		return c, views, err
	}
	var err error
	if c.Vocabulary, err = fitVocabulary(views); err != nil {
		return nil, nil, err
	}
	parallel.For(len(views), func(k int) { views[k].fisher = c.Vocabulary.fisher(views[k].features, c.Geometry.Cols) })
	return c, views, nil
}

func (c *camera) learnLayout(pictures []*picture) {
	c.Geometry = chooseGeometry(pictures)
	pictures = pictures[:min(len(pictures), layoutSample)]
	outlines, thumbs := make([]outline, len(pictures)), make([]raster.Floats, len(pictures))
	parallel.For(len(pictures), func(i int) {
		y := raster.ToFloats(pictures[i].resized(c.Geometry.size()).y)
		outlines[i], thumbs[i] = c.outline(y, raster.Halve(y)), c.thumb(y)
	})
	c.Layout, c.Outline, c.Fit = chooseLayout(outlines, thumbs)
	c.prepare()
	if c.Layout != Unrelated {
		parallel.For(len(pictures), func(i int) { thumbs[i] = c.view(pictures[i]).thumb })
		c.Light = usualLight(thumbs)
	}
}

func (c *camera) prepare() {
	c.bank = filterbank.New(c.Geometry.Cols, c.Geometry.Rows, c.Geometry.Cell)
	if !c.Outline.Empty() {
		c.template = newTemplate(c.Outline, c.Layout == Posed)
	}
	if c.Vocabulary != nil {
		c.Vocabulary.table = c.Vocabulary.Mixture.Table()
	}
}

// loose reports whether a place on the template says little about what is there.
func (c *camera) loose() bool { return c.Fit < closeFit }

func (c *camera) thumb(y raster.Floats) raster.Floats {
	for step := 1; step < c.Geometry.Cell/2 && len(y.Pix) > 2*paperSide*paperSide; step *= 2 {
		y = raster.Halve(y)
	}
	return y
}

// toPixels takes the cells of a view to its pixels.
func (c *camera) toPixels() raster.Affine {
	cell := float64(c.Geometry.Cell)
	return raster.Affine{cell, 0, (cell - 1) / 2, 0, cell, (cell - 1) / 2}
}

// madeUp returns how much of what a cell is pooled over a warp has filled from the
// picture's edge, from 0 to 1.
func (c *camera) madeUp(v *view, col, row int) float64 {
	size, cell := c.Geometry.size(), float64(c.Geometry.Cell)
	inside := func(x, y float64) float64 {
		return min(x, y, float64(size.X-1)-x, float64(size.Y-1)-y, 2*cell)
	}
	x, y := c.toPixels().Apply(float64(col), float64(row))
	return min(max(inside(x, y)-inside(v.pose.Apply(x, y)), 0)/(2*cell), 1)
}

// unposed returns a plane of cells in the frame of the picture, and twice as fine
// so that moving it blurs little.
func (c *camera) unposed(v *view, cells raster.Floats) raster.Floats {
	out := raster.New[float32](2*cells.W, 2*cells.H)
	halves := raster.Affine{0.5, 0, -0.25, 0, 0.5, -0.25}
	raster.Warp(out, cells, halves.Then(c.toPixels()).Then(v.pose.Inverse()).Then(c.toPixels().Inverse()))
	return out
}

func (c *camera) outline(y, half raster.Floats) outline {
	if c.Geometry.Cell == 4 {
		return newOutline(y)
	}
	return newOutline(half)
}

func (c *camera) view(p *picture) *view {
	if c.Method == L12DPPCA {
		return &view{size: p.size, thumb: paperThumb(p)}
	}
	p = p.resized(c.Geometry.size())
	y, cb, cr := raster.ToFloats(p.y), raster.ToFloats(p.cb), raster.ToFloats(p.cr)
	half := raster.Halve(y)
	v := &view{size: p.size, pose: raster.Shift(0, 0), quality: measureQuality(p, y, half)}
	if calmBorder(y); c.Layout != Unrelated {
		v.pose = c.locate(y, half)
		// Chroma pixel i lies between pixels 2i and 2i + 1.
		toFull := raster.Affine{2, 0, 0.5, 0, 2, 0.5}
		chroma := toFull.Then(v.pose).Then(toFull.Inverse())
		y, cb, cr = warped(y, v.pose), warped(cb, chroma), warped(cr, chroma)
		v.thumb = c.thumb(y)
		if gain := c.gain(v.thumb); gain != 1 {
			if relight(y.Pix, gain); v.thumb.W < y.W {
				relight(v.thumb.Pix, gain)
			}
			simd.Affine(cb.Pix, cb.Pix, gain, 128*(1-gain))
			simd.Affine(cr.Pix, cr.Pix, gain, 128*(1-gain))
		}
	}
	v.features = c.bank.Describe(y, cb, cr)
	if c.Vocabulary != nil {
		v.fisher = c.Vocabulary.fisher(v.features, c.Geometry.Cols)
	}
	return v
}

// locate returns the map from the pixels of a view to those of y.
func (c *camera) locate(y, half raster.Floats) raster.Affine {
	return snapped(c.pose(c.outline(y, half), float64(c.Geometry.Cell/2)), y.W, y.H)
}

// pose returns the map from the template to a picture, at step pixels to each fine
// one of its outline.
func (c *camera) pose(o outline, step float64) raster.Affine {
	if c.Fit < steadyFit {
		return raster.Shift(0, 0)
	}
	return raster.Scale(1/step, 1/step).Then(c.template.locate(o).pose).Then(raster.Scale(step, step))
}

// calmBorder gives the outermost pixels the mean of the three outermost. Filters and
// warps repeat them, which would magnify their noise into a defect.
func calmBorder(p raster.Floats) {
	calm := func(at, step int) { p.Pix[at] = (p.Pix[at] + p.Pix[at+step] + p.Pix[at+2*step]) / 3 }
	for x := range p.W {
		calm(x, p.W)
		calm(len(p.Pix)-1-x, -p.W)
	}
	for y := range p.H {
		calm(y*p.W, 1)
		calm((y+1)*p.W-1, -1)
	}
}

// snapped returns a shift by whole pixels if that is nearly the pose, as it blurs nothing.
func snapped(pose raster.Affine, w, h int) raster.Affine {
	if math.Hypot(pose[0]-1, pose[3])*float64(max(w, h))/2 > snapDistance {
		return pose
	}
	x, y := pose.Apply(float64(w)/2, float64(h)/2)
	return raster.Shift(math.Round(x-float64(w)/2), math.Round(y-float64(h)/2))
}

func warped(p raster.Floats, pose raster.Affine) raster.Floats {
	if pose == raster.Shift(0, 0) {
		return p
	}
	out := raster.New[float32](p.W, p.H)
	raster.Warp(out, p, pose)
	return out
}

// clipped is the level above which a pixel may have been brighter than it shows.
const clipped = 245

// usualLight returns the median thumb at the pixels where it is steadiest.
func usualLight(thumbs []raster.Floats) raster.Floats {
	light := raster.New[float32](thumbs[0].W, thumbs[0].H)
	steadiness, levels := make([]float32, len(light.Pix)), make([]float32, len(thumbs))
	var usable []float32
	for i := range light.Pix {
		for k, thumb := range thumbs {
			levels[k] = thumb.Pix[i]
		}
		light.Pix[i] = dense.Quantile(levels, 0.5)
		if low, high := dense.Quantile(levels, 0.2), dense.Quantile(levels, 0.8); high < clipped {
			steadiness[i] = light.Pix[i] / (high - low + 8)
			usable = append(usable, steadiness[i])
		}
	}
	limit := float32(1)
	if len(usable) > 0 {
		limit = max(limit, dense.Quantile(usable, 1-steadyShare))
	}
	for i, s := range steadiness {
		if s < limit {
			light.Pix[i] = 0
		}
	}
	return light
}

// gain returns the factor that brings a thumb to the usual light.
func (c *camera) gain(thumb raster.Floats) float32 {
	ratios := make([]float32, 0, len(c.Light.Pix)/2)
	for i, usual := range c.Light.Pix {
		if usual > 0 {
			ratios = append(ratios, usual/max(thumb.Pix[i], 1))
		}
	}
	if len(ratios) <= len(c.Light.Pix)/50 {
		return 1
	}
	return min(max(dense.Quantile(ratios, 0.5), 1/maxGain), maxGain)
}

// relight multiplies levels by gain, but leaves white what was or becomes clipped.
func relight(levels []float32, gain float32) {
	const knee = 235
	slope := max((255-gain*knee)/(255-knee), gain)
	for i, v := range levels {
		if v *= gain; v > gain*knee {
			v = gain*knee + (v/gain-knee)*slope
		}
		if v > 255 {
			v = 255
		}
		levels[i] = v
	}
}
