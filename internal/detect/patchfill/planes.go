package patchfill

import (
	"image"
	"sync"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// planes are the forms of the image that windows are compared in.
type planes struct {
	Y raster.Bytes
	// grain is the luminance less its surroundings. A copy keeps it even where its
	// brightness was blended, and two real things that look alike do not share it.
	grain raster.Bytes
	// patches lists a share of the patches of the whole image.
	patches index
	// compression holds the features that all cells share: the file's coarse and fine steps.
	compression [2]float32
}

var sparePlanes = sync.Pool{New: func() any { return new(planes) }}

// release hands the memory of p to the next image. That of a large one is left to the collector.
func (p *planes) release() {
	const largestKept = 4 << 20
	if p.Y = (raster.Bytes{}); len(p.grain.Pix) <= largestKept {
		sparePlanes.Put(p)
	}
}

// resized returns n elements of any value, in the memory of old if it has room.
func resized[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, n)
	}
	return old[:n]
}

func newPlanes(luma raster.Bytes, file *detect.JPEG) *planes {
	return sparePlanes.Get().(*planes).of(luma, file)
}

// of makes p the planes of another image.
func (p *planes) of(luma raster.Bytes, file *detect.JPEG) *planes {
	w, h := luma.W, luma.H
	p.Y, p.compression = luma, [2]float32{}
	for _, plane := range [2]*raster.Bytes{&p.grain, &p.patches.means} {
		*plane = raster.Bytes{Pix: resized(plane.Pix, w*h), W: w, H: h}
	}
	const rowsAtOnce = 128
	parallel.Ranges(h, rowsAtOnce, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			above, row, below := luma.Row(max(y-1, 0)), luma.Row(y), luma.Row(min(y+1, h-1))
			means, grain := p.patches.means.Row(y), p.grain.Row(y)
			simd.MeansAndGrain(means, grain, above, row, below)
			// At either side, the grain goes by one column alone.
			means[0], means[w-1] = uint8((int(row[0])+int(row[1])+int(below[0])+int(below[1])+2)/4), 0
			for _, x := range [2]int{0, w - 1} {
				grain[x] = uint8(min(max(128+2*int(row[x])-int(above[x])-int(below[x]), 0), 255))
			}
		}
	})
	p.patches.build()
	if file != nil {
		p.compression = [2]float32{octaves(int32(file.Steps[1])+int32(file.Steps[8])+1, 1) / 2, octaves(int32(file.Steps[27])+1, 1) / 2}
	}
	return p
}

// offset leads from a window to another one. The zero offset stands for none.
type offset struct{ x, y int16 }

func (d offset) point() image.Point { return image.Pt(int(d.x), int(d.y)) }

// key is the offset as one number, which compares without a branch.
func (d offset) key() uint32 { return uint32(uint16(d.x)) | uint32(uint16(d.y))<<16 }

func (d offset) times(n int16) offset { return offset{d.x * n, d.y * n} }

func (d offset) length() int32 { return int32(max(d.x, -d.x, d.y, -d.y)) }

// onGrid reports whether d leads from one JPEG block to another. Compression makes those alike.
func (d offset) onGrid() bool { return (d.x|d.y)&7 == 0 }

// alongAxis reports whether d follows a row or a column, as the repeats of made things do.
func (d offset) alongAxis() bool { return min(max(d.x, -d.x), max(d.y, -d.y)) <= 1 }

// near reports whether two offsets lead to the same thing.
func (d offset) near(e offset) bool {
	return max(uint32(uint16(d.x-e.x+2)), uint32(uint16(d.y-e.y+2))) <= 4
}

// window is a square of pixels.
type window struct {
	image.Point
	side int
}

// centred returns the window around a point, moved as far as it must be to lie in the image.
func (p *planes) centred(x, y, side int) window {
	return window{image.Pt(min(max(x-side/2, 0), p.Y.W-side), min(max(y-side/2, 0), p.Y.H-side)), side}
}

func (w window) moved(d offset) window { return window{w.Add(d.point()), w.side} }

// reaches reports whether d is an offset that keeps w within the image.
func (p *planes) reaches(w window, d offset) bool {
	return d != offset{} && uint(w.X+int(d.x)) <= uint(p.Y.W-w.side) && uint(w.Y+int(d.y)) <= uint(p.Y.H-w.side)
}

func (p *planes) shift(d offset) int { return int(d.y)*p.Y.W + int(d.x) }

func distances(dst []int32, plane raster.Bytes, w window, shifts []int) {
	simd.BlockDistances(dst, plane.Pix, plane.W, w.side, w.Y*plane.W+w.X, shifts)
}

// distance returns the sum of absolute differences between w and where d takes it,
// or instead if that is nowhere.
func (p *planes) distance(plane raster.Bytes, w window, d offset, instead int32) int32 {
	if !p.reaches(w, d) {
		return instead
	}
	var sum [1]int32
	distances(sum[:], plane, w, []int{p.shift(d)})
	return sum[0]
}

// roughness returns the least and the most that w differs from itself when moved
// by one pixel. A match only means something where it is closer than the least:
// along an edge, or in a flat area, everything matches.
func (p *planes) roughness(plane raster.Bytes, w window) (least, most int32) {
	w.X, w.Y = min(max(w.X, 1), plane.W-w.side-1), min(w.Y, plane.H-w.side-1)
	var sums [4]int32
	distances(sums[:], plane, w, []int{1, plane.W - 1, plane.W, plane.W + 1})
	return min(sums[0], sums[1], sums[2], sums[3]), max(sums[0], sums[1], sums[2], sums[3])
}
