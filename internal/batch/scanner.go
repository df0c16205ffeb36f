package batch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"image/jpeg"
	"runtime"
	"sync"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/document"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/report"
)

const overlayQuality = 90

// Scanned is one image's record, and the pictures that were asked for as files.
type Scanned struct {
	Record        report.Record
	Mask, Overlay []byte
}

// Outcome is what came of one file. It is empty for a PDF without images that was
// found in a folder.
type Outcome []Scanned

// Failed returns the outcome of a file that could not be read.
func Failed(in Input, err error) Outcome { return Outcome{{Record: report.Failure(in.Path, err)}} }

// Engine scans files, and calls emit with their outcomes in order. It stops at
// emit's first error.
type Engine func(ctx context.Context, inputs []Input, emit func(i int, outcome Outcome) error) error

// ScanImage scans the content of one image file as soon as the budget allows. The
// record keeps its Mask and Heat.
func ScanImage(ctx context.Context, budget *Budget, name string, data []byte, options *pentimento.Options) (report.Record, error) {
	var record report.Record
	err := withRoom(ctx, budget, data, func() error {
		result, err := pentimento.Scan(ctx, bytes.NewBuffer(data), options)
		if err == nil {
			record = report.Record{Path: name, Result: *result}
		}
		return err
	})
	if err != nil {
		record = report.Failure(name, err)
		// A fault of the file's own will be there next time too, and need not be sought again.
		if errors.Is(err, imagefile.ErrDamaged) || errors.Is(err, imagefile.ErrUnsupported) {
			record.SHA256 = digest(data)
		}
	}
	return record, err
}

// withRoom does heavy work on an image file, with its memory and a core reserved.
func withRoom(ctx context.Context, budget *Budget, data []byte, work func() error) error {
	header, err := imagefile.ReadHeader(data)
	if err != nil {
		return err
	}
	release, err := budget.Reserve(ctx, header)
	if err != nil {
		return err
	}
	defer release()
	defer parallel.Occupy()()
	return work()
}

// Scanner scans files in this process. It is safe for concurrent use.
type Scanner struct {
	settings Settings
	options  *pentimento.Options
	budget   *Budget
}

// NewScanner fails if the settings are unusable.
func NewScanner(settings Settings, budget *Budget) (*Scanner, error) {
	options, err := settings.Options()
	return &Scanner{settings, options, budget}, err
}

// Readers is how many files a process works on at once: for each core, one that
// is being scanned and one that is being fetched.
func Readers() int { return 2 * runtime.GOMAXPROCS(0) }

// ScanAll is the Engine of a local run.
func (s *Scanner) ScanAll(ctx context.Context, inputs []Input, emit func(int, Outcome) error) error {
	work := func(ctx context.Context, i int) Outcome { return s.Scan(ctx, inputs[i], nil) }
	return ordered(ctx, len(inputs), Readers(), work, emit)
}

// Scan reads a file and scans each of its images. If roots is not nil, the file
// must lie under one of them. Once ctx has ended, the outcome means nothing.
func (s *Scanner) Scan(ctx context.Context, in Input, roots *Roots) Outcome {
	file, err := roots.open(ctx, in)
	if err != nil {
		return Failed(in, err)
	}
	defer file.Close()
	release, err := s.budget.ReserveFile(ctx, file.size)
	if err != nil {
		return Failed(in, err)
	}
	defer release()
	data, err := file.readAll()
	if err != nil {
		return Failed(in, err)
	}
	parts, err := document.Split(ctx, data)
	if errors.Is(err, document.ErrNoImages) && !in.Named {
		return nil
	}
	if err != nil {
		return Failed(in, err)
	}
	revision := in.ETag
	if revision == "" && parts[0].Page > 0 {
		revision = digest(data)
	}
	outcome := make(Outcome, len(parts))
	var running sync.WaitGroup
	for i, part := range parts {
		s.budget.cores <- struct{}{}
		running.Go(func() {
			defer func() { <-s.budget.cores }()
			outcome[i] = s.scanPart(ctx, in.Path+part.Suffix(), part)
			outcome[i].Record.Place, outcome[i].Record.Revision = PlaceOf(in.Path, part, len(parts)), revision
		})
	}
	running.Wait()
	return outcome
}

// PlaceOf returns where a part is in the file at path, which has so many.
func PlaceOf(path string, part document.Part, parts int) report.Place {
	if part.Page == 0 {
		return report.Place{}
	}
	return report.Place{File: path, Page: part.Page, Image: part.Image, Parts: parts}
}

func (s *Scanner) scanPart(ctx context.Context, name string, part document.Part) (out Scanned) {
	data, err := part.Read(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Scanned{Record: report.Failure(name, err)}
	}
	out.Record, _ = ScanImage(ctx, s.budget, name, data, s.options)
	result := &out.Record.Result
	if s.settings.Masks && result.Mask != nil {
		out.Mask = report.MaskPNG(result.Mask)
	}
	if s.settings.Overlays && out.Record.Flagged() {
		err := withRoom(ctx, s.budget, data, func() (err error) {
			out.Overlay, err = overlayJPEG(data, result)
			return err
		})
		if err != nil {
			return Scanned{Record: report.Failure(name, err)}
		}
	}
	// Outcomes wait their turn, and must be small while they do.
	result.Mask, result.Heat = nil, nil
	return out
}

func overlayJPEG(data []byte, result *pentimento.Result) ([]byte, error) {
	file, err := imagefile.Decode(data)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, report.Overlay(file.Image, result), &jpeg.Options{Quality: overlayQuality})
	return out.Bytes(), err
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
