package outlier

import (
	"image"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// Model is what Find has learned. It is safe for concurrent use.
type Model struct{ state state }

// state is what is stored of a model.
type state struct {
	Camera      *camera
	Examiner    *examiner
	Calibration calibration
	Rate        float64
}

// Layout returns what the images were found to have in common.
func (m *Model) Layout() Layout { return m.state.Camera.Layout }

// Method returns how images are scored.
func (m *Model) Method() Method { return m.state.Camera.Method }

// FalseFlagRate returns the share of good images that may be flagged.
func (m *Model) FalseFlagRate() float64 { return m.state.Rate }

// Images returns how many images the model was fitted on.
func (m *Model) Images() int { return m.state.Calibration.Images }

// Threshold returns the score above which an image is an outlier.
func (m *Model) Threshold() float64 {
	rate := m.state.Rate
	if m.state.Camera.testsWhole() {
		rate /= 2 // The local and the whole test each get half.
	}
	return m.state.Calibration.threshold(rate)
}

// Judge judges one more image. It is Find for a single image with this model.
func (m *Model) Judge(img image.Image) (Result, error) {
	p, err := newPicture(img)
	if err != nil {
		return Result{}, err
	}
	return m.judge(p), nil
}

func (m *Model) judge(p *picture) Result {
	v := m.state.Camera.view(p)
	found := m.state.Examiner.examine(m.state.Camera, v)
	return m.conclude(v, &found)
}

// score returns the highest score of any test. The cautious ones count only where
// they find something amiss, so that they do not blur the ranking of good images.
func (m *Model) score(found *evidence) float64 {
	scores := m.state.Calibration.scores(found)
	score := scores[localTest]
	for t := wholeTest; t < tests; t++ {
		if scores[t] > 1 || t == wholeTest && m.state.Camera.testsWhole() {
			score = max(score, scores[t])
		}
	}
	return score
}

func (m *Model) conclude(v *view, found *evidence) Result {
	threshold := m.Threshold()
	r := Result{Size: v.size, Score: m.score(found)}
	r.Outlier = r.Score > threshold
	ratios := m.ratios(v, found, threshold)
	if r.Outlier {
		m.explain(&r, v, found, ratios)
	}
	// The curve keeps the order of heat far on both sides of ThresholdLevel.
	levels := raster.New[uint8](ratios.W, ratios.H)
	for i, ratio := range ratios.Pix {
		levels.Pix[i] = uint8(255.5 - 255/(1+ratio*ratio*ratio))
	}
	r.Map = raster.Gray(levels)
	return r
}

// ratios returns the heat in the frame of the image, as a multiple of the heat that
// would get the image flagged.
func (m *Model) ratios(v *view, found *evidence, threshold float64) raster.Floats {
	c := m.state.Camera
	limit := func(t test) float32 { return m.state.Calibration.limit(t, threshold) }
	ratios, scale := raster.New[float32](found.heat.W, found.heat.H), 1/limit(localTest)
	if c.Method == L12DPPCA {
		scale = 1.0 / paperLimit
	}
	simd.Axpy(ratios.Pix, scale, found.heat.Pix)
	scores := m.state.Calibration.scores(found)
	for t, cells := range map[test][]float32{misfitTest: found.misfit, speckleTest: v.speckle} {
		if scores[t] > max(threshold, scores[localTest]) {
			scale := 1 / limit(t)
			for i, value := range cells {
				ratios.Pix[i] = max(ratios.Pix[i], scale*value)
			}
		}
	}
	if c.template != nil {
		return c.unposed(v, ratios)
	}
	return ratios
}
