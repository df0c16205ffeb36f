// Package casefile writes the case report: one HTML file that holds its own
// pictures, runs no script and prints well.
package casefile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"io"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/view"
)

const (
	// smallRun is the most images of a run in which the unflagged ones are pictured too.
	smallRun = 12
	// mostPictured keeps a report small enough to open and to send.
	mostPictured   = 100
	pictureQuality = 85
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"text":   report.Printable,
	"count":  report.Count,
	"number": func(n int) string { return humanize.Comma(int64(n)) },
	"sought": func(detector string) string { return report.Sought[detector] },
	"next":   func(i int) int { return i + 1 },
	// Rounding down keeps a score on its verdict's side of the threshold.
	"score":   func(score float64) string { return fmt.Sprintf("%.2f", math.Floor(score*100+1e-9)/100) },
	"verdict": func(v pentimento.Verdict) string { return verdictLabels[v] },
}).ParseFS(templateFiles, "templates/*"))

// Reserve waits for the memory to work on an image, as batch.Budget's method does.
type Reserve func(context.Context, imagefile.Header) (release func(), err error)

// withPhoto decodes an image file within the reserve, which may be nil. It refuses
// any file but the one that a result is about.
func (reserve Reserve) withPhoto(ctx context.Context, content []byte, digest string, use func(*raster.Image) error) error {
	if fmt.Sprintf("%x", sha256.Sum256(content)) != digest {
		return errors.New("the file has changed since it was examined")
	}
	header, err := imagefile.ReadHeader(content)
	if err != nil {
		return err
	}
	if reserve != nil {
		release, err := reserve(ctx, header)
		if err != nil {
			return err
		}
		defer release()
	}
	file, err := imagefile.Decode(content)
	if err != nil {
		return err
	}
	return use(file.Image)
}

// The titles of the two kinds of report.
const (
	ScanTitle       = "Case report"
	CollectionTitle = "Collection report"
)

// IsReport reports whether a file is a report with this title.
func IsReport(file io.Reader, title string) bool {
	const headLength = 1024
	head, _ := io.ReadAll(io.LimitReader(file, headLength))
	return bytes.Contains(head, []byte("<title>"+title+" · Pentimento</title>"))
}

// heading is what every report begins and ends with.
type heading struct {
	Title    string
	Settings []pentimento.Fact
	Rates    []rate
}

func (heading) Version() string { return pentimento.Version }
func (heading) Made() string    { return time.Now().UTC().Format("2 January 2006, 15:04 UTC") }

// embedded returns a picture as the source of an img element.
func embedded(m *raster.Image, side int) template.URL {
	return template.URL(view.DataURL("image/jpeg", view.JPEG(view.Fit(m, side).YCbCr(), pictureQuality)))
}

// decodeGrey reads a mask or a map. An empty file gives nil.
func decodeGrey(file []byte, photo *raster.Image) (*image.Gray, error) {
	if len(file) == 0 {
		return nil, nil
	}
	// What is larger than its photo would not be within the memory that was reserved.
	room := max(photo.Y.W*photo.Y.H, 1<<20)
	if size, err := png.DecodeConfig(bytes.NewReader(file)); err == nil && size.Width <= room/size.Height {
		if m, err := png.Decode(bytes.NewReader(file)); err == nil {
			if grey, ok := m.(*image.Gray); ok {
				return grey, nil
			}
		}
	}
	return nil, errors.New("its mask or map is not a grey PNG that fits the image")
}

// selection keeps the records that a report pictures, in memory that does not
// grow with the run.
type selection[R any] struct {
	// worst has the highest score first, and equal scores in the order of the run.
	worst          []candidate[R]
	total, flagged int
}

type candidate[R any] struct {
	record  R
	score   float64
	flagged bool
}

func (s *selection[R]) add(c candidate[R]) {
	s.total++
	if c.flagged {
		s.flagged++
	}
	at := len(s.worst)
	for at > 0 && s.worst[at-1].score < c.score {
		at--
	}
	if at < mostPictured {
		s.worst = slices.Insert(s.worst[:min(len(s.worst), mostPictured-1)], at, c)
	}
}

func (s *selection[R]) pictured() (records []R) {
	for _, c := range s.worst {
		if c.flagged || s.total <= smallRun {
			records = append(records, c.record)
		}
	}
	return records
}

// unpictured counts the flagged records that there is no room for.
func (s *selection[R]) unpictured() int { return max(s.flagged-mostPictured, 0) }

// document writes a report piece by piece, so that only one exhibit is in memory
// at a time. After the first error it writes nothing.
type document struct {
	ctx context.Context
	w   io.Writer
	err error
}

func (d *document) ok() bool {
	if d.err == nil {
		d.err = d.ctx.Err()
	}
	return d.err == nil
}

func (d *document) write(name string, data any) {
	if d.ok() {
		d.err = templates.ExecuteTemplate(d.w, name, data)
	}
}

// writeRows writes each record with the named template.
func writeRows[R any](d *document, name string, records iter.Seq2[R, error]) {
	for record, err := range records {
		if d.err == nil {
			d.err = err
		}
		if d.write(name, &record); d.err != nil {
			return
		}
	}
}
