package forge

import (
	"bytes"
	"image/jpeg"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
)

// AddNoise adds Gaussian noise to the luminance, and half as much to the colour.
func AddNoise(rng *rand.Rand, m *raster.Image, sigma float64) {
	for channel, plane := range m.Planes() {
		for i, v := range plane.Pix {
			plane.Pix[i] = toLevel(float64(v) + rng.NormFloat64()*sigma/float64(min(channel+1, 2)))
		}
	}
}

// JPEG returns m as a file of the given quality.
func JPEG(m *raster.Image, quality int) []byte {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, m.YCbCr(), &jpeg.Options{Quality: quality}); err != nil {
		panic(err) // only an image with a side of over 65,535 px is refused
	}
	return file.Bytes()
}

// Lossless is the quality at which Saved changes nothing.
const Lossless = 0

// Saved returns what a detector sees of m once it has been saved as a JPEG.
func Saved(m *raster.Image, quality int) *detect.Subject {
	if quality == Lossless {
		return &detect.Subject{Image: m}
	}
	file, err := imagefile.Decode(JPEG(m, quality))
	if err != nil {
		panic(err) // the file was written a line ago
	}
	return &detect.Subject{Image: file.Image, JPEG: (*detect.JPEG)(file.JPEG)}
}
