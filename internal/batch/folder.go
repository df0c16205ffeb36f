package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/report"
)

// What an output folder holds.
const (
	ResultsName  = "results.jsonl"
	ReportName   = "report.html"
	MasksName    = "masks"
	OverlaysName = "overlays"
	earlierName  = "earlier"
	stateName    = "pentimento.json"
	lockName     = ".pentimento.lock"
)

// stateFormat is the version of an output folder's layout.
const stateFormat = 1

// state says how the results in an output folder were made.
type state struct {
	Format   int         `json:"format"`
	Settings fingerprint `json:"settings"`
	// WorkingFolder is where their relative paths begin.
	WorkingFolder string `json:"working_folder"`
}

// folder is an output folder that this process has to itself.
type folder struct {
	path string
	lock *flock.Flock
	*journal
	// setAside is where results that were made with other settings have been moved, if any.
	setAside string
}

func openFolder(path string, settings fingerprint) (*folder, error) {
	if err := atomicfile.Prepare(path); err != nil {
		return nil, err
	}
	// The system releases the lock when the process ends, however it ends.
	f := &folder{path: path, lock: flock.New(filepath.Join(path, lockName), flock.SetPermissions(0o666))}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot write to the output folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another scan is writing to %s; wait for it to end, or choose another --out", path)
	}
	if err := f.takeOver(state{stateFormat, settings, strings.ToValidUTF8(Absolute("."), "?")}); err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return f, nil
}

// takeOver makes what is stored fit the new state, and only then stores that, so
// each step may be interrupted and done again.
func (f *folder) takeOver(next state) (err error) {
	var last state
	if text, err := os.ReadFile(f.join(stateName)); err == nil {
		// Results whose settings cannot be read are set aside like any others.
		_ = json.Unmarshal(text, &last)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var adjust func(*report.Record)
	// If the old working folder is gone, it was moved here, and its paths still hold.
	if _, err := os.Stat(last.WorkingFolder); err == nil && last.WorkingFolder != next.WorkingFolder {
		adjust = func(r *report.Record) { anchor(r, last.WorkingFolder) }
	}
	if last.Format != next.Format || last.Settings != next.Settings {
		if err := f.moveEarlier(last, adjust); err != nil {
			return fmt.Errorf("cannot set the earlier results aside: %w", err)
		}
	}
	for _, within := range []string{"", MasksName, OverlaysName} {
		atomicfile.RemoveDrafts(f.join(within))
	}
	if f.journal, err = openJournal(f.join(ResultsName), adjust); err != nil || last == next {
		return err
	}
	if err := writeState(f.join(stateName), next); err != nil {
		return errors.Join(err, f.journal.close())
	}
	return nil
}

func (f *folder) join(name string) string { return filepath.Join(f.path, name) }

func writeState(path string, s state) error {
	text, _ := json.MarshalIndent(s, "", "  ")
	return atomicfile.WriteBytes(path, append(text, '\n'))
}

// anchor makes a record's paths absolute, given where the relative ones begin.
func anchor(r *report.Record, workingFolder string) {
	for _, path := range []*string{&r.Path, &r.File, &r.MaskFile, &r.OverlayFile} {
		if *path != "" && !IsS3(*path) && !filepath.IsAbs(*path) {
			*path = filepath.Join(workingFolder, *path)
		}
	}
}

// moveEarlier moves the results, their pictures and their report to earlier/N.
func (f *folder) moveEarlier(last state, adjust func(*report.Record)) error {
	results, err := os.Open(f.join(ResultsName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer results.Close()
	for n := 1; f.setAside == "" || exists(filepath.Join(f.setAside, ResultsName)); n++ {
		f.setAside = filepath.Join(f.path, earlierName, strconv.Itoa(n))
	}
	move := func(path *string, to string) {
		moved := filepath.Join(f.setAside, to, filepath.Base(*path))
		_ = os.MkdirAll(filepath.Dir(moved), 0o777)
		// A picture that cannot be moved stays where its record says.
		if os.Rename(*path, moved) == nil || exists(moved) {
			*path = moved
		}
	}
	err = atomicfile.Write(filepath.Join(f.setAside, ResultsName), func(w io.Writer) error {
		for line, err := range lines(results) {
			if err != nil {
				return err
			}
			if record, err := report.ParseRecord(line); err == nil && last.Format == stateFormat {
				if adjust != nil {
					adjust(&record)
				}
				for to, path := range map[string]*string{MasksName: &record.MaskFile, OverlaysName: &record.OverlayFile} {
					if isOutputIn(f.join(to), *path) {
						move(path, to)
					}
				}
				line = encodeLines([]report.Record{record})
			}
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
		return results.Close()
	})
	if err != nil {
		return err
	}
	if err := os.Remove(f.join(ResultsName)); err != nil {
		return err
	}
	move(new(f.join(ReportName)), "")
	move(new(f.join(stateName)), "")
	return nil
}

func (f *folder) close() error { return errors.Join(f.journal.close(), f.lock.Close()) }

// isOutputIn reports whether path names a picture that a scan wrote into the folder.
func isOutputIn(folder, path string) bool {
	return isOutputName(path) && Absolute(filepath.Dir(path)) == Absolute(folder)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
