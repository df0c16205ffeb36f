package web

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"io"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/document"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/view"
)

var imageField = field{name: "image", meaning: "An image, a TIFF of several pages, or a PDF.", required: true}

type scanQuery struct {
	Only     []string `query:"only" doc:"Run only these detectors."`
	Pictures bool     `query:"pictures" doc:"Add the mask and the heat map, as data URLs of grey PNGs."`
	Index    int      `query:"index" default:"-1" minimum:"-1" doc:"Scan only this image of a document, counted from 0."`
	Skip     bool     `query:"skip" doc:"Answer with no lines for a file that holds no image, as the command line skips one in a folder."`
}

// scanRecord is the command line's record. Its mask, if asked for, is a data URL.
type scanRecord struct {
	report.Record
	HeatURL string `json:"heat,omitempty" doc:"255 times the score of each place, at a coarser scale."`
}

func (s *Server) addScan(api huma.API) {
	record := reflect.TypeFor[scanRecord]()
	addJob(s, api, operation{
		id: "scan", path: "scan", summary: "Scan an image for cloned and painted-out areas",
		description: "Answers with the object that `pentimento scan --json` prints. For an image that cannot be scanned, its verdict " +
			"is `error` and the status 422. A file with several images, or a request that accepts " + linesType +
			", gets status 200 and one object a line.",
		job: job{s.scans, s.config.MaxUpload, []field{
			imageField, {name: "ignore", meaning: "A mask of the image's shape, white on the areas to leave out."},
		}},
		answers: map[string]reflect.Type{jsonType: record, linesType: record},
	}, s.scan)
	responses := api.OpenAPI().Paths[apiRoot+"scan"].Post.Responses
	responses["422"].Content[jsonType] = responses["200"].Content[jsonType]
}

func (s *Server) scan(c *call, q *scanQuery) error {
	file, err := c.one("image")
	if err != nil {
		return err
	}
	options, err := s.scanOptions(c, q)
	if err != nil {
		return err
	}
	if q.Skip && !batch.Wanted(file.name, file.start(), true) {
		c.begin(http.StatusOK, linesType)
		return nil
	}
	parts, release, err := s.split(c, file)
	if q.Skip && errors.Is(err, document.ErrNoImages) {
		c.begin(http.StatusOK, linesType)
		return nil
	} else if err != nil {
		return c.answerScan(q, report.Failure(file.name, err))
	}
	defer release()
	chosen := parts
	if q.Index >= 0 {
		if chosen, err = onlyPart(parts, q.Index); err != nil {
			return err
		}
	}
	if len(chosen) > 1 {
		c.begin(http.StatusOK, linesType)
	}
	revision := ""
	if parts[0].Page > 0 {
		sum := sha256.New()
		if _, err := io.Copy(sum, file.open()); err != nil {
			return err
		}
		revision = fmt.Sprintf("%x", sum.Sum(nil))
	}
	for _, part := range chosen {
		var record report.Record
		if content, err := part.Read(c.ctx); err != nil {
			record = report.Failure(file.name+part.Suffix(), err)
		} else {
			// The record has the error too.
			record, _ = batch.ScanImage(c.ctx, s.config.Budget, file.name+part.Suffix(), content, options)
		}
		record.Place, record.Revision = batch.PlaceOf(file.name, part, len(parts)), revision
		if err := c.answerScan(q, record); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) scanOptions(c *call, q *scanQuery) (*pentimento.Options, error) {
	settings := batch.Settings{Only: q.Only}
	if c.fields["ignore"] != nil {
		mask, err := c.one("ignore")
		if err != nil {
			return nil, err
		}
		if settings.Ignore, err = mask.read(); err != nil {
			return nil, err
		}
		// Options reports a mask whose header cannot be read.
		if header, err := imagefile.ReadHeader(settings.Ignore); err == nil {
			release, err := s.config.Budget.Reserve(c.ctx, header)
			if err != nil {
				return nil, err
			}
			defer release()
		}
	}
	options, err := settings.Options()
	if err != nil {
		return nil, problem(http.StatusUnprocessableEntity, "%v", err)
	}
	return options, nil
}

// split reads a file within the memory budget, and finds its images.
func (s *Server) split(c *call, file upload) (parts []document.Part, release func(), err error) {
	if release, err = s.config.Budget.ReserveFile(c.ctx, file.Size()); err != nil {
		return nil, nil, err
	}
	content, err := file.read()
	if err == nil {
		parts, err = document.Split(c.ctx, content)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return parts, release, nil
}

func onlyPart(parts []document.Part, index int) ([]document.Part, error) {
	if index >= len(parts) {
		return nil, problem(http.StatusUnprocessableEntity, "The file has %s, so index must be below that.", report.Count(len(parts), "image"))
	}
	return parts[index : index+1], nil
}

func (c *call) answerScan(q *scanQuery, record report.Record) error {
	switch {
	case c.ctx.Err() != nil:
		return c.ctx.Err()
	case c.begun:
	case strings.Contains(c.request.Header.Get("Accept"), linesType):
		c.begin(http.StatusOK, linesType)
	case record.Verdict == report.Failed:
		c.begin(http.StatusUnprocessableEntity, jsonType)
	default:
		c.begin(http.StatusOK, jsonType)
	}
	line := scanRecord{Record: record}
	if q.Pictures {
		line.MaskFile, line.HeatURL = greyURL(record.Mask), greyURL(record.Heat)
	}
	return c.writeLine(line)
}

// greyURL returns a mask or a map as a data URL, or "" for none.
func greyURL(m *image.Gray) string {
	if m == nil {
		return ""
	}
	return view.DataURL("image/png", report.MaskPNG(m))
}
