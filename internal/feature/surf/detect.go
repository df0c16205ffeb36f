package surf

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// minStrength lies above what sensor noise and JPEG blocks give on plain areas.
	minStrength = 2
	// diagonalWeight makes up for the boxes' departure from a Gaussian's derivatives.
	// Bay et al. have 0.9; with this, more points are found again after a rotation.
	diagonalWeight = 1.05
	// scalePerLobe is such that the 9 × 9 filter stands for a sigma of 1.2.
	scalePerLobe = 1.2 / 3
)

// octave is a run of filters that are sampled equally densely. A filter is three
// lobes wide. Maxima are sought in all but the first and the last.
type octave struct {
	step  int
	lobes []int
}

var octaves = []octave{
	{1, []int{3, 5, 7, 9}},
	{2, []int{7, 9, 11, 15, 19, 23}},
	{4, []int{19, 23, 29, 35, 43, 53, 65}},
}

func detect(sums raster.Plane[int32]) []Point {
	found := make([][]Point, len(octaves))
	parallel.For(len(octaves), func(i int) { found[i] = octaves[i].detect(sums) })
	return slices.Concat(found...)
}

// phases is an integral image whose rows are each sorted by column modulo step, so
// that every step-th column lies side by side, as vector instructions need.
type phases struct {
	raster.Plane[int32]
	step int
}

func splitPhases(sums raster.Plane[int32], step int) phases {
	if step == 1 {
		return phases{sums, 1}
	}
	length := (sums.W + step - 1) / step
	p := phases{raster.New[int32](length*step, sums.H), step}
	for y := range sums.H {
		from := sums.Row(y)
		for phase := range step {
			to := p.Row(y)[phase*length:]
			for i, x := 0, phase; x < len(from); i, x = i+1, x+step {
				to[i] = from[x]
			}
		}
	}
	return p
}

// layer is one filter's determinants, of which it keeps the last three rows.
type layer struct {
	lobe int
	// margin is the number of samples at each edge where the filter does not fit.
	margin     int
	xx, yy, xy []simd.Corner
	rows       [3][]float32
}

func newLayer(p phases, lobe, width int) layer {
	reach := (3*lobe - 1) / 2
	l := layer{lobe: lobe, margin: (reach + p.step - 1) / p.step}
	// box adds the pixels from (x0, y0) to (x1, y1) about the first sample that fits.
	box := func(corners []simd.Corner, x0, y0, x1, y1 int, weight int32) []simd.Corner {
		corner := func(x, y int, weight int32) simd.Corner {
			x, y = x+l.margin*p.step, y+l.margin*p.step
			return simd.Corner{Offset: int32(y*p.W + x%p.step*(p.W/p.step) + x/p.step), Weight: weight}
		}
		return append(corners, corner(x0, y0, weight), corner(x1+1, y0, -weight), corner(x0, y1+1, -weight), corner(x1+1, y1+1, weight))
	}
	side, half := lobe-1, lobe/2
	l.xx = box(box(nil, -reach, -side, reach, side, 1), -half, -side, half, side, -3)
	l.yy = box(box(nil, -side, -reach, side, reach, 1), -side, -half, side, half, -3)
	l.xy = box(box(nil, -lobe, -lobe, -1, -1, 1), 1, 1, lobe, lobe, 1)
	l.xy = box(box(l.xy, 1, -lobe, lobe, -1, -1), -lobe, 1, -1, lobe, -1)
	for i := range l.rows {
		l.rows[i] = make([]float32, width)
	}
	return l
}

// advance works out row y, if the filter fits there.
func (l *layer) advance(p phases, y, height int, spare []float32) {
	l.rows = [3][]float32{l.rows[1], l.rows[2], l.rows[0]}
	if y < l.margin || y >= height-l.margin || len(spare) <= 2*l.margin {
		return
	}
	src, row := p.Pix[(y-l.margin)*p.step*p.W:], l.rows[2][l.margin:len(spare)-l.margin]
	spare = spare[:len(row)]
	simd.SumCorners(row, src, l.xx)
	simd.SumCorners(spare, src, l.yy)
	vek32.Mul_Inplace(row, spare)
	simd.SumCorners(spare, src, l.xy)
	simd.Multiply(spare, spare, spare)
	simd.Axpy(row, -diagonalWeight*diagonalWeight, spare)
	area := float32(9 * l.lobe * l.lobe)
	vek32.MulNumber_Inplace(row, 1/(area*area))
}

func (o octave) detect(sums raster.Plane[int32]) (points []Point) {
	p := splitPhases(sums, o.step)
	width, height := (sums.W+o.step-2)/o.step, (sums.H+o.step-2)/o.step
	layers, spare := make([]layer, len(o.lobes)), make([]float32, width)
	for i, lobe := range o.lobes {
		layers[i] = newLayer(p, lobe, width)
	}
	var columns []int32
	for y := range height {
		for i := range layers {
			layers[i].advance(p, y, height, spare)
		}
		for i := 1; i < len(layers)-1; i++ {
			margin := layers[i+1].margin
			if y-2 < margin || y >= height-margin || width < 2*margin+3 {
				continue
			}
			around := (*[3]layer)(layers[i-1:])
			rows, to := &layers[i].rows, width-margin
			columns = simd.AppendExtrema(columns[:0], rows[0][margin:to], rows[1][margin:to], rows[2][margin:to], minStrength)
			for _, column := range columns {
				x := margin + int(column)
				if point, ok := refine(around, x); ok {
					point.X, point.Y = (point.X+float32(x))*float32(o.step), (point.Y+float32(y-1))*float32(o.step)
					points = append(points, point)
				}
			}
		}
	}
	return points
}

// refine reports whether column x of the middle layer's middle row is a maximum in
// scale too, and returns its place between the samples, relative to that one.
func refine(around *[3]layer, x int) (Point, bool) {
	at := func(layer, dx, dy int) float32 { return around[layer].rows[1+dy][x+dx] }
	centre := at(1, 0, 0)
	if centre < 0 {
		return Point{}, false // a saddle of the image, not a blob
	}
	var beside [2]float32
	for i := range beside {
		for _, row := range around[2*i].rows {
			for _, v := range row[x-1 : x+2] {
				if v >= centre {
					return Point{}, false
				}
			}
		}
		beside[i] = at(2*i, 0, 0)
	}
	gx, gy := (at(1, 1, 0)-at(1, -1, 0))/2, (at(1, 0, 1)-at(1, 0, -1))/2
	xx, yy := at(1, 1, 0)+at(1, -1, 0)-2*centre, at(1, 0, 1)+at(1, 0, -1)-2*centre
	xy := (at(1, 1, 1) + at(1, -1, -1) - at(1, 1, -1) - at(1, -1, 1)) / 4
	det := xx*yy - xy*xy
	dx, dy := (xy*gy-yy*gx)/det, (xy*gx-xx*gy)/det
	if !(det > 0 && dx*dx < 1 && dy*dy < 1) {
		return Point{}, false // a ridge, along which the place is not fixed
	}
	// The vertex of a parabola over the logarithm of the scale, whose steps are unequal.
	lobe := float64(around[1].lobe)
	below, above := math.Log(lobe/float64(around[0].lobe)), math.Log(float64(around[2].lobe)/lobe)
	rise, fall := float64(centre-beside[0])/below, float64(centre-beside[1])/above
	shift := (rise*above - fall*below) / (2 * (rise + fall))
	return Point{X: dx, Y: dy, Scale: float32(scalePerLobe * lobe * math.Exp(shift)), Strength: centre + (gx*dx+gy*dy)/2}, true
}
