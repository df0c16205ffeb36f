package web

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/casefile"
	"github.com/pentimento/pentimento/internal/report/view"
	"github.com/pentimento/pentimento/outlier"
)

const (
	// Thumbnails fill a gallery's tile, and 10,000 of them take about 70 MB.
	thumbnailSide, thumbnailQuality = 176, 78
	progressInterval                = 200 * time.Millisecond
	// learningBytes is what fitting a model may take, with room for its garbage.
	learningBytes = 400 << 20
)

type outliersQuery struct {
	Method        string  `query:"method" default:"auto" enum:"auto,l1-2dppca"`
	FalseFlagRate float64 `query:"false-flag-rate" minimum:"0" exclusiveMaximum:"0.5" doc:"The share of good images that may be flagged. 0 means the default."`
	Pictures      bool    `query:"pictures" doc:"Add a coarse map and a thumbnail, as data URLs."`
	Progress      bool    `query:"progress" doc:"Put lines of progress between the others."`
}

// outliersLine is one line of the answer. It has one of its first three fields, or
// else is an image's record.
type outliersLine struct {
	Survey   *casefile.Survey `json:"survey,omitempty"`
	Progress *progress        `json:"progress,omitempty"`
	Failure  string           `json:"failure,omitempty" doc:"Why the run ended early, after lines of progress."`
	*report.OutlierRecord
	// Cause is the record's Error, which only its own WriteJSON writes.
	Cause     string `json:"error,omitempty" doc:"Why the file could not be read."`
	Thumbnail string `json:"thumbnail,omitempty"`
}

type progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

func (s *Server) addOutliers(api huma.API) {
	addJob(s, api, operation{
		id: "outliers", path: "outliers", summary: "Find the images of a collection that do not belong",
		description: "Answers with a line that has `survey`, and then with the lines that `pentimento outliers --json` prints.",
		job: job{s.collections, s.config.MaxCollection, []field{
			{name: "image", meaning: "The images to judge. Other files are skipped.", required: true, many: true},
			{name: "reference", meaning: "Images that are known to be good.", many: true},
		}},
		answers: map[string]reflect.Type{linesType: reflect.TypeFor[outliersLine]()},
	}, s.outliers)
	// No field is on every line.
	api.OpenAPI().Components.Schemas.Map()["OutliersLine"].Required = nil
}

func (s *Server) outliers(c *call, q *outliersQuery) error {
	images, references := sourcesOf(c.fields["image"]), sourcesOf(c.fields["reference"])
	if len(images) == 0 || len(references) == 0 && c.fields["reference"] != nil {
		return problem(http.StatusUnprocessableEntity, "There are no images among the files, or none among the references.")
	}
	defer s.config.Budget.Expect(learningBytes)()
	out := &lineWriter{call: c, wanted: q.Progress, total: len(images) + len(references)}
	thumbnails := make([]string, len(images))
	collection := batch.NewCollection(images, s.config.Budget, func(i int, m *raster.Image, err error) {
		if out.step(); err == nil && q.Pictures {
			thumbnails[i] = view.DataURL("image/jpeg", view.JPEG(view.Fit(m, thumbnailSide).YCbCr(), thumbnailQuality))
		}
	})
	var unread atomic.Int64
	options := outlier.Options{Method: outlier.Method(q.Method), FalseFlagRate: q.FalseFlagRate}
	options.Reference = batch.NewCollection(references, s.config.Budget, func(_ int, _ *raster.Image, err error) {
		if out.step(); err != nil {
			unread.Add(1)
		}
	}).Collection
	options.Fitted = func(model *outlier.Model) {
		survey := casefile.SurveyOf(model)
		if len(references) > 0 {
			given := fmt.Sprintf("%s, of which %d could not be read", report.Count(len(references), "file"), unread.Load())
			survey.Settings = append(survey.Settings, pentimento.Fact{Name: "References", Value: given})
		}
		// A connection that has failed will fail the first record too.
		_ = out.write(outliersLine{Survey: &survey})
	}
	_, err := outlier.Find(c.ctx, collection.Collection, options, func(result outlier.Result) error {
		record := collection.Record(&result)
		if record.Error != "" {
			return out.locked(func() error { return record.WriteJSON(c) })
		}
		line := outliersLine{OutlierRecord: &record, Thumbnail: thumbnails[result.Index]}
		if thumbnails[result.Index] = ""; q.Pictures {
			record.MapFile = greyURL(record.Map)
		}
		return out.write(line)
	})
	switch {
	case err == nil || c.ctx.Err() != nil || c.begun && !q.Progress:
		return err
	case q.Progress:
		return out.write(outliersLine{Failure: err.Error()})
	}
	return problem(http.StatusUnprocessableEntity, "%v", err)
}

// sourcesOf leaves out what the command line would skip in a folder.
func sourcesOf(uploads []upload) (sources []batch.Source) {
	for _, u := range uploads {
		if batch.Wanted(u.name, u.start(), false) {
			sources = append(sources, batch.Source{Path: u.name, Read: func(context.Context) ([]byte, error) { return u.read() }})
		}
	}
	return sources
}

// lineWriter lets the goroutines that open images put their progress between the records.
type lineWriter struct {
	call *call
	// wanted says that the client asked for progress.
	wanted bool

	mutex       sync.Mutex
	done, total int
	told        time.Time
}

func (w *lineWriter) locked(write func() error) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.call.begun {
		w.call.begin(http.StatusOK, linesType)
	}
	return write()
}

func (w *lineWriter) write(line outliersLine) error {
	return w.locked(func() error { return w.call.writeLine(line) })
}

func (w *lineWriter) step() {
	if !w.wanted {
		return
	}
	// A connection that has failed ends the run through its context.
	_ = w.locked(func() error {
		if w.done++; time.Since(w.told) < progressInterval && w.done < w.total {
			return nil
		}
		w.told = time.Now()
		return w.call.writeLine(outliersLine{Progress: &progress{w.done, w.total}})
	})
}
