package pentimento

import (
	"fmt"
	"image"

	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
)

// fitMask returns the marks of a mask at the size of an image.
func fitMask(mask image.Image, w, h int) (raster.Bytes, error) {
	marks := imagefile.Mask(mask)
	if !marks.HasShape(w, h) {
		return raster.Bytes{}, fmt.Errorf("the mask to ignore is %d × %d px, and has another shape than the image, which is %d × %d px", marks.W, marks.H, w, h)
	}
	return marks.Stretched(w, h), nil
}
