package outlier

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// Images are examined at an area between these squares. Sides are multiples of
	// sideStep, so that every scale of the filter bank has whole cells.
	workingSide, smallestSide = 256, 64
	sideStep                  = 16
	shortestSide, longestSide = 32, 1024
)

// picture is all that is kept of an image.
type picture struct {
	size image.Point // as given
	// cb and cr are half as wide and as high as y.
	y, cb, cr raster.Bytes
	noise     float64
	digest    digest
}

func open(ctx context.Context, images Collection, i int) (*picture, error) {
	m, err := images.Open(ctx, i)
	if err != nil {
		return nil, err
	}
	return newPicture(m)
}

func newPicture(m image.Image) (*picture, error) {
	if m == nil || m.Bounds().Empty() {
		return nil, errors.New("the image has no pixels")
	}
	planes := planesOf(m)
	p := &picture{size: m.Bounds().Size(), y: planes.Y, cb: planes.Cb, cr: planes.Cr, noise: noiseLevel(planes.Y)}
	if min(p.size.X, p.size.Y) >= 3 && 2*p.size.X <= workingSize(p.size).X {
		// Enlarging spreads the outermost pixels further than a view calms them.
		y := raster.ToFloats(p.y)
		calmBorder(y)
		p.y = raster.ToBytes(y)
	}
	if p = p.resized(workingSize(p.size)); p.y.W == planes.Y.W && p.y.H == planes.Y.H {
		p.y.Pix = slices.Clone(p.y.Pix) // The caller may use its image again.
	}
	p.digest = p.hash()
	return p, nil
}

// planesOf shares the pixels of an image that imagefile has decoded.
func planesOf(m image.Image) *raster.Image {
	size := m.Bounds().Size()
	c, ok := m.(*image.YCbCr)
	if !ok || c.SubsampleRatio != image.YCbCrSubsampleRatio444 || c.YStride != size.X || c.CStride != size.X {
		return imagefile.FromImage(m)
	}
	plane := func(pix []uint8) raster.Bytes { return raster.Bytes{Pix: pix[:size.X*size.Y], W: size.X, H: size.Y} }
	return &raster.Image{Y: plane(c.Y), Cb: plane(c.Cb), Cr: plane(c.Cr)}
}

func workingSize(size image.Point) image.Point {
	side := math.Sqrt(float64(size.X) * float64(size.Y))
	scale := min(max(side, smallestSide), workingSide) / side
	fit := func(length int) int {
		return min(max(int(math.Round(float64(length)*scale/sideStep))*sideStep, shortestSide), longestSide)
	}
	return image.Pt(fit(size.X), fit(size.Y))
}

func (p *picture) resized(size image.Point) *picture {
	out := *p
	out.y = resize(p.y, size.X, size.Y)
	out.cb, out.cr = resize(p.cb, size.X/2, size.Y/2), resize(p.cr, size.X/2, size.Y/2)
	return &out
}

func resize(p raster.Bytes, w, h int) raster.Bytes {
	if p.W == w && p.H == h {
		return p
	}
	return raster.ToBytes(shrink(p, w, h))
}

// shrink returns p at w × h. It first averages whole blocks, so that a large photo
// is never held as floats.
func shrink(p raster.Bytes, w, h int) raster.Floats {
	block := func(from, to int) int {
		if from == 2*to {
			return 2
		}
		return max(from/(2*to), 1)
	}
	bw, bh := block(p.W, w), block(p.H, h)
	if bw == 1 && bh == 1 {
		return raster.Resize(raster.ToFloats(p), w, h)
	}
	small := raster.New[float32](p.W/bw, p.H/bh)
	row, sum, box := make([]float32, p.W), make([]float32, p.W), make([]float32, bw)
	simd.Affine(box, box, 0, 1/float32(bw*bh))
	for y := range small.H {
		simd.Widen(sum, p.Row(y*bh))
		for i := 1; i < bh; i++ {
			simd.Widen(row, p.Row(y*bh+i))
			simd.Axpy(sum, 1, row)
		}
		simd.Convolve(row[:p.W-bw+1], sum, 1, box)
		for x, out := 0, small.Row(y); x < len(out); x++ {
			out[x] = row[x*bw]
		}
	}
	if small.W == w && small.H == h {
		return small
	}
	return raster.Resize(small, w, h)
}

type digest [sha256.Size]byte

func (p *picture) hash() digest {
	hash := sha256.New()
	fmt.Fprint(hash, p.size, p.noise)
	for _, plane := range []raster.Bytes{p.y, p.cb, p.cr} {
		hash.Write(plane.Pix)
	}
	return digest(hash.Sum(nil))
}
