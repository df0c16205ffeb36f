package web

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/casefile"
)

const (
	htmlType = "text/html; charset=utf-8"
	csvType  = "text/csv; charset=utf-8"
	// longestLine holds a record with the mask of the largest photo.
	longestLine = 16 << 20
)

type reportQuery struct {
	Format string `query:"format" default:"html" enum:"html,csv,pictured" doc:"pictured lists the paths of the images that html would show, so that only those need be sent."`
}

func (s *Server) addReports(api huma.API) {
	describe := func(name, summary string) operation {
		return operation{
			id: name + "-report", path: name + "/report", summary: summary,
			description: "The server remembers no results, so they are sent back to it. An image is pictured only if it has the SHA-256 of its result.",
			job: job{s.reports, s.config.MaxCollection, []field{
				{name: "results", meaning: "The lines that /" + name + "?pictures=true gave.", required: true},
				{name: "image", meaning: "The files to picture, under the names that they had then.", many: true},
			}},
			answers: map[string]reflect.Type{htmlType: nil, csvType: nil, jsonType: reflect.TypeFor[[]string]()},
		}
	}
	addJob(s, api, describe("scan", "Write the case report of some scans"), s.scanReport)
	addJob(s, api, describe("outliers", "Write the case report of a collection"), s.outliersReport)
}

func (s *Server) scanReport(c *call, q *reportQuery) error {
	results, err := c.one("results")
	if err != nil {
		return err
	}
	scan := casefile.Scan{
		Settings: []pentimento.Fact{{Name: "Settings", Value: "Scanned through the web interface. Any area that was ignored is noted with its image."}},
		Records:  jsonLines[report.Record](results),
		Reserve:  s.config.Budget.Reserve,
		Open: func(ctx context.Context, record report.Record) (content, mask []byte, err error) {
			if content, err = c.imageNamed(record.Source()); err == nil {
				content, err = batch.ImageOf(ctx, content, record)
			}
			if err == nil {
				mask, err = fromDataURL(record.MaskFile)
			}
			return content, mask, err
		},
	}
	// This also checks every line while an error can still be the answer.
	pictured, err := scan.Pictured()
	switch {
	case err != nil:
		return err
	case q.Format == "pictured":
		return answerPaths(c, pictured, func(r report.Record) string { return r.Path })
	case q.Format == "csv":
		return answerTable(c, report.ScanColumns, scan.Records, func(r *report.Record) []string {
			r.MaskFile = ""
			return r.Cells()
		})
	}
	return c.answerReport(scan.Write)
}

func (s *Server) outliersReport(c *call, q *reportQuery) error {
	results, err := c.one("results")
	if err != nil {
		return err
	}
	collection := casefile.Collection{
		Records: outlierRecords(results),
		Reserve: s.config.Budget.Reserve,
		Open: func(_ context.Context, record report.OutlierRecord) (content, heat []byte, err error) {
			if content, err = c.imageNamed(record.Path); err == nil {
				heat, err = fromDataURL(record.MapFile)
			}
			return content, heat, err
		},
	}
	pictured, err := collection.Pictured()
	switch {
	case err != nil:
		return err
	case q.Format == "pictured":
		return answerPaths(c, pictured, func(r report.OutlierRecord) string { return r.Path })
	case q.Format == "csv":
		return answerTable(c, report.OutlierColumns, collection.Records, func(r *report.OutlierRecord) []string {
			r.MapFile = ""
			return r.Cells()
		})
	}
	for line := range jsonLines[outliersLine](results) {
		if line.Survey != nil {
			collection.Survey = *line.Survey
			return c.answerReport(collection.Write)
		}
	}
	return problem(http.StatusUnprocessableEntity, "The results lack the line that has the survey.")
}

func outlierRecords(results upload) iter.Seq2[report.OutlierRecord, error] {
	return func(yield func(report.OutlierRecord, error) bool) {
		for line, err := range jsonLines[outliersLine](results) {
			if err != nil {
				yield(report.OutlierRecord{}, err)
				return
			}
			if record := line.OutlierRecord; record != nil {
				if record.Error = line.Cause; !yield(*record, nil) {
					return
				}
			}
		}
	}
}

func answerPaths[R any](c *call, records []R, pathOf func(R) string) error {
	paths := make([]string, len(records))
	for i, record := range records {
		paths[i] = pathOf(record)
	}
	c.begin(http.StatusOK, jsonType)
	return c.writeLine(paths)
}

func answerTable[R any](c *call, columns []string, records iter.Seq2[R, error], cells func(*R) []string) error {
	c.w.Header().Set("Content-Disposition", `attachment; filename="results.csv"`)
	c.begin(http.StatusOK, csvType)
	table, err := report.NewTable(c, columns...)
	if err != nil {
		return err
	}
	for record, err := range records {
		if err == nil {
			err = table.Row(cells(&record)...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *call) answerReport(write func(context.Context, io.Writer) error) error {
	c.w.Header().Set("Content-Disposition", `attachment; filename="report.html"`)
	c.begin(http.StatusOK, htmlType)
	return write(c.ctx, c)
}

// imageNamed returns the content of the uploaded image with a name.
func (c *call) imageNamed(name string) ([]byte, error) {
	at := slices.IndexFunc(c.fields["image"], func(u upload) bool { return u.name == name })
	if at < 0 {
		return nil, errors.New("its file was not sent")
	}
	return c.fields["image"][at].read()
}

// jsonLines reads a value from each line of a file, as often as it is ranged over.
func jsonLines[T any](file upload) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		lines := bufio.NewScanner(file.open())
		lines.Buffer(nil, longestLine)
		for n := 1; lines.Scan() || lines.Err() != nil; n++ {
			var value T
			err := lines.Err()
			if line := bytes.TrimSpace(lines.Bytes()); err == nil && len(line) == 0 {
				continue
			} else if err == nil {
				err = json.Unmarshal(line, &value)
			}
			if err != nil {
				yield(value, problem(http.StatusUnprocessableEntity, "Line %d of the results cannot be read: %v.", n, err))
				return
			}
			if !yield(value, nil) {
				return
			}
		}
	}
}

// fromDataURL returns the PNG in a data URL, or nil for "". It never follows a path,
// which is what the command line's records have in that place.
func fromDataURL(url string) ([]byte, error) {
	encoded, ok := strings.CutPrefix(url, "data:image/png;base64,")
	if !ok && url != "" {
		return nil, errors.New("its mask is not a data URL")
	}
	return base64.StdEncoding.DecodeString(encoded)
}
