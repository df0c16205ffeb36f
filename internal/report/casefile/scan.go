package casefile

import (
	"context"
	"errors"
	"html/template"
	"io"
	"iter"
	"math"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/view"
)

// The longer sides of the pictures print at about 200 dots an inch.
const (
	overlaySide = 1400
	closeUpSide = 480
	// mostCloseUps is how many of an image's findings are shown up close.
	mostCloseUps = 6
)

var verdictLabels = map[pentimento.Verdict]string{
	pentimento.Tampered: "Tampered", pentimento.Suspicious: "Suspicious",
	pentimento.NoEvidence: "No evidence", report.Failed: "Not scanned",
}

// Scan is the report of a scan.
type Scan struct {
	// Settings are those that the user gave. The version and the detectors are
	// taken from the records.
	Settings []pentimento.Fact
	// Records is read twice, and never held in memory.
	Records iter.Seq2[report.Record, error]
	// Open returns the file of a record's image, and that of its mask if it has
	// one. If it fails, the report says why in place of the pictures.
	Open func(context.Context, report.Record) (content, mask []byte, err error)
	// Reserve may be nil.
	Reserve Reserve
}

type scanSummary struct {
	heading
	report.Tally
	Detectors []string
	Pictured  []report.Record
	// Unpictured counts the flagged images beyond mostPictured.
	Unpictured int
}

type scanExhibit struct {
	report.Record
	Number   int
	Picture  template.URL
	CloseUps []closeUp
	// Trouble says why there are no pictures.
	Trouble string
}

// closeUp is a finding with its pictures. Only a copy has a Twin and a Difference.
type closeUp struct {
	pentimento.Finding
	Area, Twin, Difference template.URL
}

func (closeUp) Gain() int { return view.DifferenceGain }

// Pictured returns the records that Write will open.
func (s Scan) Pictured() ([]report.Record, error) {
	summary, err := s.summarise()
	return summary.Pictured, err
}

func (s Scan) summarise() (*scanSummary, error) {
	summary := &scanSummary{heading: heading{ScanTitle, s.Settings, ratesOf("scan")}}
	var chosen selection[report.Record]
	for record, err := range s.Records {
		if err != nil {
			return summary, err
		}
		summary.Add(&record)
		if record.Verdict != report.Failed {
			summary.Detectors = record.Detectors
			chosen.add(candidate[report.Record]{record, record.Score, record.Flagged()})
		}
	}
	summary.Pictured, summary.Unpictured = chosen.pictured(), chosen.unpictured()
	return summary, nil
}

// Write writes the report.
func (s Scan) Write(ctx context.Context, w io.Writer) error {
	summary, err := s.summarise()
	d := &document{ctx, w, err}
	d.write("scan-start", summary)
	for i := 0; i < len(summary.Pictured) && d.ok(); i++ {
		exhibit := &scanExhibit{Record: summary.Pictured[i], Number: i + 1}
		for _, finding := range exhibit.Findings {
			exhibit.CloseUps = append(exhibit.CloseUps, closeUp{Finding: finding})
		}
		if err := s.illustrate(ctx, exhibit); err != nil {
			exhibit.Trouble = err.Error()
		}
		d.write("scan-exhibit", exhibit)
	}
	d.write("scan-method", summary)
	writeRows(d, "scan-row", s.Records)
	d.write("end", summary)
	return d.err
}

func (s Scan) illustrate(ctx context.Context, exhibit *scanExhibit) error {
	content, mask, err := s.Open(ctx, exhibit.Record)
	if err != nil {
		return err
	}
	return s.Reserve.withPhoto(ctx, content, exhibit.SHA256, func(photo *raster.Image) error {
		result := exhibit.Result
		if result.Mask, err = decodeGrey(mask, photo); err != nil {
			return err
		}
		for _, f := range result.Findings {
			if !fits(f.Box, photo) || f.Source != nil && !fits(*f.Source, photo) {
				return errors.New("a finding lies outside the image")
			}
		}
		if !exhibit.Flagged() {
			exhibit.Picture = embedded(photo, closeUpSide)
			return nil
		}
		exhibit.Picture = embedded(imagefile.FromImage(report.Overlay(photo, &result)), overlaySide)
		for i := range min(len(exhibit.CloseUps), mostCloseUps) {
			exhibit.CloseUps[i].illustrate(photo)
		}
		return nil
	})
}

func fits(box pentimento.Box, photo *raster.Image) bool {
	return min(box[2], box[3]) > 0 && max(box[2], box[3]) <= max(photo.Y.W, photo.Y.H) && box.Rect().In(photo.Bounds())
}

func (c *closeUp) illustrate(photo *raster.Image) {
	place := view.Surroundings(photo, c.Box.Rect())
	area := photo.Crop(place)
	c.Area = embedded(area, closeUpSide)
	if transform := (*raster.Affine)(c.Transform); transform != nil && math.Abs(transform.Det()) > 1e-6 {
		twin := view.Aligned(photo, place, *transform)
		c.Twin, c.Difference = embedded(twin, closeUpSide), embedded(view.Difference(area, twin), closeUpSide)
	}
}
