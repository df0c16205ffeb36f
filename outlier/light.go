package outlier

import (
	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// maxGain is the largest change of light that is taken out. More is a fault.
	maxGain = 1.35
	// The light is measured on the steadyShare of the pixels that vary least.
	steadyShare = 0.3
)

// clipped is the level above which a pixel may have been brighter than it shows.
const clipped = 245

// usualLight returns the median thumb at the pixels where it is steadiest.
func usualLight(thumbs []raster.Floats) raster.Floats {
	light := raster.New[float32](thumbs[0].W, thumbs[0].H)
	steadiness, levels := make([]float32, len(light.Pix)), make([]float32, len(thumbs))
	var usable []float32
	for i := range light.Pix {
		for k, thumb := range thumbs {
			levels[k] = thumb.Pix[i]
		}
		light.Pix[i] = dense.Quantile(levels, 0.5)
		if low, high := dense.Quantile(levels, 0.2), dense.Quantile(levels, 0.8); high < clipped {
			steadiness[i] = light.Pix[i] / (high - low + 8)
			usable = append(usable, steadiness[i])
		}
	}
	limit := float32(1)
	if len(usable) > 0 {
		limit = max(limit, dense.Quantile(usable, 1-steadyShare))
	}
	for i, s := range steadiness {
		if s < limit {
			light.Pix[i] = 0
		}
	}
	return light
}

// gain returns the factor that brings a thumb to the usual light.
func (c *camera) gain(thumb raster.Floats) float32 {
	ratios := make([]float32, 0, len(c.Light.Pix)/2)
	for i, usual := range c.Light.Pix {
		if usual > 0 {
			ratios = append(ratios, usual/max(thumb.Pix[i], 1))
		}
	}
	if len(ratios) <= len(c.Light.Pix)/50 {
		return 1
	}
	return min(max(dense.Quantile(ratios, 0.5), 1/maxGain), maxGain)
}

// relight multiplies levels by gain, but leaves white what was or becomes clipped.
func relight(levels []float32, gain float32) {
	const knee = 235
	slope := max((255-gain*knee)/(255-knee), gain)
	for i, v := range levels {
		if v *= gain; v > gain*knee {
			v = gain*knee + (v/gain-knee)*slope
		}
		if v > 255 {
			v = 255
		}
		levels[i] = v
	}
}
