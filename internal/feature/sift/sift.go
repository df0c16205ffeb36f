package sift

import (
	"context"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// Size is the length of a descriptor: 4 × 4 cells of 8 directions.
const Size = 128

// Keypoint is a blob with a place, a size and a direction.
type Keypoint struct {
	X, Y, Sigma float32
	// Angle is in radians, clockwise on the screen.
	Angle float32
}

// Features are an image's keypoints and their descriptors.
type Features struct {
	Points []Keypoint
	// Descriptors holds Size bytes for each point.
	Descriptors []uint8
}

// Descriptor returns the descriptor of the i-th point.
func (f Features) Descriptor(i int) []uint8 { return f.Descriptors[i*Size:][:Size] }

// Options says which keypoints are wanted.
type Options struct {
	// Contrast is the least difference of Gaussians, in grey levels, that makes a
	// keypoint. Lowe's threshold is about 3.4.
	Contrast float32
	// Smoothed is the sigma of a smoothing that the plane has had, or 0. About 0.8 saves a step.
	Smoothed float64
	// Enlarge resamples the image by this factor first, for still finer keypoints.
	// Up to 1 it does nothing.
	Enlarge float64
	// Density, unless 0, is the most blobs for each pixel of an octave. Where a tile
	// has more, the faintest are left out.
	Density float64
}

// Extract returns the features of a plane of luminance. If ctx ends, it returns
// early with a part of them.
func Extract(ctx context.Context, luma raster.Floats, opts Options) Features {
	toImage, blur := raster.Scale(1, 1), math.Hypot(cameraBlur, opts.Smoothed)
	if opts.Enlarge > 1 {
		step := 1 / opts.Enlarge
		toImage = raster.Affine{step, 0, (step - 1) / 2, 0, step, (step - 1) / 2}
		enlarged := raster.New[float32](int(float64(luma.W)*opts.Enlarge), int(float64(luma.H)*opts.Enlarge))
		raster.Warp(enlarged, luma, toImage)
		luma, blur = enlarged, blur*opts.Enlarge
	}
	var parts []Features
	for min(luma.W, luma.H) >= smallestOctave {
		o := octave{
			base: luma, blur: blur, toImage: toImage, opts: opts,
			next: raster.New[float32]((luma.W+1)/2, (luma.H+1)/2),
		}
		tiles := raster.Tiles(luma.Bounds(), tileSide)
		found := make([]Features, len(tiles))
		parallel.For(len(tiles), func(i int) {
			if ctx.Err() == nil {
				found[i] = o.extract(tiles[i])
			}
		})
		parts = append(parts, found...)
		luma, blur, toImage = o.next, baseSigma, raster.Scale(2, 2).Then(toImage)
	}
	return joined(parts)
}

func joined(parts []Features) Features {
	count := 0
	for _, part := range parts {
		count += len(part.Points)
	}
	all := Features{make([]Keypoint, 0, count), make([]uint8, 0, count*Size)}
	for _, part := range parts {
		all.Points, all.Descriptors = append(all.Points, part.Points...), append(all.Descriptors, part.Descriptors...)
	}
	return all
}

const (
	// cameraBlur is the sigma that a sharp photo is taken to have.
	cameraBlur = 0.5
	// smallestOctave is the side below which no descriptor fits.
	smallestOctave = 16
	// leastBlobs are kept in a tile whatever the density.
	leastBlobs = 100
	tileSide   = 384
	// tileMargin covers the reach of the blurs and of most of the widest descriptor.
	tileMargin = 18
)

// octave is one halving of the image's size.
type octave struct {
	base    raster.Floats
	blur    float64
	toImage raster.Affine
	opts    Options
	// next receives the base of the following octave.
	next raster.Floats
}

// workspace is the memory that one tile needs.
type workspace struct {
	space     scaleSpace
	describer describer
	blobs     []blob
	found     Features
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (o octave) extract(tile image.Rectangle) Features {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	window := tile.Inset(-tileMargin).Intersect(o.base.Bounds())
	w.space.build(o.base, window, o.blur)
	w.space.halveInto(o.next, tile, window.Min)
	w.found = Features{w.found.Points[:0], w.found.Descriptors[:0]}
	w.blobs = slices.AppendSeq(w.blobs[:0], w.space.blobs(tile.Sub(window.Min), o.opts.Contrast))
	if o.opts.Density > 0 {
		w.blobs = strongest(w.blobs, max(int(o.opts.Density*float64(tile.Dx()*tile.Dy())), leastBlobs))
	}
	for _, b := range w.blobs {
		level := w.space.blurs[b.level]
		x, y := o.toImage.Apply(b.x+float64(window.Min.X), b.y+float64(window.Min.Y))
		for _, angle := range w.describer.directions(level, b) {
			w.found.Points = append(w.found.Points, Keypoint{float32(x), float32(y), float32(b.sigma * o.toImage[0]), float32(angle)})
			w.found.Descriptors = w.describer.appendDescriptor(w.found.Descriptors, level, b, angle)
		}
	}
	return joined([]Features{w.found})
}

// strongest keeps about count of the blobs, in their order.
func strongest(blobs []blob, count int) []blob {
	if len(blobs) <= count {
		return blobs
	}
	// The high bits of a float are its logarithm, here in sixteenths of an octave.
	rank := func(b blob) uint32 { return math.Float32bits(b.contrast) >> 19 & 4095 }
	var counts [4096]int32
	for _, b := range blobs {
		counts[rank(b)]++
	}
	least := uint32(len(counts))
	for ; count > 0; count -= int(counts[least]) {
		least--
	}
	return slices.DeleteFunc(blobs, func(b blob) bool { return rank(b) < least })
}
