package casefile

import (
	"bytes"
	"context"
	"html/template"
	"io"
	"iter"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/view"
	"github.com/pentimento/pentimento/outlier"
)

// Survey is what holds for a whole collection.
type Survey struct {
	// Threshold is the score above which an image is flagged.
	Threshold float64 `json:"threshold"`
	// Summary says how the images were compared.
	Summary  string            `json:"summary"`
	Settings []pentimento.Fact `json:"settings"`
}

// SurveyOf describes a model, and adds the settings that it does not know of.
func SurveyOf(model *outlier.Model, settings ...pentimento.Fact) Survey {
	method := pentimento.Fact{Name: "Method", Value: string(model.Method())}
	return Survey{model.Threshold(), report.DescribeModel(model), append([]pentimento.Fact{method}, settings...)}
}

// Collection is the report of a search for outliers.
type Collection struct {
	Survey
	// Records is read twice. Only their scores are held in memory.
	Records iter.Seq2[report.OutlierRecord, error]
	// Open returns the file of a record's image, and its map as a PNG at any scale.
	// If it fails, the report says why in place of the pictures.
	Open func(context.Context, report.OutlierRecord) (content, heat []byte, err error)
	// Reserve may be nil.
	Reserve Reserve
}

type collectionSummary struct {
	heading
	Summary                            string
	Flagged, Usual, Unread, Unpictured int
	Plot                               template.URL

	scores   []float64
	pictured []report.OutlierRecord
}

type collectionExhibit struct {
	report.OutlierRecord
	Number          int
	Picture, Marked template.URL
	// Trouble says why there are no pictures.
	Trouble string
}

// Pictured returns the records that Write will open.
func (c Collection) Pictured() ([]report.OutlierRecord, error) {
	summary, err := c.summarise()
	return summary.pictured, err
}

func (c Collection) summarise() (*collectionSummary, error) {
	summary := &collectionSummary{heading: heading{CollectionTitle, c.Settings, ratesOf("outliers")}, Summary: c.Summary}
	var chosen selection[report.OutlierRecord]
	for record, err := range c.Records {
		switch {
		case err != nil:
			return summary, err
		case record.Error != "":
			summary.Unread++
		default:
			summary.scores = append(summary.scores, record.Score)
			chosen.add(candidate[report.OutlierRecord]{record, record.Score, record.Outlier})
		}
	}
	summary.Flagged, summary.Usual = chosen.flagged, chosen.total-chosen.flagged
	summary.pictured, summary.Unpictured = chosen.pictured(), chosen.unpictured()
	return summary, nil
}

// Write writes the report.
func (c Collection) Write(ctx context.Context, w io.Writer) error {
	summary, err := c.summarise()
	// Scores that cannot be plotted are still listed.
	var plot bytes.Buffer
	if len(summary.scores) > 0 && report.WriteScorePlot(&plot, summary.scores, c.Threshold) == nil {
		summary.Plot = template.URL(view.DataURL("image/svg+xml", plot.Bytes()))
	}
	d := &document{ctx, w, err}
	d.write("collection-start", summary)
	for i := 0; i < len(summary.pictured) && d.ok(); i++ {
		exhibit := &collectionExhibit{OutlierRecord: summary.pictured[i], Number: i + 1}
		if err := c.illustrate(ctx, exhibit); err != nil {
			exhibit.Trouble = err.Error()
		}
		d.write("collection-exhibit", exhibit)
	}
	d.write("collection-method", summary)
	writeRows(d, "collection-row", c.Records)
	d.write("end", summary)
	return d.err
}

func (c Collection) illustrate(ctx context.Context, exhibit *collectionExhibit) error {
	content, heatFile, err := c.Open(ctx, exhibit.OutlierRecord)
	if err != nil {
		return err
	}
	return c.Reserve.withPhoto(ctx, content, exhibit.SHA256, func(photo *raster.Image) error {
		heat, err := decodeGrey(heatFile, photo)
		if err != nil {
			return err
		}
		photo = view.Fit(photo, closeUpSide)
		exhibit.Picture = embedded(photo, closeUpSide)
		if heat != nil {
			exhibit.Marked = embedded(imagefile.FromImage(report.HeatOverlay(photo, heat)), closeUpSide)
		}
		return nil
	})
}
