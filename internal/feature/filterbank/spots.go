package filterbank

import (
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// SpotLength is the number of features of Spots: both signs at four sizes in three planes.
const SpotLength = 2 * 4 * colours

var broad = raster.Gaussian(3)

// Spots describes each cell by the strongest light and dark spots near it, in the
// layout of Describe. A mean over the cell would drown a thin line or a small stain
// in the grain around it, so fourth powers are pooled. All three planes are half as
// wide and as high as the picture.
func (b *Bank) Spots(y, cb, cr raster.Floats) simd.Matrix {
	out, next := simd.NewMatrix(SpotLength, b.cols*b.rows), 0
	add := func(plane raster.Floats, surround []float32) {
		centre, wide := raster.Filtered(plane, smoothing), raster.Filtered(plane, surround)
		signs := [2]raster.Floats{raster.New[float32](plane.W, plane.H), raster.New[float32](plane.W, plane.H)}
		simd.AddRectified(signs[0].Pix, signs[1].Pix, centre.Pix, wide.Pix, 1)
		for _, p := range signs {
			simd.Multiply(p.Pix, p.Pix, p.Pix)
			simd.Multiply(p.Pix, p.Pix, p.Pix)
			copy(out.Row(next), raster.Resize(p, b.cols, b.rows).Pix)
			next++
		}
	}
	for _, plane := range []raster.Floats{y, cb, cr} {
		for scale := range scales {
			if scale > 0 {
				plane = raster.Halve(plane)
			}
			add(plane, surround)
		}
		add(plane, broad)
	}
	simd.Roots(out.Data, out.Data, floor*floor*floor*floor)
	simd.Roots(out.Data, out.Data, 0)
	return out
}
