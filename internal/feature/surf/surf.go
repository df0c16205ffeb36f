// Package surf finds and describes Speeded-Up Robust Features (Bay, Ess, Tuytelaars
// and Van Gool, 2008): blobs at the maxima of a box-filtered Hessian's determinant,
// each with an orientation and 64 sums of Haar wavelet responses.
//
// SURF is reported to be under a US patent until April 2029 (US 8,165,401). Only the
// whole-image classifier uses it.
package surf

import (
	"cmp"
	"slices"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// Length is the number of values in a descriptor.
const Length = 64

// Point is a blob. Pixel centres have whole coordinates.
type Point struct {
	X, Y float32
	// Scale is the sigma of the Gaussian that the box filter stands for.
	Scale float32
	// Angle is in radians, clockwise on the screen from the x axis.
	Angle float32
	// Strength is the determinant of the Hessian, in squared grey levels.
	Strength float32
}

// Extract returns up to limit points, the strongest first, and their descriptors end
// to end. A descriptor has unit length.
func Extract(grey raster.Bytes, limit int) ([]Point, []float32) {
	sums := integrate(grey)
	points := detect(sums)
	slices.SortFunc(points, func(a, b Point) int {
		if a.Strength != b.Strength {
			return cmp.Compare(b.Strength, a.Strength)
		}
		return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X), cmp.Compare(a.Scale, b.Scale))
	})
	points = points[:min(limit, len(points))]
	descriptors := make([]float32, len(points)*Length)
	// From the top down, neighbours find each other's sums in the cache.
	order := make([]int, len(points))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return int(points[a].Y) - int(points[b].Y) })
	parallel.Ranges(len(points), 64, func(from, to int) {
		for _, i := range order[from:to] {
			points[i].Angle = orientation(sums, points[i])
			describe((*[Length]float32)(descriptors[i*Length:]), sums, points[i])
		}
	})
	return points, descriptors
}

// integrate returns, at (x, y), the sum of the pixels above and to the left of that
// corner. Sums wrap around, which leaves those of boxes exact.
func integrate(grey raster.Bytes) raster.Plane[int32] {
	sums := raster.New[int32](grey.W+1, grey.H+1)
	for y := range grey.H {
		row := grey.Row(y)
		above, below := sums.Row(y)[1:][:len(row)], sums.Row(y + 1)[1:][:len(row)]
		var sum int32
		for x, level := range row {
			sum += int32(level)
			below[x] = above[x] + sum
		}
	}
	return sums
}
