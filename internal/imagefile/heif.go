package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"slices"

	"github.com/bep/imagemeta"
	"github.com/gen2brain/avif"
)

// hasBrand matches an ISO media file that lists one of the brands.
func hasBrand(brands ...string) func([]byte) bool {
	return func(start []byte) bool {
		if len(start) < 12 || string(start[4:8]) != "ftyp" {
			return false
		}
		end := min(uint32(len(start)), binary.BigEndian.Uint32(start))
		for at := uint32(8); at+4 <= end; at += 4 {
			if slices.Contains(brands, string(start[at:at+4])) {
				return true
			}
		}
		return false
	}
}

// heifConfig reads the size of a HEIC or AVIF file without starting its decoder,
// which takes most of a second.
func heifConfig(data []byte) (image.Config, error) {
	result, err := imagemeta.Decode(imagemeta.Options{R: bytes.NewReader(data), ImageFormat: imagemeta.HEIF, Sources: imagemeta.CONFIG})
	if err == nil && result.ImageConfig.Width == 0 {
		err = errors.New("it does not state its size")
	}
	return image.Config{Width: result.ImageConfig.Width, Height: result.ImageConfig.Height}, err
}

func decodeAVIF(data []byte) (image.Image, error) {
	return avif.Decode(bytes.NewReader(data))
}
