package outlier

import (
	"context"
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/feature/filterbank"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// A pose within snapDistance pixels of a plain shift, at the picture's edge, is one.
const snapDistance = 1.5

// view is a picture as the tests see it: on the template, and in the usual light.
type view struct {
	size image.Point // as given
	// pose takes pixels of the view to those of the picture.
	pose raster.Affine
	// features has a column for each cell.
	features simd.Matrix
	// spots is the same for filterbank.Spots, and empty unless the camera makes them.
	spots   simd.Matrix
	fisher  []float32
	speckle []float32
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
	Framing        framing
	Leeway         leeway
	// Spots and Arrangements say whether those models are used. Format 1 had neither.
	Spots, Arrangements bool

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

// testsWhole reports whether images are also compared as a whole.
func (c *camera) testsWhole() bool { return c.loose() || c.Arrangements }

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

func (c *camera) edges(y, half raster.Floats) raster.Floats {
	if c.Geometry.Cell == 4 {
		return edges(y)
	}
	return edges(half)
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
		if v.pose = c.pose(c.edges(y, half), p.size, float64(c.Geometry.Cell/2)); !c.Leeway.Exact {
			v.pose = snapped(v.pose, y.W, y.H)
		}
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
	v.features, v.speckle = c.bank.Describe(y, cb, cr), speckle(y, c.Geometry)
	if c.Spots {
		v.spots = c.bank.Spots(half, cb, cr)
	}
	if c.Vocabulary != nil {
		v.fisher = c.Vocabulary.fisher(v.features, c.Geometry.Cols)
	}
	return v
}

// pose returns the map from the template to the picture of an image of the given
// size, at step pixels to each fine one of its outline.
func (c *camera) pose(fine raster.Floats, size image.Point, step float64) raster.Affine {
	if c.Fit < steadyFit {
		return raster.Shift(0, 0)
	}
	fine, frame := c.Framing.apply(fine, size)
	return raster.Scale(1/step, 1/step).Then(c.template.locate(outlineOf(fine), c.Leeway).pose).Then(frame).Then(raster.Scale(step, step))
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
	if max(math.Hypot(pose[0]-1, pose[3]), math.Hypot(pose[4]-1, pose[1]))*float64(max(w, h))/2 > snapDistance {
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
