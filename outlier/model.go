package outlier

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/raster"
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
	if m.state.Camera.loose() {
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

// worst returns the test with the highest score. One that finds nothing amiss
// counts only if it is learned, so that good images are still ranked.
func (m *Model) worst(found *evidence) (worst test, score float64) {
	scores := m.state.Calibration.scores(found)
	for t := wholeTest; t < tests; t++ {
		counts := scores[t] > 1 || t == wholeTest && m.state.Camera.loose()
		if counts && scores[t] > scores[worst] {
			worst = t
		}
	}
	return worst, scores[worst]
}

func (m *Model) conclude(v *view, found *evidence) Result {
	threshold := m.Threshold()
	r := Result{Size: v.size}
	_, r.Score = m.worst(found)
	r.Outlier = r.Score > threshold
	levels := m.levels(v, found, threshold)
	if r.Outlier {
		m.explain(&r, v, found, levels)
	}
	r.Map = raster.Gray(levels)
	return r
}

// levels returns the heat in the frame of the image, with ThresholdLevel where it
// would get the image flagged. The curve keeps the order of heat far on both sides.
func (m *Model) levels(v *view, found *evidence, threshold float64) raster.Bytes {
	c, local := m.state.Camera, m.state.Calibration.Norms[localTest]
	limit := float32(math.Exp(local.Usual + threshold*local.Spread))
	heat := found.heat
	if c.Method == L12DPPCA {
		limit = paperLimit
	} else if c.Layout != Unrelated {
		heat = c.unposed(v, heat)
	}
	levels := raster.New[uint8](heat.W, heat.H)
	for i, h := range heat.Pix {
		ratio := h / limit
		levels.Pix[i] = uint8(255.5 - 255/(1+ratio*ratio*ratio))
	}
	return levels
}
