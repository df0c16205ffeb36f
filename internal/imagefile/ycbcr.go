package imagefile

import (
	"bytes"
	"image"
	"image/color"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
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
		r, g, b := planes[0].Pix[from:to], planes[1].Pix[from:to], planes[2].Pix[from:to]
		for i := range r {
			r[i], g[i], b[i] = color.RGBToYCbCr(r[i], g[i], b[i])
		}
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
	// blend is four times a row's chroma, with the edge samples repeated.
	blend, wide := make([]uint16, w+2), make([]uint8, w*step.X)
	for y := range out.H {
		near := min((y+phase.Y)/step.Y, h-1)
		far := near
		if step.Y == 2 {
			far = min(max(near+(y+phase.Y)%2*2-1, 0), h-1)
		}
		nearRow, farRow, inner := pix[near*stride:][:w], pix[far*stride:][:w], blend[1:][:w]
		for x := range inner {
			inner[x] = 3*uint16(nearRow[x]) + uint16(farRow[x])
		}
		blend[0], blend[w+1] = blend[1], blend[w]
		widen(wide, blend, step.X)
		copy(out.Row(y), wide[phase.X:])
	}
	return out
}

// widen makes step pixels of each inner sample of blend.
func widen(dst []uint8, blend []uint16, step int) {
	left, centres, right := blend[:len(blend)-2], blend[1:], blend[2:]
	for i := range step {
		// The pixel lies offset/8 of a sample from that sample's centre.
		offset := (8*i+4)/step - 4
		side := right
		if offset < 0 {
			side, offset = left, -offset
		}
		// Ties round up and down in turn, so that they add no tint.
		centreWeight, sideWeight, half := uint16(8-offset), uint16(offset), uint16(16-i%2)
		for x := range left {
			dst[x*step+i] = uint8((centreWeight*centres[x] + sideWeight*side[x] + half) >> 5)
		}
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
