// Package classifier joins images to package hybrid: it describes them, finds those
// that show the same scene, and stores a trained model in a file.
package classifier

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/feature/sift"
	"github.com/pentimento/pentimento/internal/feature/surf"
	"github.com/pentimento/pentimento/internal/raster"
)

// Features is a kind of local descriptor.
type Features string

// The kinds of descriptor.
const (
	SURF Features = "surf"
	SIFT Features = "sift"
)

// Length returns the number of values in a descriptor, or 0 for an unknown kind.
func (f Features) Length() int { return map[Features]int{SURF: surf.Length, SIFT: sift.Size}[f] }

const (
	// maxPixels is the size that larger photos are reduced to, so that the features of
	// a scene do not depend on the camera's resolution.
	maxPixels = 1 << 20
	// maxPoints keeps an image's descriptors to 250 kB for SURF, and twice that for SIFT.
	maxPoints = 1000
	// siftContrast is a third of Lowe's threshold, so that hazy photos have points too.
	siftContrast = 1.1
)

// ErrFeatureless is the error for an image that cannot be classified.
var ErrFeatureless = errors.New("too flat or too small: no features were found")

// Describe returns an image's descriptors, those most likely to be found again first.
func (f Features) Describe(ctx context.Context, grey raster.Bytes) (bggmm.Samples, error) {
	if shrink := math.Sqrt(maxPixels / float64(len(grey.Pix))); shrink < 1 {
		w, h := max(1, int(float64(grey.W)*shrink)), max(1, int(float64(grey.H)*shrink))
		grey = raster.ToBytes(raster.Resize(raster.ToFloats(grey), w, h))
	}
	samples := bggmm.Samples{Dim: f.Length()}
	if f == SIFT {
		samples.Values = largestSIFT(ctx, grey)
	} else {
		_, samples.Values = surf.Extract(grey, maxPoints)
	}
	if samples.Len() == 0 {
		return samples, cmp.Or(ctx.Err(), ErrFeatureless)
	}
	return samples, ctx.Err()
}

func largestSIFT(ctx context.Context, grey raster.Bytes) []float32 {
	found := sift.Extract(ctx, raster.ToFloats(grey), sift.Options{Contrast: siftContrast})
	order := make([]int, len(found.Points))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(found.Points[b].Sigma, found.Points[a].Sigma) })
	order = order[:min(len(order), maxPoints)]
	values := make([]float32, 0, len(order)*sift.Size)
	for _, i := range order {
		for _, level := range found.Descriptor(i) {
			values = append(values, float32(level))
		}
	}
	return values
}
