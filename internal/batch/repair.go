package batch

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"path/filepath"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/outlier"
)

// WriteRepair writes the repaired source and the mask of what changed to a folder,
// and returns the image's path. It starts from the exact channels, as a trip through
// Y'CbCr would change the other pixels too.
func WriteRepair(ctx context.Context, folder string, source Source, repair *outlier.Repair) (string, error) {
	data, err := source.Read(ctx)
	if err != nil {
		return "", err
	}
	channels, err := imagefile.DecodeChannels(data)
	if err != nil {
		return "", err
	}
	fill, mask := repair.Patch()
	if channels[0].Bounds() != mask.Rect {
		return "", errors.New("the file changed while it was being examined")
	}
	path := filepath.Join(folder, OutputName(source.Path, ".repaired.png"))
	return path, errors.Join(
		atomicfile.Write(path, func(w io.Writer) error { return png.Encode(w, patched(channels, fill, mask)) }),
		atomicfile.WriteBytes(filepath.Join(folder, OutputName(source.Path, ".mask.png")), report.MaskPNG(mask)),
	)
}

func patched(channels []raster.Bytes, fill *image.YCbCr, mask *image.Gray) image.Image {
	if grey := channels[0]; len(channels) == 1 {
		for i, mark := range mask.Pix {
			if mark != 0 {
				grey.Pix[i] = fill.Y[i]
			}
		}
		return raster.Gray(grey)
	}
	out := image.NewRGBA(mask.Rect)
	for i, mark := range mask.Pix {
		r, g, b := channels[0].Pix[i], channels[1].Pix[i], channels[2].Pix[i]
		if mark != 0 {
			r, g, b = color.YCbCrToRGB(fill.Y[i], fill.Cb[i], fill.Cr[i])
		}
		copy(out.Pix[4*i:], []uint8{r, g, b, 255})
	}
	return out
}
