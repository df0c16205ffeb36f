package pentimento

import (
	"fmt"
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
)

// sameShape is how far the proportions of a mask may be from the image's: enough
// for the rounding of a thumbnail, too little for another crop.
const sameShape = 0.02

// fitMask returns the marks of a mask at the size of an image.
func fitMask(mask image.Image, w, h int) (raster.Bytes, error) {
	marks := imagefile.Mask(mask)
	if marks.Empty() || math.Abs(math.Log(float64(marks.W*h)/float64(marks.H*w))) > sameShape {
		return raster.Bytes{}, fmt.Errorf("the mask to ignore is %d × %d px, and has another shape than the image, which is %d × %d px", marks.W, marks.H, w, h)
	}
	return marks.Stretched(w, h), nil
}
