package batch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write makes files from pairs of a path and its content.
func write(t *testing.T, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		check(t, os.MkdirAll(filepath.Dir(pair[0]), 0o777))
		check(t, os.WriteFile(pair[0], []byte(pair[1]), 0o666))
	}
}

var errStop = errors.New("stopped")

// trial is one run into a folder, with an engine that flags every file and takes a
// PDF for three images.
type trial struct {
	settings Settings
	out      string
	// stopAfter is the number of files after which the engine fails, if not 0.
	stopAfter int

	scanned  []string
	shown    []report.Record
	setAside string
}

func (tr *trial) engine(ctx context.Context, inputs []Input, emit func(int, Outcome) error) error {
	for i, in := range inputs {
		if i > 0 && i == tr.stopAfter {
			return errStop
		}
		tr.scanned = append(tr.scanned, filepath.Base(in.Path))
		data, err := in.Read(ctx)
		one := Scanned{Mask: []byte("mask"), Overlay: []byte("overlay"), Record: report.Record{
			Path: in.Path, Revision: in.ETag, Result: pentimento.Result{SHA256: digest(data), Verdict: pentimento.Tampered},
		}}
		outcome := Outcome{one}
		if err != nil {
			outcome = Failed(in, err)
		} else if strings.HasSuffix(in.Path, ".pdf") {
			outcome = Outcome{one, one, one}
			for page := range outcome {
				r := &outcome[page].Record
				r.Path, r.Place = fmt.Sprintf("%s#page=%d", in.Path, page+1), report.Place{File: in.Path, Page: page + 1, Parts: 3}
			}
		}
		if err := emit(i, outcome); err != nil {
			return err
		}
	}
	return nil
}

func (tr trial) run(t *testing.T, paths ...string) trial {
	t.Helper()
	if tr.out == "" {
		tr.out = "out"
	}
	run := must(Open(&tr.settings, "", tr.out))
	defer func() { check(t, run.Close()) }()
	tr.setAside = run.SetAside()
	must(run.List(t.Context(), paths))
	if run.Resumes() {
		must(run.Check(t.Context(), func() {}))
	}
	err := run.Scan(t.Context(), tr.engine, func() {}, func(r *report.Record) error {
		tr.shown = append(tr.shown, *r)
		return nil
	})
	if !errors.Is(err, errStop) {
		check(t, err)
	}
	return tr
}

func (tr trial) wantScanned(t *testing.T, names ...string) trial {
	t.Helper()
	if !slices.Equal(tr.scanned, names) {
		t.Fatalf("scanned %q, want %q", tr.scanned, names)
	}
	return tr
}

func storedIn(folder string) (records []report.Record) {
	for line := range bytes.Lines(must(os.ReadFile(filepath.Join(folder, ResultsName)))) {
		records = append(records, must(report.ParseRecord(line)))
	}
	return records
}

func threeFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "in/a.jpg", "a", "in/b.pdf", "b", "in/c.jpg", "c")
}

func TestResumesAfterAnInterruption(t *testing.T) {
	threeFiles(t)
	trial{stopAfter: 2}.run(t, "in").wantScanned(t, "a.jpg", "b.pdf")
	second := trial{}.run(t, "in").wantScanned(t, "c.jpg")
	third := trial{}.run(t, "in").wantScanned(t)
	if stored := storedIn("out"); len(stored) != 5 || !reflect.DeepEqual(stored, second.shown) || !reflect.DeepEqual(stored, third.shown) {
		t.Errorf("stored %v, shown %v and %v", stored, second.shown, third.shown)
	}
}

// A kill or a full disk leaves a beginning of the file, of any length.
func TestResumesFromAnyCut(t *testing.T) {
	threeFiles(t)
	trial{}.run(t, "in")
	whole := must(os.ReadFile("out/results.jsonl"))
	end := 0
	for line := range bytes.Lines(whole) {
		for _, cut := range []int{end, end + len(line)/2, end + len(line) - 1} {
			write(t, "out/results.jsonl", string(whole[:cut]))
			trial{}.run(t, "in")
			if got := must(os.ReadFile("out/results.jsonl")); !bytes.Equal(got, whole) {
				t.Fatalf("after a cut at %d:\n%s", cut, got)
			}
		}
		end += len(line)
	}
}

func TestMendsLinesThatWereSpoiltOrRepeated(t *testing.T) {
	threeFiles(t)
	trial{}.run(t, "in")
	l := strings.SplitAfter(string(must(os.ReadFile("out/results.jsonl"))), "\n")
	write(t, "out/results.jsonl", l[0]+l[0]+l[1]+"\x00\x00\n"+l[3]+l[4])
	trial{}.run(t, "in").wantScanned(t, "b.pdf")
	if stored := storedIn("out"); len(stored) != 5 {
		t.Errorf("stored %v", stored)
	}
}

func TestChangedContentIsScannedAnew(t *testing.T) {
	threeFiles(t)
	old := trial{}.run(t, "in").shown[0]
	info := must(os.Stat("in/a.jpg"))
	write(t, "in/a.jpg", "A", "in/b.pdf", "B")
	check(t, os.Chtimes("in/a.jpg", info.ModTime(), info.ModTime()))
	// Even a run that is cut short leaves nothing stale.
	trial{stopAfter: 1}.run(t, "in").wantScanned(t, "a.jpg")
	if stored := storedIn("out"); len(stored) != 2 || stored[1].SHA256 != digest([]byte("A")) || exists(old.OverlayFile) {
		t.Errorf("stored %v", stored)
	}
}

func TestMissingPicturesAndUnreadFilesAreMadeUp(t *testing.T) {
	threeFiles(t)
	first := trial{}.run(t, "in", "late.jpg")
	check(t, os.Remove(first.shown[0].MaskFile))
	write(t, "late.jpg", "late")
	trial{}.run(t, "in", "late.jpg").wantScanned(t, "a.jpg", "late.jpg")
	if stored := storedIn("out"); len(stored) != 6 || stored[5].Error != "" || !exists(first.shown[0].MaskFile) {
		t.Errorf("stored %v", stored)
	}
}

func TestOtherSettingsSetEarlierResultsAside(t *testing.T) {
	threeFiles(t)
	write(t, "out/masks/mine.png", "the user's own")
	trial{}.run(t, "in")
	second := trial{settings: Settings{Ignore: []byte("mask")}}.run(t, "in/a.jpg").wantScanned(t, "a.jpg")
	earlier := storedIn(second.setAside)
	if len(storedIn("out")) != 1 || len(must(os.ReadDir("out/overlays"))) != 1 || !exists("out/masks/mine.png") {
		t.Error("the folder mixes two runs, or lost a file")
	}
	if len(earlier) != 5 || !exists(earlier[0].MaskFile) || !isWithin(second.setAside, earlier[0].MaskFile) {
		t.Errorf("set aside %v", earlier)
	}
}

func TestResumesUnderOtherSpellings(t *testing.T) {
	threeFiles(t)
	trial{}.run(t, "in")
	if got := (trial{}).run(t, "./in/").wantScanned(t).shown[1].Path; got != "./in/b.pdf#page=1" {
		t.Errorf("shown as %s", got)
	}
	t.Chdir("in")
	if shown := (trial{out: "../out"}).run(t, ".").wantScanned(t).shown; !exists(shown[0].MaskFile) || len(storedIn("../out")) != 5 {
		t.Errorf("shown %v", shown)
	}
}

func TestNamesThatAreNotUTF8StayApart(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.WriteFile("caf\xe9.pdf", nil, 0o666) != nil || os.WriteFile("caf\xe8.pdf", nil, 0o666) != nil {
		t.Skip("this file system takes only UTF-8")
	}
	trial{}.run(t, ".")
	if shown := (trial{}).run(t, ".").wantScanned(t).shown; len(storedIn("out")) != 6 || shown[0].MaskFile == shown[3].MaskFile {
		t.Errorf("shown %v", shown)
	}
}

func TestOutputsAreNotScanned(t *testing.T) {
	for _, out := range []string{"in/out", "in"} {
		threeFiles(t)
		trial{out: out}.run(t, "in")
		trial{out: out, settings: Settings{Model: []byte("other")}}.run(t, "in").wantScanned(t, "a.jpg", "b.pdf", "c.jpg")
	}
}

func TestASecondRunIsRefused(t *testing.T) {
	out := t.TempDir()
	first := must(Open(&Settings{}, "", out))
	if _, err := Open(&Settings{}, "", out); err == nil || !strings.Contains(err.Error(), "another scan") {
		t.Errorf("got %v", err)
	}
	check(t, first.Close())
	check(t, must(Open(&Settings{}, "", out)).Close())
}

func TestAnOutputFolderOfFormat1StillOpens(t *testing.T) {
	out := t.TempDir()
	check(t, os.CopyFS(out, os.DirFS("testdata/format1")))
	f := must(openFolder(out, fingerprint{Version: "0.1.0", Detectors: "clone"}))
	defer f.close()
	records := must(f.stored("s3://archive/paper.pdf"))
	if f.setAside != "" || len(records) != 2 || records[1].Page != 2 || records[1].Findings[0].Box != (pentimento.Box{10, 20, 32, 32}) {
		t.Errorf("read %+v", records)
	}
}

func TestAReportReplacesOnlyItsOwnKind(t *testing.T) {
	threeFiles(t)
	write(t, "out/report.html", "the user's own")
	run := must(Open(&Settings{}, "", "out"))
	defer func() { check(t, run.Close()) }()
	for range 2 {
		must(run.WriteReport(t.Context(), NewBudget(0)))
	}
	if pages := must(filepath.Glob("out/*.html")); len(pages) != 2 || string(must(os.ReadFile("out/report-1.html"))) != "the user's own" {
		t.Errorf("the pages are %q", pages)
	}
}
