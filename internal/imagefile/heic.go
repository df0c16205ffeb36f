//go:build !noheic

package imagefile

import (
	"bytes"
	"image"

	"github.com/gen2brain/heic"
)

func decodeHEIC(data []byte) (image.Image, error) {
	return heic.Decode(bytes.NewReader(data))
}
