package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/detect/clone"
	"github.com/pentimento/pentimento/internal/evaluation"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// reportDetector prints how the whole detector does on the manifest's photos, each under
// the model that has not seen its scene.
func reportDetector(ctx context.Context, w io.Writer, rows []manifest.Row, models [folds]*clone.Model) error {
	scans := make([]evaluation.Scanned, len(rows))
	parallel.For(len(rows), func(i int) {
		defer parallel.Occupy()()
		scans[i] = scanUnseen(ctx, rows[i], clone.Detector{Model: models[foldOf(rows[i].Group)]})
	})
	fmt.Fprintln(w, "\n| Set | Found | Located | F1 | False |\n| --- | --- | --- | --- | --- |")
	var faults error
	for _, set := range manifest.Sets(rows) {
		f := evaluation.SetFigures{F1: new(0.0)}
		for _, s := range scans {
			if s.Set == set {
				f.Add(s)
				faults = errors.Join(faults, s.Fault)
			}
		}
		fmt.Fprintf(w, "| %s | %d/%d | %d/%d | %.2f | %d/%d |\n", set, f.Found, f.Forged, f.Located, f.Masked, *f.F1, f.False, f.Untouched)
	}
	return faults
}

func scanUnseen(ctx context.Context, row manifest.Row, detector clone.Detector) evaluation.Scanned {
	s := evaluation.Scanned{Set: row.Set, Outcome: evaluation.Outcome{Forged: row.Forged}}
	subject, truth, err := open(row)
	if s.Fault = err; err != nil {
		return s
	}
	evidence, err := detector.Detect(ctx, subject)
	var marked raster.Region
	for _, f := range evidence.Findings {
		if f.Score < detect.Strong {
			continue
		}
		if s.Outcome.Flagged, marked = true, marked.Union(f.Target); f.Undirected || row.MaskCoversBoth {
			marked = marked.Union(f.Source)
		}
	}
	if s.Fault = err; !truth.Box.Empty() {
		s.F1 = new(f1(marked, truth))
	}
	return s
}
