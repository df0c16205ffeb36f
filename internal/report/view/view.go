// Package view makes the pictures that help a person to judge a photo. None of
// them decides a verdict.
package view

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/jpeg"

	"github.com/pentimento/pentimento/internal/raster"
)

// enoughSamples, squared, make a smooth pixel of a thumbnail. Reading no more saves time and memory.
const enoughSamples = 4

// Fit returns m shrunk until neither side exceeds side, or m itself if it is small enough.
func Fit(m *raster.Image, side int) *raster.Image {
	longer := max(m.Y.W, m.Y.H)
	if longer <= side {
		return m
	}
	w, h := max(m.Y.W*side/longer, 1), max(m.Y.H*side/longer, 1)
	if longer > 2*enoughSamples*side {
		thin := func(p raster.Bytes) raster.Bytes { return p.Stretched(enoughSamples*w, enoughSamples*h) }
		m = &raster.Image{Y: thin(m.Y), Cb: thin(m.Cb), Cr: thin(m.Cr)}
	}
	return m.Resize(w, h)
}

// JPEG returns a picture as a file. Its sides must be under 65,536 px, as Fit can make them.
func JPEG(m image.Image, quality int) []byte {
	var file bytes.Buffer
	// Only the size and the writer can make this fail.
	_ = jpeg.Encode(&file, m, &jpeg.Options{Quality: quality})
	return file.Bytes()
}

// DataURL returns a URL that holds a file of the given media type.
func DataURL(mediaType string, file []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(file)
}

// grey returns a picture with these levels and no colour.
func grey(levels raster.Bytes) *raster.Image {
	neutral := raster.Bytes{Pix: bytes.Repeat([]byte{128}, len(levels.Pix)), W: levels.W, H: levels.H}
	return &raster.Image{Y: levels, Cb: neutral, Cr: neutral}
}

func distance(a, b uint8) uint8 { return uint8(max(int(a)-int(b), int(b)-int(a))) }
