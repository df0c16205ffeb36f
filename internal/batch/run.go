package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/report"
)

// Run is one scan of many files, and where its outputs go.
type Run struct {
	Tally report.Tally

	fingerprint     fingerprint
	masks, overlays string
	// out is nil when no results are kept.
	out    *folder
	inputs []Input
	// reusable says for each input that its stored records still hold.
	reusable []bool
}

// Open prepares a run, and sets the settings' Masks and Overlays. Masks go to the
// folder masks. The folder out keeps the results, the overlays, and the masks
// unless they have their own. Either may be empty.
func Open(settings *Settings, masks, out string) (*Run, error) {
	r := &Run{fingerprint: settings.fingerprint(), masks: masks}
	if masks != "" {
		if err := atomicfile.Prepare(masks); err != nil {
			return nil, err
		}
	}
	if out != "" {
		var err error
		if r.out, err = openFolder(out, r.fingerprint); err != nil {
			return nil, err
		}
		r.masks, r.overlays = cmp.Or(masks, r.out.join(MasksName)), r.out.join(OverlaysName)
	}
	settings.Masks, settings.Overlays = r.masks != "", r.overlays != ""
	return r, nil
}

// Close lets another run have the output folder.
func (r *Run) Close() error {
	if r.out == nil {
		return nil
	}
	return r.out.close()
}

// SetAside returns where Open moved results that were made with other settings, or "".
func (r *Run) SetAside() string {
	if r.out == nil {
		return ""
	}
	return r.out.setAside
}

// List finds the files to scan, and returns their number.
func (r *Run) List(ctx context.Context, paths []string) (files int, err error) {
	options := ListOptions{Documents: true, Outputs: []string{r.masks, r.overlays}}
	if r.out != nil {
		options.Outputs = append(options.Outputs, r.out.path, r.out.join(earlierName))
	}
	r.inputs, r.Tally.Skipped, err = List(ctx, paths, options)
	r.reusable = make([]bool, len(r.inputs))
	return len(r.inputs), err
}

// Resumes reports whether there are stored results to Check.
func (r *Run) Resumes() bool { return r.out != nil && len(r.out.spans) > 0 }

// Check compares the listed files with their stored results, calling step after
// each. It drops the results that no longer hold, and returns how many files are
// left to scan.
func (r *Run) Check(ctx context.Context, step func()) (left int, err error) {
	type finding struct {
		stale []report.Record
		err   error
	}
	var stale []int
	err = ordered(ctx, len(r.inputs), Readers(), func(ctx context.Context, i int) finding {
		records, err := r.out.stored(r.inputs[i].Path)
		if r.reusable[i] = len(records) > 0 && r.holds(ctx, r.inputs[i], records); r.reusable[i] {
			records = nil
		}
		return finding{records, err}
	}, func(i int, f finding) error {
		if !r.reusable[i] {
			left++
		}
		if f.stale != nil {
			stale = append(stale, i)
		}
		for _, record := range f.stale {
			r.removePictures(record)
		}
		step()
		return f.err
	})
	if err != nil {
		return 0, err
	}
	for _, i := range stale {
		r.out.forget(r.inputs[i].Path)
	}
	return left, r.out.tidy()
}

// holds reports whether stored records are what a new scan would give.
func (r *Run) holds(ctx context.Context, in Input, records []report.Record) bool {
	lacks := func(folder, path string) bool { return path != "" && (!isOutputIn(folder, path) || !exists(path)) }
	if slices.ContainsFunc(records, func(record report.Record) bool {
		// A failure with no digest may have been the machine's, and is tried again.
		return record.SHA256 == "" || lacks(r.masks, record.MaskFile) || lacks(r.overlays, record.OverlayFile)
	}) {
		return false
	}
	revision := cmp.Or(records[0].Revision, records[0].SHA256)
	if IsS3(in.Path) {
		return in.ETag == revision
	}
	// A pipe can be read only once. Sizes and times prove nothing: copying keeps them.
	if info, err := os.Stat(in.Path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := in.open(ctx, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == revision
}

func (r *Run) removePictures(record report.Record) {
	for folder, path := range map[string]string{r.masks: record.MaskFile, r.overlays: record.OverlayFile} {
		if isOutputIn(folder, path) {
			// One that stays is only clutter: no record names it.
			_ = os.Remove(path)
		}
	}
}

// Scan has the engine scan the files that are left, calling step after each, and
// stores the outcomes. It shows every record, stored or new, in the order of the list.
func (r *Run) Scan(ctx context.Context, engine Engine, step func(), show func(*report.Record) error) error {
	var left []Input
	for i, in := range r.inputs {
		if !r.reusable[i] {
			left = append(left, in)
		}
	}
	next := 0
	replay := func() error {
		for ; next < len(r.inputs) && r.reusable[next]; next++ {
			records, err := r.out.stored(r.inputs[next].Path)
			r.Tally.Reused += len(records)
			if err = cmp.Or(err, ctx.Err(), r.show(r.inputs[next], records, show)); err != nil {
				return err
			}
		}
		return nil
	}
	if err := replay(); err != nil || len(left) == 0 {
		return err
	}
	return engine(ctx, left, func(i int, outcome Outcome) error {
		records, err := r.store(left[i], outcome)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			r.Tally.Skipped++
		}
		if err := r.show(left[i], records, show); err != nil {
			return err
		}
		step()
		next++
		return replay()
	})
}

func (r *Run) show(in Input, records []report.Record, show func(*report.Record) error) error {
	for _, record := range records {
		rename(&record, in.Path)
		r.Tally.Add(&record)
		if err := show(&record); err != nil {
			return err
		}
	}
	return nil
}

// store writes the pictures first, so that no stored record names one that is missing.
func (r *Run) store(in Input, outcome Outcome) ([]report.Record, error) {
	records := make([]report.Record, len(outcome))
	for i, scanned := range outcome {
		record := scanned.Record
		rename(&record, in.Path)
		write := func(folder, ending string, content []byte) (string, error) {
			if content == nil || folder == "" {
				return "", nil
			}
			path := filepath.Join(folder, OutputName(record.Path, ending, record.SHA256, fmt.Sprint(r.fingerprint)))
			return path, atomicfile.WriteBytes(path, content)
		}
		var maskErr, overlayErr error
		record.MaskFile, maskErr = write(r.masks, ".png", scanned.Mask)
		record.OverlayFile, overlayErr = write(r.overlays, ".jpg", scanned.Overlay)
		if err := cmp.Or(maskErr, overlayErr); err != nil {
			return nil, err
		}
		records[i] = record
	}
	if r.out == nil {
		return records, nil
	}
	return records, r.out.add(records)
}

// rename gives a record the file's path as this run was given it. A worker or an
// earlier run may have known the file by another.
func rename(record *report.Record, path string) {
	record.Path = path + record.Path[min(len(record.Source()), len(record.Path)):]
	if record.File != "" {
		record.File = path
	}
}
