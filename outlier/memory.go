package outlier

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// Where place counts, a zone of zoneSide cells remembers cells from up to
	// zoneMargin around it. Elsewhere one zone covers the picture.
	zoneSide, zoneMargin = 8, 2
	// The capacities, in cells, keep judging an image to a few times decoding it.
	zoneCapacity, pictureCapacity = 256, 1536
	// Cells are taken from at most memoryViews views.
	memoryViews = 96
)

// memory holds whitened cells of good images, chosen to cover what they show. It
// knows variety that no single Gaussian does, such as parts of three colours.
type memory struct{ Zones []zone }

// zone remembers what is seen in and around a rectangle of cells.
type zone struct {
	Box image.Rectangle
	// Entries has a row (−2m, |m|²) for each remembered m, so that its product with
	// (x, 1) is |x − m|² − |x|².
	Entries []float32
}

func fitMemory(views []*view, g *gaussians, grid geometry, byPlace bool) *memory {
	side, margin, capacity := max(grid.Cols, grid.Rows), 0, pictureCapacity
	if byPlace {
		side, margin, capacity = zoneSide, zoneMargin, zoneCapacity
	}
	all, m := image.Rect(0, 0, grid.Cols, grid.Rows), &memory{}
	for top := 0; top < grid.Rows; top += side {
		for left := 0; left < grid.Cols; left += side {
			m.Zones = append(m.Zones, zone{Box: image.Rect(left, top, left+side, top+side).Intersect(all)})
		}
	}
	views = views[:min(len(views), memoryViews)]
	rng := rand.New(rand.NewPCG(1, 2))
	for k, v := range views {
		whitened := g.whiten(v.features)
		for i := range m.Zones {
			z := &m.Zones[i]
			z.learn(gather(whitened, grid.Cols, z.Box.Inset(-margin).Intersect(all)), (k+1)*capacity/len(views)-k*capacity/len(views), rng)
		}
	}
	return m
}

// learn adds count cells, each drawn with a chance that grows with its distance
// from all that is remembered.
func (z *zone) learn(cells simd.Matrix, count int, rng *rand.Rand) {
	lengths, nearest := squaredLengths(cells), make([]float32, cells.Cols)
	dense.Fill(nearest, 1e6)
	keepNearest(nearest, z.Entries, cells)
	chances := make([]float32, cells.Cols)
	for range min(count, cells.Cols) {
		copy(chances, nearest)
		simd.Axpy(chances, 1, lengths)
		simd.Multiply(chances, chances, chances)
		pick, draw := 0, rng.Float32()*mean(chances)*float32(len(chances))
		for ; pick < len(chances)-1 && draw >= chances[pick]; pick++ {
			draw -= chances[pick]
		}
		for d := range depth {
			z.Entries = append(z.Entries, -2*cells.At(d, pick))
		}
		z.Entries = append(z.Entries, lengths[pick])
		simd.Mul(simd.AsMatrix(chances, 1, cells.Cols), simd.AsMatrix(z.Entries[len(z.Entries)-depth-1:], 1, depth+1), cells)
		simd.KeepLeast(nearest, chances)
	}
}

// keepNearest lowers nearest to the least |x − m|² − |x|² over the entries.
func keepNearest(nearest, entries []float32, cells simd.Matrix) {
	const rows, cols = 48, 64 // their products stay in the first cache
	var products [rows * cols]float32
	var panel [(depth + 1) * cols]float32
	for from := 0; from < cells.Cols; from += cols {
		to := min(from+cols, cells.Cols)
		block := simd.AsMatrix(panel[:], depth+1, to-from)
		block.CopyFrom(cells.Slice(0, depth+1, from, to))
		for part := range slices.Chunk(entries, rows*(depth+1)) {
			count := len(part) / (depth + 1)
			out := simd.AsMatrix(products[:], count, to-from)
			simd.Mul(out, simd.AsMatrix(part, count, depth+1), block)
			for ; count > 1; count -= count / 2 {
				simd.KeepLeast(out.Data[:count/2*out.Cols], out.Data[(count-count/2)*out.Cols:])
			}
			simd.KeepLeast(nearest[from:to], out.Data)
		}
	}
}

// gather returns the columns of the cells in box.
func gather(whitened simd.Matrix, cols int, box image.Rectangle) simd.Matrix {
	if box.Dx()*box.Dy() == whitened.Cols {
		return whitened
	}
	out := simd.NewMatrix(whitened.Rows, box.Dx()*box.Dy())
	for y := range box.Dy() {
		from := (box.Min.Y+y)*cols + box.Min.X
		out.Slice(0, out.Rows, y*box.Dx(), (y+1)*box.Dx()).CopyFrom(whitened.Slice(0, out.Rows, from, from+box.Dx()))
	}
	return out
}

// distances returns how far each cell is from the nearest that is remembered.
func (m *memory) distances(whitened simd.Matrix, cols int) []float32 {
	distances := squaredLengths(whitened)
	for _, z := range m.Zones {
		nearest := make([]float32, z.Box.Dx()*z.Box.Dy())
		dense.Fill(nearest, math.MaxFloat32)
		keepNearest(nearest, z.Entries, gather(whitened, cols, z.Box))
		for i, v := range nearest {
			cell := &distances[(z.Box.Min.Y+i/z.Box.Dx())*cols+z.Box.Min.X+i%z.Box.Dx()]
			*cell = max(*cell+v, 0)
		}
	}
	simd.Roots(distances, distances, 1)
	return distances
}
