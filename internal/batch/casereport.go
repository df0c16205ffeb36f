package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/document"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/casefile"
)

// WriteReport writes the page on all that is in the output folder, also on files
// that only earlier runs were given, and returns its path.
func (r *Run) WriteReport(ctx context.Context, budget *Budget) (path string, err error) {
	scan := casefile.Scan{Records: r.out.records, Open: reopen, Reserve: budget.Reserve}
	for _, fact := range []pentimento.Fact{
		{Name: "SHA-256 of the mask to ignore", Value: r.fingerprint.Ignore},
		{Name: "SHA-256 of the model", Value: r.fingerprint.Model},
	} {
		if fact.Value != "" {
			scan.Settings = append(scan.Settings, fact)
		}
	}
	return r.out.join(ReportName), replaceReport(ctx, r.out.path, casefile.ScanTitle, scan.Write)
}

// replaceReport writes a folder's report. A page of that name that is no report with
// the same title is another command's or the user's own, and is kept under a number.
func replaceReport(ctx context.Context, folder, title string, write func(context.Context, io.Writer) error) error {
	path := filepath.Join(folder, ReportName)
	replaceable := !exists(path)
	if old, err := os.Open(path); err == nil {
		replaceable = casefile.IsReport(old, title)
		old.Close()
	}
	for n := 1; !replaceable; n++ {
		if kept := filepath.Join(folder, fmt.Sprintf("report-%d.html", n)); !exists(kept) {
			if err := os.Rename(path, kept); err != nil {
				return err
			}
			replaceable = true
		}
	}
	return atomicfile.Write(path, func(w io.Writer) error { return write(ctx, w) })
}

// reopen returns the files of a record's image and mask.
func reopen(ctx context.Context, record report.Record) (content, mask []byte, err error) {
	// A pipe has been read once, and would now be waited on for ever.
	if info, err := os.Stat(record.Source()); err == nil && !info.Mode().IsRegular() {
		return nil, nil, errors.New("it came from a pipe")
	}
	if content, err = (Input{Path: record.Source()}).Read(ctx); err == nil {
		content, err = ImageOf(ctx, content, record)
	}
	if err == nil && record.MaskFile != "" {
		mask, err = os.ReadFile(record.MaskFile)
	}
	return content, mask, err
}

// ImageOf returns the image that a record is about, given the content of its file.
func ImageOf(ctx context.Context, file []byte, record report.Record) ([]byte, error) {
	parts, err := document.Split(ctx, file)
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		if part.Page == record.Page && part.Image == record.Image {
			if data, err := part.Read(ctx); err != nil || digest(data) == record.SHA256 {
				return data, err
			}
		}
	}
	return nil, errors.New("the file has changed since it was scanned")
}
