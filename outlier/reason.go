package outlier

import (
	"fmt"
	"image"
	"slices"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// widespread is the share of an image, or of its subject, above which what is odd is no local defect.
	widespread = 0.7
	// A strong defect warms its surroundings, to less than this share of its own heat.
	glow = 0.4
	// A large defect also changes the image as a whole. It is still called one if it
	// scores this share of that.
	defectShare = 0.7
	// An image that is blank beyond allBlank is called that, and not dark or pale.
	allBlank = 0.99
)

// faults are in the order in which they explain each other: a dark image has
// weak edges too, and a blank area is a local defect too.
var faults = []struct {
	test   test
	kind   Kind
	reason string
}{
	{paintTest, Blank, "partly covered"},
	{darkTest, Dark, "much darker than the rest"},
	{paleTest, WashedOut, "washed out: much paler than the rest"},
	{blankTest, Blank, "partly blank"},
	{noiseTest, Noisy, "much noisier than the rest"},
	{blurTest, Blurred, "blurred: much less sharp than the rest"},
}

// explain says why an image was flagged. It marks a blank area in ratios.
func (m *Model) explain(r *Result, v *view, found *evidence, ratios raster.Floats) {
	scores, threshold := m.state.Calibration.scores(found), m.Threshold()
	if v.quality.blankness > allBlank {
		r.Kind, r.Reason, r.Box = Blank, "blank: all of one colour", image.Rectangle{Max: r.Size}
		r.foreign = true
		dense.Fill(ratios.Pix, float32(r.Score/threshold))
		return
	}
	for _, fault := range faults {
		if scores[fault.test] <= threshold {
			continue
		}
		r.Kind, r.Reason = fault.kind, fault.reason
		if fault.kind == Blank {
			blank, share, size := v.quality.blank, v.quality.blankness, m.state.Camera.Geometry.size()
			if fault.test == paintTest {
				blank, share = v.quality.painted, v.quality.paint
			}
			if r.Box = rescaled(blank, size, r.Size); fault.test == paintTest {
				r.covered = r.Box
			}
			r.Reason += fmt.Sprintf(": %.0f %% of it, %s", 100*share, place(r.Box, r.Size))
			box := rescaled(blank, size, ratios.Bounds().Size())
			for y := box.Min.Y; y < box.Max.Y; y++ {
				dense.Fill(ratios.Row(y)[box.Min.X:box.Max.X], float32(scores[fault.test]/threshold))
			}
		}
		return
	}
	r.Kind, r.Reason = Unlike, "unlike the rest"
	spot, share := hottest(ratios)
	local := max(scores[localTest], scores[misfitTest], scores[speckleTest])
	r.foreign = scores[speckleTest] <= threshold && m.subjectShare(found, threshold) > widespread
	if local <= threshold || share > widespread || share == 0 || r.foreign {
		return
	}
	if r.Reason += ", most of all"; local > defectShare*scores[wholeTest] {
		r.Kind, r.Reason = Defect, "a local defect"
	}
	r.Box = rescaled(spot.Box, ratios.Bounds().Size(), r.Size)
	r.Reason += fmt.Sprintf(" %s, about %d × %d px around (%d, %d)", place(r.Box, r.Size),
		r.Box.Dx(), r.Box.Dy(), (r.Box.Min.X+r.Box.Max.X)/2, (r.Box.Min.Y+r.Box.Max.Y)/2)
}

// subjectShare returns the share of the template's edges that are hot. Another product
// on the same plain ground covers little of the image, and yet is no local defect.
func (m *Model) subjectShare(found *evidence, threshold float64) float64 {
	c := m.state.Camera
	if c.template == nil {
		return 0
	}
	edges, limit := outlineOf(c.Outline)[1].Pix, m.state.Calibration.limit(localTest, threshold)
	limit = max(limit, glow*slices.Max(found.heat.Pix))
	ground, hot, all := slices.Min(edges), float32(0), float32(1e-9)
	for i, edge := range edges {
		if all += edge - ground; found.heat.Pix[i] > limit {
			hot += edge - ground
		}
	}
	return float64(hot / all)
}

// hottest returns the hot area that holds the most heat, and the share of the map
// that is hot at all.
func hottest(ratios raster.Floats) (spot raster.Region, share float64) {
	top := slices.Max(ratios.Pix)
	if top < 0.7 {
		return spot, 0
	}
	limit := min(top, max(0.9, glow*top))
	hot, most := atLeast(ratios, limit), float32(-1)
	for _, region := range raster.Components(hot, 1) {
		share += float64(region.Area()) / float64(len(hot.Pix))
		heat := float32(0)
		for i, ratio := range ratios.Crop(region.Box).Pix {
			heat += float32(min(region.Mask.Pix[i], 1)) * (ratio - limit)
		}
		if heat > most {
			spot, most = region, heat
		}
	}
	return spot, share
}

// rescaled returns the pixels of a picture of size to that box covers in one of size from.
func rescaled(box image.Rectangle, from, to image.Point) image.Rectangle {
	return image.Rect(box.Min.X*to.X/from.X, box.Min.Y*to.Y/from.Y, (box.Max.X*to.X+from.X-1)/from.X, (box.Max.Y*to.Y+from.Y-1)/from.Y)
}

func place(box image.Rectangle, size image.Point) string {
	third := func(from, to, length int) int { return min(3*(from+to)/(2*length), 2) }
	return [3][3]string{
		{"at the top left", "at the top", "at the top right"},
		{"on the left", "in the middle", "on the right"},
		{"at the bottom left", "at the bottom", "at the bottom right"},
	}[third(box.Min.Y, box.Max.Y, size.Y)][third(box.Min.X, box.Max.X, size.X)]
}
