//go:build !noheic

package imagefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync/atomic"

	"github.com/gen2brain/heic"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// libheif pads rows to at least shortestRow bytes, but its Go wrapper reads them as
// padded only to rowAlignment, and so scrambles pictures of up to 96 px across.
const shortestRow, rowAlignment = 64, 16

// lumaWeights are the shares of red and blue in luma, for the matrices of ITU-T
// H.273 that are not JPEG's: BT.709 and BT.2020.
var lumaWeights = map[int][2]float32{1: {0.2126, 0.0722}, 9: {0.2627, 0.0593}}

// decodeHEIC gives the decoder a picture's tiles one by one where it can. That uses
// all cores and little memory, and keeps each call short: the garbage collector, and
// with it the whole program, may have to wait for one to return.
func decodeHEIC(data []byte) (image.Image, error) {
	h := readHEIF(data)
	tiles := h.tiles(data)
	if tiles == nil {
		return h.decodeHEVC(data)
	}
	size := h.size(h.primary)
	whole, failures := raster.NewImage(size.X, size.Y), make([]error, len(tiles))
	var failed atomic.Bool
	parallel.For(len(tiles), func(i int) {
		if failed.Load() {
			return
		}
		picture, err := h.decodeHEVC(tiles[i].file())
		if err == nil && picture.Bounds().Size() != tiles[i].place.Size() {
			err = errors.New("a tile is not of the size that it states")
		}
		if failures[i] = err; err != nil {
			failed.Store(true)
			return
		}
		place := tiles[i].place.Intersect(whole.Bounds())
		for k, plane := range FromImage(picture).Planes() {
			for y := range place.Dy() {
				copy(whole.Planes()[k].Row(place.Min.Y + y)[place.Min.X:], plane.Row(y))
			}
		}
	})
	return whole.YCbCr(), cmp.Or(failures...)
}

// decodeHEVC decodes the file h or one of its tiles. The decoder hands on Y'CbCr as
// it was stored, whatever its range and matrix.
func (h heif) decodeHEVC(data []byte) (image.Image, error) {
	picture, err := heic.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	m, ok := picture.(*image.YCbCr)
	if ok && m.CStride < shortestRow || picture.Bounds().Dx() <= shortestRow-rowAlignment {
		return nil, fmt.Errorf("%w: a HEIC file as narrow as %d px is not read; export it as PNG", ErrUnsupported, picture.Bounds().Dx())
	}
	if heic.Dynamic() != nil {
		concealScribble(picture)
	}
	if !ok {
		return picture, nil
	}
	// A tiled picture may leave it to its tiles to describe their colour.
	for _, property := range slices.Concat(h.properties[h.primary], h.all) {
		if property.name != "colr" || !bytes.HasPrefix(property.content, []byte("nclx")) || len(property.content) < 11 {
			continue
		}
		colour := fields(property.content[8:])
		matrix, fullRange := colour.next(2), colour.next(1)&0x80 != 0
		if !fullRange {
			expandVideoRange(m)
		}
		if weights, ok := lumaWeights[matrix]; ok {
			return withMatrix(m, weights[0], weights[1]), nil
		}
		break
	}
	return m, nil
}

// concealScribble replaces what is lost to the scribble with the row below, so that no
// dark tick stands at the corner of each tile.
func concealScribble(picture image.Image) {
	var pix []uint8
	var stride int
	switch m := picture.(type) {
	case *image.YCbCr:
		pix, stride = m.Y, m.YStride
	case *image.Gray:
		pix, stride = m.Pix, m.Stride
	case *image.NRGBA:
		pix, stride = m.Pix, m.Stride
	case *image.RGBA:
		pix, stride = m.Pix, m.Stride
	}
	if len(pix) > stride {
		copy(pix[:scribble], pix[stride:])
	}
}

// withMatrix converts to RGB a picture whose luma has these shares of red and blue.
func withMatrix(stored *image.YCbCr, red, blue float32) *image.RGBA {
	m := fromYCbCr(stored)
	out := image.NewRGBA(m.Bounds())
	level := func(v float32) uint8 { return uint8(min(max(v+0.5, 0), 255)) }
	for i, luma := range m.Y.Pix {
		y := float32(luma)
		r := y + 2*(1-red)*(float32(m.Cr.Pix[i])-neutral)
		b := y + 2*(1-blue)*(float32(m.Cb.Pix[i])-neutral)
		g := (y - red*r - blue*b) / (1 - red - blue)
		*(*[4]uint8)(out.Pix[4*i:]) = [4]uint8{level(r), level(g), level(b), 0xff}
	}
	return out
}
