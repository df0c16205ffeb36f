package imagefile

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"

	"github.com/kovidgoyal/imaging/nrgb"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// Channels returns one plane for a grey picture, however it is stored, and
// otherwise red, green and blue. What is transparent is shown on white.
func Channels(m image.Image) []raster.Bytes {
	planes := channels(m)
	if len(planes) == 3 && bytes.Equal(planes[0].Pix, planes[1].Pix) && bytes.Equal(planes[0].Pix, planes[2].Pix) {
		return []raster.Bytes{planes[0]}
	}
	return planes
}

func channels(m image.Image) []raster.Bytes {
	switch m := m.(type) {
	case *image.Gray:
		return []raster.Bytes{unpad(m.Pix, m.Stride, m.Rect)}
	case *image.YCbCr:
		return toRGB(fromYCbCr(m))
	case *image.NYCbCrA:
		planes := toRGB(fromYCbCr(&m.YCbCr))
		alpha := unpad(m.A, m.AStride, m.Rect)
		for _, p := range planes {
			for i, a := range alpha.Pix {
				p.Pix[i] = onWhite(p.Pix[i], a)
			}
		}
		return planes
	case *nrgb.Image:
		return splitRows(m.Pix, m.Stride, m.Rect, simd.SplitTriples)
	case *image.RGBA:
		return splitRows(m.Pix, m.Stride, m.Rect, splitPremultiplied)
	case *image.NRGBA:
		return splitRows(m.Pix, m.Stride, m.Rect, splitRGBA)
	case *image.CMYK:
		return splitRows(m.Pix, m.Stride, m.Rect, splitCMYK)
	case *image.Paletted:
		return splitRows(m.Pix, m.Stride, m.Rect, paletteSplitter(m.Palette))
	case *image.Gray16:
		return channels(&image.Gray{Pix: narrow(m.Pix, m.Stride, m.Rect, 1), Stride: m.Rect.Dx(), Rect: m.Rect})
	case *image.RGBA64:
		return splitRows(narrow(m.Pix, m.Stride, m.Rect, 4), 4*m.Rect.Dx(), m.Rect, splitPremultiplied)
	case *image.NRGBA64:
		return splitRows(narrow(m.Pix, m.Stride, m.Rect, 4), 4*m.Rect.Dx(), m.Rect, splitRGBA)
	}
	known := image.NewRGBA(m.Bounds())
	draw.Draw(known, known.Rect, m, known.Rect.Min, draw.Src)
	return channels(known)
}

// A splitter turns one stored row into red, green and blue.
type splitter func(r, g, b, row []uint8)

func splitRows(pix []uint8, stride int, bounds image.Rectangle, split splitter) []raster.Bytes {
	out := raster.NewImage(bounds.Dx(), bounds.Dy()).Planes()
	parallel.Ranges(bounds.Dy(), 1+pixelsPerTask/(1+bounds.Dx()), func(from, to int) {
		for y := from; y < to; y++ {
			split(out[0].Row(y), out[1].Row(y), out[2].Row(y), pix[y*stride:])
		}
	})
	return out[:]
}

func splitPremultiplied(r, g, b, row []uint8) {
	g, b = g[:len(r)], b[:len(r)]
	for x := range r {
		p := row[4*x : 4*x+4]
		a := p[3]
		r[x], g[x], b[x] = min(p[0], a)+^a, min(p[1], a)+^a, min(p[2], a)+^a
	}
}

func splitRGBA(r, g, b, row []uint8) {
	g, b = g[:len(r)], b[:len(r)]
	for x := range r {
		p := row[4*x : 4*x+4]
		if a := p[3]; a == 255 {
			r[x], g[x], b[x] = p[0], p[1], p[2]
		} else {
			r[x], g[x], b[x] = onWhite(p[0], a), onWhite(p[1], a), onWhite(p[2], a)
		}
	}
}

func splitCMYK(r, g, b, row []uint8) {
	for x := range r {
		p := row[4*x : 4*x+4]
		r[x], g[x], b[x] = color.CMYKToRGB(p[0], p[1], p[2], p[3])
	}
}

func paletteSplitter(palette color.Palette) splitter {
	var levels [256][3]uint8
	for i, entry := range palette[:min(len(palette), len(levels))] {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		levels[i] = [3]uint8{onWhite(c.R, c.A), onWhite(c.G, c.A), onWhite(c.B, c.A)}
	}
	return func(r, g, b, row []uint8) {
		for x, index := range row[:len(r)] {
			c := &levels[index]
			r[x], g[x], b[x] = c[0], c[1], c[2]
		}
	}
}

func onWhite(level, alpha uint8) uint8 {
	return uint8((uint32(level)*uint32(alpha)+127)/255) + ^alpha
}
