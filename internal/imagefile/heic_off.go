//go:build noheic

package imagefile

import (
	"fmt"
	"image"
)

// decodeHEIC refuses: the tag noheic leaves out the decoder, which is under the LGPL.
func decodeHEIC([]byte) (image.Image, error) {
	return nil, fmt.Errorf("%w: this program was built without HEIC; export it as PNG", ErrUnsupported)
}
