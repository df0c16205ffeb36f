package outlier

import (
	"context"
	"errors"
	"image"
	"image/draw"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/subspace"
)

const (
	// A repair is learned from at most restoreImages, at four pixels to a cell.
	restoreImages = 300
	// Pixels are candidates where the map reaches warmLevel, which takes in the
	// whole of an occlusion and a margin.
	warmLevel = 80
	// A candidate is replaced if it differs from the model by errorSigmas times σ, and
	// by coreShare of the larger differences in the hot area. The margin does not.
	errorSigmas, coreShare = 3, 0.4
	// Beyond maxRepair of an image, too little is left to go by.
	maxRepair = 0.8
	// A wide hole needs many more rounds of inference than a whole image.
	holeRounds = 30
	// Errors of neighbouring pixels are not independent, as the model takes them to be. With
	// σ times holeCaution, a fill stays near the usual image and does not overshoot. On faces,
	// anything from 8 to 20 does as well.
	holeCaution = 10
)

// Repair is what the damaged part of an image would usually show.
type Repair struct {
	fill [3]raster.Floats
	mask raster.Floats
	size image.Point
}

// Patch returns two pictures of the image's size. Where mask is 255, fill should
// replace the image; elsewhere mask is 0.
func (r *Repair) Patch() (fill *image.YCbCr, mask *image.Gray) {
	full := func(p raster.Floats) raster.Bytes { return raster.ToBytes(raster.Resize(p, r.size.X, r.size.Y)) }
	marks := full(r.mask)
	for i, v := range marks.Pix {
		marks.Pix[i] = v >> 7 * 255
	}
	return (&raster.Image{Y: full(r.fill[0]), Cb: full(r.fill[1]), Cr: full(r.fill[2])}).YCbCr(), raster.Gray(marks)
}

// restorer is L1-2DPPCA of each plane of the good pictures, on the template.
type restorer struct {
	camera *camera
	models [3]*subspace.Laplace
	// sigma is the usual error of the luminance.
	sigma float32
}

func fitRestorer(ctx context.Context, c *camera, good []*picture) (r *restorer, err error) {
	if c.Layout == Unrelated {
		return nil, errors.New("the images are unrelated, so one cannot be repaired from the others: restoring needs images of the same thing")
	}
	r, good = &restorer{camera: c}, good[:min(len(good), restoreImages)]
	var samples [3][]subspace.Matrix
	for i := range samples {
		samples[i] = make([]subspace.Matrix, len(good))
	}
	parallel.For(len(good), func(k int) {
		planes := r.planes(good[k])
		pose := r.locate(planes[0], good[k].size)
		for i, plane := range planes {
			samples[i][k] = asMatrix(warped(plane, pose))
		}
	})
	for i, rank := range []int{paperRank, paperRank / 2, paperRank / 2} {
		if r.models[i], err = subspace.FitLaplace(ctx, samples[i], subspace.Options{Rows: rank, Cols: rank, Tolerance: 1e-3}); err != nil {
			return nil, err
		}
	}
	r.sigma = float32(r.models[0].Sigma)
	for _, m := range r.models {
		m.Sigma *= holeCaution
	}
	return r, nil
}

// planes returns a picture at the size of the models.
func (r *restorer) planes(p *picture) (planes [3]raster.Floats) {
	g := r.camera.Geometry
	p = p.resized(g.size())
	for i, plane := range []raster.Bytes{p.y, p.cb, p.cr} {
		planes[i] = shrink(plane, 4*g.Cols, 4*g.Rows)
	}
	return planes
}

// locate returns the map from the models' pixels to those of a plane of luminance.
func (r *restorer) locate(y raster.Floats, size image.Point) raster.Affine {
	return r.camera.pose(edges(y), size, 2)
}

// repair returns nil if too little or too much of the picture is damaged.
func (r *restorer) repair(p *picture, result *Result) *Repair {
	// The damage misleads alignment, so that is done again on each repair.
	planes, pose := r.planes(p), raster.Shift(0, 0)
	if r.camera.Layout == Posed || r.camera.Framing.Radius > 0 || shapeOf(p.size) != r.camera.Framing.Shape {
		pose = r.locate(planes[0], p.size)
	}
	levels := resize(planeOf(result.Map), planes[0].W, planes[0].H)
	warm := raster.FillHoles(raster.Close(atLeast(raster.ToFloats(levels), warmLevel), 2), len(levels.Pix))
	covered := raster.New[uint8](levels.W, levels.H)
	if !result.covered.Empty() {
		// A plain box looks like a part of the subject wherever their levels happen to agree.
		draw.Draw(raster.Gray(covered), rescaled(result.covered, p.size, covered.Bounds().Size()), image.White, image.Point{}, draw.Src)
		warm = raster.Dilate(covered, 1)
	}
	fill, mask := r.fill(planes, pose, warm), warm
	// Each pass frees good pixels at the margin, which make the next fill better.
	for range 3 {
		errors := differences(planes, fill)
		var core []float32
		hottest := min(slices.Max(levels.Pix), ThresholdLevel)
		for i, level := range levels.Pix {
			if level >= hottest {
				core = append(core, errors.Pix[i])
			}
		}
		limit := max(errorSigmas*r.sigma, coreShare*dense.Quantile(core, 0.8))
		mask = raster.Close(atLeast(errors, limit), 2)
		for i := range mask.Pix {
			mask.Pix[i] = mask.Pix[i]&warm.Pix[i] | covered.Pix[i]
		}
		mask = raster.Dilate(largeParts(raster.Open(mask, 1)), 1)
		for i, mark := range mask.Pix {
			if mark == 0 {
				fill[0].Pix[i] = planes[0].Pix[i]
			}
		}
		fill = r.fill(planes, r.locate(fill[0], p.size), mask)
	}
	marks := raster.ToFloats(mask)
	if share := mean(marks.Pix) / 255; share == 0 || share > maxRepair {
		return nil
	}
	return &Repair{fill, marks, p.size}
}

// fill reconstructs the planes without the pixels in mask.
func (r *restorer) fill(planes [3]raster.Floats, pose raster.Affine, mask raster.Bytes) (fill [3]raster.Floats) {
	hidden := warped(raster.ToFloats(mask), pose)
	for i, plane := range planes {
		x := asMatrix(warped(plane, pose))
		x.Data = slices.Clone(x.Data)
		for k, mark := range hidden.Pix {
			if mark > 0 {
				x.Data[k] = float32(math.NaN())
			}
		}
		fill[i] = warped(asPlane(r.models[i].InferWith(x, holeRounds).Reconstruction), pose.Inverse())
	}
	return fill
}

// differences returns the smoothed distance in colour between two pictures.
func differences(a, b [3]raster.Floats) raster.Floats {
	out := raster.New[float32](a[0].W, a[0].H)
	for i := range out.Pix {
		y, cb, cr := a[0].Pix[i]-b[0].Pix[i], a[1].Pix[i]-b[1].Pix[i], a[2].Pix[i]-b[2].Pix[i]
		out.Pix[i] = float32(math.Sqrt(float64(y*y + 4*(cb*cb+cr*cr))))
	}
	return raster.Blur(out, 1)
}

// largeParts drops what is small beside the largest part: good pixels that the
// model happens to fit badly.
func largeParts(mask raster.Bytes) raster.Bytes {
	parts, largest, out := raster.Components(mask, 1), 0, raster.New[uint8](mask.W, mask.H)
	for _, part := range parts {
		largest = max(largest, part.Area())
	}
	for _, part := range parts {
		if part.Area() >= largest/10 {
			part.Paint(out, 255)
		}
	}
	return out
}

func atLeast(p raster.Floats, limit float32) raster.Bytes {
	mask := raster.New[uint8](p.W, p.H)
	for i, v := range p.Pix {
		if v >= limit {
			mask.Pix[i] = 255
		}
	}
	return mask
}
