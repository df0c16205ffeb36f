package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// neutral is the chroma of grey.
	neutral = 128
	// pixelsPerTask makes a task long enough to be worth handing to another core.
	pixelsPerTask = 1 << 17
)

// FromImage converts any image to planes of its own. What is transparent is
// shown on white.
func FromImage(m image.Image) *raster.Image {
	if m, ok := m.(*image.YCbCr); ok {
		return fromYCbCr(m)
	}
	planes := channels(m)
	if len(planes) == 1 {
		return &raster.Image{Y: planes[0], Cb: filled(planes[0], neutral), Cr: filled(planes[0], neutral)}
	}
	parallel.Ranges(len(planes[0].Pix), pixelsPerTask, func(from, to int) {
		simd.ToYCbCr(planes[0].Pix[from:to], planes[1].Pix[from:to], planes[2].Pix[from:to])
	})
	return &raster.Image{Y: planes[0], Cb: planes[1], Cr: planes[2]}
}

func filled(like raster.Bytes, level uint8) raster.Bytes {
	return raster.Bytes{Pix: bytes.Repeat([]byte{level}, len(like.Pix)), W: like.W, H: like.H}
}

// toRGB converts an image in place, and returns its planes.
func toRGB(m *raster.Image) []raster.Bytes {
	parallel.Ranges(len(m.Y.Pix), pixelsPerTask, func(from, to int) {
		y, cb, cr := m.Y.Pix[from:to], m.Cb.Pix[from:to], m.Cr.Pix[from:to]
		for i := range y {
			y[i], cb[i], cr[i] = color.YCbCrToRGB(y[i], cb[i], cr[i])
		}
	})
	return []raster.Bytes{m.Y, m.Cb, m.Cr}
}

// chromaSteps gives the pixels per chroma sample, across and down.
var chromaSteps = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1},
	image.YCbCrSubsampleRatio422: {2, 1},
	image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio411: {4, 1},
	image.YCbCrSubsampleRatio410: {4, 2},
}

func fromYCbCr(m *image.YCbCr) *raster.Image {
	out, step := &raster.Image{}, chromaSteps[m.SubsampleRatio]
	parallel.Do(
		func() { out.Cb = upsample(m.Cb, m.CStride, m.Rect, step) },
		func() { out.Cr = upsample(m.Cr, m.CStride, m.Rect, step) },
		func() { out.Y = unpad(m.Y, m.YStride, m.Rect) },
	)
	return out
}

// unpad copies rows that begin stride apart.
func unpad(pix []uint8, stride int, r image.Rectangle) raster.Bytes {
	out := raster.New[uint8](r.Dx(), r.Dy())
	for y := range out.H {
		copy(out.Row(y), pix[y*stride:])
	}
	return out
}

// upsample interpolates chroma linearly between the centres of its samples, as
// libjpeg does, so that colour shows no blocks that a copy would displace.
func upsample(pix []uint8, stride int, r image.Rectangle, step image.Point) raster.Bytes {
	if step == image.Pt(1, 1) || r.Empty() {
		return unpad(pix, stride, r)
	}
	out := raster.New[uint8](r.Dx(), r.Dy())
	// A part of a larger image may begin within a sample.
	phase := image.Pt(max(r.Min.X%step.X, 0), max(r.Min.Y%step.Y, 0))
	w := min((r.Max.X+step.X-1)/step.X-r.Min.X/step.X, stride)
	h := (r.Max.Y+step.Y-1)/step.Y - r.Min.Y/step.Y
	w, h = max(w, 1), max(h, 1)
	// near and far hold a row of samples each, with the edge samples repeated.
	groups := (w + lanes - 1) / lanes
	near, far, wide := make([]uint8, lanes*groups+2), make([]uint8, lanes*groups+2), make([]uint8, lanes*groups*step.X)
	load := func(dst []uint8, y int) {
		copy(dst[1:], pix[min(max(y, 0), h-1)*stride:][:w])
		dst[0], dst[w+1] = dst[1], dst[w]
	}
	for y := range out.H {
		row := (y + phase.Y) / step.Y
		load(near, row)
		load(far, row+(step.Y-1)*((y+phase.Y)%2*2-1))
		if step.X == 2 {
			double(wide, near, far)
		} else {
			widen(wide, near, far, step.X)
		}
		copy(out.Row(y), wide[phase.X:])
	}
	return out
}

// widen makes step pixels of each inner sample, from 3/4 of near and 1/4 of far.
func widen(dst, near, far []uint8, step int) {
	blend := func(x int) int { return 3*int(near[x]) + int(far[x]) }
	for i := range step {
		// The pixel lies offset/8 of a sample from that sample's centre.
		offset, side := (8*i+4)/step-4, 1
		if offset < 0 {
			offset, side = -offset, -1
		}
		for x := range len(near) - 2 {
			// Ties round up and down in turn, so that they add no tint.
			dst[x*step+i] = uint8(((8-offset)*blend(x+1) + offset*blend(x+1+side) + 16 - i%2) >> 5)
		}
	}
}

// lanes is how many samples double works on at once, in 16 bits each of one word.
const lanes = 4

// double is widen for a step of 2, which nearly every photo has.
func double(dst, near, far []uint8) {
	const ones, lowBytes = 0x0001000100010001, 0x00ff00ff00ff00ff
	spread := func(samples []uint8) uint64 {
		v := uint64(binary.LittleEndian.Uint32(samples))
		v = (v | v<<16) & 0x0000ffff0000ffff
		return (v | v<<8) & lowBytes
	}
	before := 3*uint64(near[0]) + uint64(far[0])
	for x := 1; x+lanes < len(near); x += lanes {
		n, f := (*[lanes + 1]uint8)(near[x:]), (*[lanes + 1]uint8)(far[x:])
		centre, after := 3*spread(n[:])+spread(f[:]), 3*uint64(n[lanes])+uint64(f[lanes])
		left, right := centre<<16|before, centre>>16|after<<48
		even, odd := (3*centre+left+8*ones)>>4&lowBytes, (3*centre+right+7*ones)>>4&lowBytes
		binary.LittleEndian.PutUint64(dst[2*(x-1):], even|odd<<8)
		before = centre >> 48
	}
}

// expandVideoRange stretches luma from 16..235 and chroma from 16..240 to the full range.
func expandVideoRange(m *image.YCbCr) {
	stretch := func(pix []uint8, from, to, gain float64) {
		var levels [256]uint8
		for v := range levels {
			levels[v] = uint8(min(max((float64(v)-from)*gain+to+0.5, 0), 255))
		}
		for i, v := range pix {
			pix[i] = levels[v]
		}
	}
	stretch(m.Y, 16, 0, 255.0/219)
	stretch(m.Cb, neutral, neutral, 255.0/224)
	stretch(m.Cr, neutral, neutral, 255.0/224)
}
