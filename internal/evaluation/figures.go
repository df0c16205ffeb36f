// Package evaluation scores answers against labels: a confusion table with intervals,
// the ROC curve, and how well masks overlap.
package evaluation

import (
	"math"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/pentimento/pentimento/hybrid"
)

// Outcome is the answer for one labelled image.
type Outcome struct {
	Image string
	// Forged is the label, and Flagged the answer.
	Forged, Flagged bool
	// Score is higher where the image seems more likely forged.
	Score float64
	// Scene is the same for images whose answers are not independent, and may be empty.
	Scene string
}

// Decided returns the outcomes of a classifier's decisions.
func Decided(examples []hybrid.Example, decisions []float64) []Outcome {
	outcomes := make([]Outcome, len(decisions))
	for i, decision := range decisions {
		outcomes[i] = Outcome{Forged: examples[i].Positive, Flagged: decision > 0, Score: decision, Scene: examples[i].Group}
	}
	return outcomes
}

// Wrong returns the forged images that were not flagged, and the untouched ones that were.
func Wrong(outcomes []Outcome) (missed, accused []string) {
	for _, o := range outcomes {
		if o.Forged && !o.Flagged {
			missed = append(missed, o.Image)
		} else if o.Flagged && !o.Forged {
			accused = append(accused, o.Image)
		}
	}
	return missed, accused
}

// Interval is a 95 % confidence interval.
type Interval [2]float64

// Figures sums up outcomes. Rates are fractions, and nil where no image counts towards them.
type Figures struct {
	Images int `json:"images"`
	Scenes int `json:"scenes"`

	TruePositives  int `json:"tp"`
	FalseNegatives int `json:"fn"`
	FalsePositives int `json:"fp"`
	TrueNegatives  int `json:"tn"`

	Accuracy         *float64  `json:"accuracy"`
	AccuracyInterval *Interval `json:"accuracy_interval"`
	TPR              *float64  `json:"tpr"`
	TPRInterval      *Interval `json:"tpr_interval"`
	FPR              *float64  `json:"fpr"`
	FPRInterval      *Interval `json:"fpr_interval"`
	// AUC is the area under the ROC curve.
	AUC *float64 `json:"auc"`
	// BetterThanChance says that the interval of TPR − FPR lies above 0.
	BetterThanChance bool `json:"better_than_chance"`
}

// Summarise returns the figures for the outcomes.
func Summarise(outcomes []Outcome) Figures {
	var all, forged, untouched tally
	for _, o := range outcomes {
		if all.add(o.Scene, o.Flagged == o.Forged); o.Forged {
			forged.add(o.Scene, o.Flagged)
		} else {
			untouched.add(o.Scene, o.Flagged)
		}
	}
	f := Figures{
		Images: all.trials, Scenes: all.scenes,
		TruePositives: forged.hits, FalseNegatives: forged.trials - forged.hits,
		FalsePositives: untouched.hits, TrueNegatives: untouched.trials - untouched.hits,
	}
	f.Accuracy, f.AccuracyInterval = all.rate()
	f.TPR, f.TPRInterval = forged.rate()
	f.FPR, f.FPRInterval = untouched.rate()
	if f.TPR != nil && f.FPR != nil {
		// Newcombe's interval for a difference of two rates.
		f.BetterThanChance = *f.TPR-*f.FPR > math.Hypot(*f.TPR-f.TPRInterval[0], f.FPRInterval[1]-*f.FPR)
		f.AUC = new(integrate.Trapezoidal(ROC(outcomes)))
	}
	return f
}

// ROC returns the corners of the ROC curve. Both classes must be among the outcomes.
func ROC(outcomes []Outcome) (fpr, tpr []float64) {
	scores, forged := make([]float64, len(outcomes)), make([]bool, len(outcomes))
	for i, o := range outcomes {
		scores[i], forged[i] = o.Score, o.Forged
	}
	stat.SortWeightedLabeled(scores, forged, nil)
	tpr, fpr, _ = stat.ROC(nil, scores, forged, nil)
	return fpr, tpr
}

// tally counts trials that come in scenes.
type tally struct {
	hits, trials, scenes int
	sizes                map[string]int
	// squares is the sum of the squares of the scenes' sizes.
	squares int
}

func (t *tally) add(scene string, hit bool) {
	if t.trials++; hit {
		t.hits++
	}
	if t.sizes == nil {
		t.sizes = map[string]int{}
	}
	if t.sizes[scene] == 0 {
		t.scenes++
	}
	if t.squares += 2*t.sizes[scene] + 1; scene != "" {
		t.sizes[scene]++
	}
}

// rate returns the share of hits with Wilson's interval. Images of one scene tend to
// get one answer, so it counts Kish's effective number of scenes as the trials.
func (t *tally) rate() (*float64, *Interval) {
	if t.trials == 0 {
		return nil, nil
	}
	const z = 1.959964
	share, n := float64(t.hits)/float64(t.trials), float64(t.trials)*float64(t.trials)/float64(t.squares)
	centre, reach := (n*share+z*z/2)/(n+z*z), z*math.Sqrt(n*share*(1-share)+z*z/4)/(n+z*z)
	return &share, &Interval{max(0, min(share, centre-reach)), min(1, max(share, centre+reach))}
}
