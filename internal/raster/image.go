package raster

import "image"

// Image is a picture as it is displayed: upright, opaque, and in JPEG's
// full-range Y'CbCr. All three planes have the same size; in a grey picture Cb
// and Cr are 128 throughout.
type Image struct {
	Y, Cb, Cr Bytes
}

// NewImage returns an image whose planes are zero.
func NewImage(w, h int) *Image {
	return &Image{Y: New[uint8](w, h), Cb: New[uint8](w, h), Cr: New[uint8](w, h)}
}

// Planes returns Y, Cb and Cr in that order.
func (m *Image) Planes() [3]Bytes { return [3]Bytes{m.Y, m.Cb, m.Cr} }

// Bounds returns the rectangle from (0, 0) to the image's size.
func (m *Image) Bounds() image.Rectangle { return m.Y.Bounds() }

// YCbCr returns m as a standard image that shares its pixels.
func (m *Image) YCbCr() *image.YCbCr {
	return &image.YCbCr{
		Y: m.Y.Pix, Cb: m.Cb.Pix, Cr: m.Cr.Pix, YStride: m.Y.W, CStride: m.Y.W,
		SubsampleRatio: image.YCbCrSubsampleRatio444, Rect: m.Bounds(),
	}
}
