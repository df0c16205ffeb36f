package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"image"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
)

// locatedF1 is the overlap from which a mask points at the right place.
const locatedF1 = 0.3

// Scanned is how a scan of one labelled image went.
type Scanned struct {
	Set string
	// Outcome counts an image that could not be scanned against the scan: as missed
	// if it is forged, and as accused if it is not.
	Outcome Outcome
	Verdict pentimento.Verdict
	// F1 is the overlap with the true mask, 0 for a miss, and nil without a mask.
	F1 *float64
	// Fault says what is wrong with the image or its mask.
	Fault error
}

// Scan scans the rows' images on all cores, and calls done with each in order.
func Scan(ctx context.Context, rows []manifest.Row, opts *pentimento.Options, done func(Scanned)) error {
	budget := batch.NewBudget(0)
	defer budget.SteerCollector()()
	return batch.Ordered(ctx, len(rows), func(ctx context.Context, i int) Scanned {
		data, err := batch.Input{Path: rows[i].Image, Named: true}.Read(ctx)
		if err != nil {
			return judge(rows[i], &pentimento.Result{Verdict: report.Failed}, err)
		}
		record, err := batch.ScanImage(ctx, budget, rows[i].Image, data, opts)
		return judge(rows[i], &record.Result, err)
	}, func(_ int, scanned Scanned) error {
		done(scanned)
		return nil
	})
}

func judge(row manifest.Row, result *pentimento.Result, fault error) Scanned {
	s := Scanned{
		Set: row.Set, Fault: fault, Verdict: result.Verdict,
		Outcome: Outcome{Image: row.Image, Forged: row.Forged, Flagged: result.Verdict == pentimento.Tampered, Score: result.Score, Scene: row.Group},
	}
	if fault != nil && !row.Forged {
		s.Outcome.Flagged, s.Outcome.Score = true, 1
	}
	if !row.Forged || row.Mask == "" {
		return s
	}
	if s.F1 = new(0.0); fault != nil {
		return s
	}
	truth, err := OpenTruth(row.Mask, result.Width, result.Height)
	if err != nil {
		s.F1, s.Fault = nil, err
	} else if s.Outcome.Flagged && result.Mask != nil {
		*s.F1 = pixelF1(truth, result.Mask, row.MaskCoversBoth)
	}
	return s
}

// OpenTruth reads the mask of an image of the given size, and stretches it to that.
func OpenTruth(path string, w, h int) (raster.Bytes, error) {
	truth, err := imagefile.OpenMask(path)
	if err != nil {
		return truth, fmt.Errorf("its mask: %w", err)
	}
	if !truth.HasShape(w, h) {
		return truth, fmt.Errorf("its mask is %d × %d px, and the image is %d × %d", truth.W, truth.H, w, h)
	}
	return truth.Stretched(w, h), nil
}

// pixelF1 compares the truth with the pixels marked as altered and, if the truth
// covers both ends of a copy, those marked as its source.
func pixelF1(truth raster.Bytes, marks *image.Gray, both bool) float64 {
	var shared, total int
	for y := range truth.H {
		for x, level := range truth.Row(y) {
			mark := marks.Pix[y*marks.Stride+x]
			if marked := mark == pentimento.MaskAltered || both && mark != 0; marked && level != 0 {
				shared++
			} else if marked || level != 0 {
				total++
			}
		}
	}
	return float64(2*shared) / float64(max(2*shared+total, 1))
}

// SetFigures sums up the scans of one set.
type SetFigures struct {
	Set string `json:"set"`
	// Found counts the Forged images with the verdict tampered.
	Forged int `json:"forged"`
	Found  int `json:"found"`
	// Located counts the Masked forgeries that were found with an F1 of 0.3 or more.
	// F1 is the mean over all that are masked.
	Masked  int      `json:"masked"`
	Located int      `json:"located"`
	F1      *float64 `json:"f1"`
	// False counts the Untouched images that are accused, and Doubt those called suspicious.
	Untouched int `json:"untouched"`
	False     int `json:"false"`
	Doubt     int `json:"doubt"`
}

func (f SetFigures) label() string { return report.Printable(cmp.Or(f.Set, "(no set)")) }

// Add counts one scan.
func (f *SetFigures) Add(s Scanned) {
	count := func(counter *int, holds bool) {
		if holds {
			*counter++
		}
	}
	forged := s.Outcome.Forged
	count(&f.Forged, forged)
	count(&f.Found, forged && s.Outcome.Flagged)
	count(&f.Untouched, !forged)
	count(&f.False, !forged && s.Outcome.Flagged)
	count(&f.Doubt, !forged && s.Verdict == pentimento.Suspicious)
	if s.F1 != nil {
		count(&f.Located, *s.F1 >= locatedF1)
		f.Masked++
		f.F1 = cmp.Or(f.F1, new(0.0))
		*f.F1 += (*s.F1 - *f.F1) / float64(f.Masked)
	}
}
