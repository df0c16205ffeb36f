package cli

import (
	"context"
	"encoding/csv"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/report"
)

type scanRun struct {
	status         int
	stdout, stderr string
}

func runScan(ctx context.Context, stdin string, args ...string) scanRun {
	var stdout, stderr strings.Builder
	status := Run(ctx, append([]string{"scan"}, args...), strings.NewReader(stdin), &stdout, &stderr)
	return scanRun{status, stdout.String(), stderr.String()}
}

func (r scanRun) records(t *testing.T) (records []report.Record) {
	t.Helper()
	for line := range strings.Lines(r.stdout) {
		record, err := report.ParseRecord([]byte(line))
		if err != nil {
			t.Fatalf("%v in %+v", err, r)
		}
		records = append(records, record)
	}
	return records
}

// enterPhotos makes a working folder with two forgeries of one name, an untouched
// photo and a text. It returns where the forgeries were altered.
func enterPhotos(t *testing.T) image.Rectangle {
	t.Chdir(t.TempDir())
	rng := rand.New(rand.NewPCG(3, 3))
	photo := forge.Landscape(rng, 320, 240)
	untouched := forge.JPEG(photo, 95)
	copied := forge.Clone(rng, photo, forge.Recipe{Side: 56})[0]
	for name, content := range map[string][]byte{
		"photos/a/forged.jpg": forge.JPEG(photo, 95), "photos/b/forged.jpg": forge.JPEG(photo, 95),
		"photos/notes.txt": []byte("text"), "photos/untouched.png": untouched,
	} {
		if err := atomicfile.WriteBytes(name, content); err != nil {
			t.Fatal(err)
		}
	}
	return copied.Target.Box
}

func TestScanFindsAndLocatesAForgery(t *testing.T) {
	target := enterPhotos(t)
	run := runScan(t.Context(), "", "--json", "--masks", "photos/masks", "--fail", "photos")
	records := run.records(t)
	if run.status != 1 || len(records) != 3 || !strings.Contains(run.stderr, "Skipped 1 file") {
		t.Fatalf("%+v", run)
	}
	if records[0].Verdict != pentimento.Tampered || records[0].MaskFile == records[1].MaskFile || records[2].Flagged() || records[2].MaskFile != "" {
		t.Fatalf("%+v", records)
	}
	file, err := os.Open(records[0].MaskFile)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	mask, err := png.Decode(file)
	centre := target.Min.Add(target.Max).Div(2)
	if err != nil || mask.Bounds().Dx() != 320 || mask.(*image.Gray).GrayAt(centre.X, centre.Y).Y == 0 {
		t.Errorf("the mask does not mark the copy: %v", err)
	}
	if again := runScan(t.Context(), "", "--json", "--masks", "photos/masks", "photos"); again.status != 0 || again.stdout != run.stdout {
		t.Errorf("a second run gives %+v", again)
	}
}

func TestScanGoesOnAfterABadFile(t *testing.T) {
	enterPhotos(t)
	run := runScan(t.Context(), "missing.jpg\r\nphotos/notes.txt\r\n", "--csv", "--fail", "-", "photos/a")
	rows, err := csv.NewReader(strings.NewReader(run.stdout)).ReadAll()
	if err != nil || run.status != 2 || len(rows) != 4 || rows[1][1] != "error" || rows[2][1] != "error" || rows[3][1] != "tampered" {
		t.Errorf("%+v, %v", run, err)
	}
}

func TestScanSaysWhatItLookedFor(t *testing.T) {
	enterPhotos(t)
	run := runScan(t.Context(), "", "--only", "Clone", "--out", "case", "photos")
	for _, want := range []string{
		"3 images: 2 tampered", "Looked for: areas copied within the image.", "Not looked for: ", "JPEG quality: 95", filepath.Join("case", "report.html"),
	} {
		if !strings.Contains(run.stdout, want) {
			t.Errorf("%q is not in %+v", want, run)
		}
	}
	if page, _ := os.ReadFile("case/report.html"); !strings.Contains(string(page), "forged.jpg") {
		t.Error("the report does not name the forgery")
	}
	if again := runScan(t.Context(), "", "--only", "clone", "--out", "case", "photos"); !strings.Contains(again.stdout, "Reused 3 results") {
		t.Errorf("a second run gives %+v", again)
	}
}

func TestScanIgnoresWhatIsMasked(t *testing.T) {
	enterPhotos(t)
	if err := os.WriteFile("all.pgm", []byte("P5 4 3 255\n"+strings.Repeat("\xff", 12)), 0o666); err != nil {
		t.Fatal(err)
	}
	if run := runScan(t.Context(), "", "--fail", "--ignore", "all.pgm", "photos/a"); run.status != 0 {
		t.Errorf("%+v", run)
	}
}

func TestScanRefusesBadOptionsBeforeItWrites(t *testing.T) {
	enterPhotos(t)
	for options, words := range map[string]string{
		"--only cloen": "choose from", "--ignore missing.png": "--ignore", "--ignore photos/notes.txt": "mask",
		"--model photos/notes.txt": "--model: ", "--memory 4": "unit", "--json --csv": "csv",
	} {
		run := runScan(t.Context(), "", strings.Fields(options+" --out case photos")...)
		if _, err := os.Stat("case"); run.status != 2 || !strings.Contains(run.stderr, words) || err == nil {
			t.Errorf("%s: %+v", options, run)
		}
	}
}

func TestScanOnAQueuePrintsTheSame(t *testing.T) {
	enterPhotos(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	queue := "nats://" + listener.Addr().String()
	local := runScan(t.Context(), "", "--json", "--masks", "masks", "photos")

	ctx, stop := context.WithCancel(t.Context())
	status := make(chan int)
	var log strings.Builder
	go func() {
		defer close(status)
		code := Run(ctx, []string{"worker", "--queue", queue, "--root", "photos"}, nil, &log, &log)
		// A worker that fails must not leave the scan waiting.
		stop()
		status <- code
	}()
	queued := runScan(ctx, "", "--json", "--masks", "masks", "--queue", queue, "--embed-server", "photos")
	if stop(); <-status != 0 || queued.status != 0 || queued.stdout != local.stdout {
		t.Errorf("the queue gave %+v, a local run %+v, and the worker said %s", queued, local, log.String())
	}
}

func TestScanFinishesItsFilesWithoutAReader(t *testing.T) {
	enterPhotos(t)
	reader, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	reader.Close()
	status := Run(t.Context(), []string{"scan", "--only", "jpeg-grid", "--out", "case", "photos"}, nil, pipe, io.Discard)
	if _, err := os.Stat("case/report.html"); status != 0 || err != nil {
		t.Errorf("status %d, %v", status, err)
	}
}

func TestScanIsInterruptedWhileItWaitsForPaths(t *testing.T) {
	silent, keyboard := io.Pipe()
	defer keyboard.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if status := Run(ctx, []string{"scan", "-"}, silent, io.Discard, io.Discard); status != 2 {
		t.Errorf("status %d", status)
	}
}
