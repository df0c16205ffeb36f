package casefile

import (
	"context"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/report"
)

const markup = `<img src=x onerror="alert(1)">`

var (
	photo       = forge.JPEG(forge.Landscape(rand.New(rand.NewPCG(1, 2)), 160, 120), 90)
	photoDigest = fmt.Sprintf("%x", sha256.Sum256(photo))
)

func all[R any](records ...R) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}
}

func scanned(path string, verdict pentimento.Verdict, score float64) report.Record {
	record := report.Record{Path: path, Result: pentimento.Result{
		SHA256: photoDigest, Width: 160, Height: 120, Verdict: verdict, Score: score, Detectors: []string{"clone"},
	}}
	if record.Flagged() {
		record.Findings = []pentimento.Finding{{
			Detector: "clone", Score: score, Box: pentimento.Box{90, 60, 40, 30}, Source: &pentimento.Box{10, 60, 40, 30},
			Transform: &[6]float64{1, 0, 80, 0, 1, 0}, Summary: "A copy in " + path,
		}}
	}
	return record
}

func openPhoto(context.Context, report.Record) (content, mask []byte, err error) {
	return photo, report.MaskPNG(image.NewGray(image.Rect(0, 0, 160, 120))), nil
}

func written(t *testing.T, s interface {
	Write(context.Context, io.Writer) error
}) string {
	t.Helper()
	var html strings.Builder
	if err := s.Write(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func mustContain(t *testing.T, html string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(html, text) {
			t.Errorf("the report lacks %q", text)
		}
	}
}

func TestScanReportIsCompleteAndSelfContained(t *testing.T) {
	html := written(t, Scan{
		Settings: []pentimento.Fact{{Name: "Ignored", Value: "logo.png"}},
		Records: all(scanned("plain.jpg", pentimento.NoEvidence, 0.1), scanned("forged.jpg", pentimento.Tampered, 0.999),
			report.Failure("cut.jpg", errors.New("it ends early"))),
		Open: openPhoto,
	})
	mustContain(t, html, photoDigest, "it ends early", "logo.png", pentimento.Version,
		"A copy in forged.jpg", "score 0.99", "Measured error rates", "Limits of the method", "</html>")
	// An overlay and three close-ups of the forgery, and the plain photo.
	if n := strings.Count(html, `src="data:image/jpeg;base64,`); n != 5 {
		t.Errorf("%d pictures, want 5", n)
	}
	if strings.Index(html, "forged.jpg") > strings.Index(html, "plain.jpg") {
		t.Error("the worst image is not first")
	}
	for _, link := range regexp.MustCompile(`(?:src|href)="(.{5})`).FindAllStringSubmatch(html, -1) {
		if link[1] != "data:" && link[1][0] != '#' {
			t.Errorf("the report refers to %s…", link[1])
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	record := scanned(markup+"\u202e", pentimento.Tampered, 1)
	record.Context = []pentimento.Fact{{Name: markup, Value: markup}}
	html := written(t, Scan{Settings: record.Context, Records: all(record, report.Failure(markup, errors.New(markup))), Open: openPhoto})
	if strings.Contains(html, "<img src=x") || strings.Contains(html, "\u202e") {
		t.Error("a name became markup, or can reverse the text after it")
	}
	mustContain(t, html, "&lt;img src=x")
}

func TestLargeRunPicturesOnlyTheWorstFlagged(t *testing.T) {
	for _, flagged := range []int{0, 3, mostPictured + 7} {
		var records []report.Record
		for i := range 2 * smallRun {
			records = append(records, scanned(fmt.Sprint("plain", i), pentimento.NoEvidence, 0.2))
		}
		var want, opened []string
		for i := range flagged {
			records = append(records, scanned(fmt.Sprint("odd", i), pentimento.Suspicious, 0.5+float64(i)/1000))
			want = slices.Insert(want, 0, fmt.Sprint("odd", i))
		}
		html := written(t, Scan{Records: all(records...), Open: func(_ context.Context, r report.Record) (_, _ []byte, err error) {
			opened = append(opened, r.Path)
			return nil, nil, errors.New("the file has gone")
		}})
		if want = want[:min(flagged, mostPictured)]; !slices.Equal(opened, want) {
			t.Errorf("opened %v, want %v", opened, want)
		}
		for _, record := range records {
			mustContain(t, html, record.Path+"<br><code>"+photoDigest)
		}
		if flagged > mostPictured {
			mustContain(t, html, "7 more flagged images", "cannot be pictured: the file has gone")
		}
	}
}

func TestRecordThatDoesNotFitItsImageIsNotPictured(t *testing.T) {
	record := scanned("a.jpg", pentimento.Tampered, 1)
	record.Findings[0].Box = pentimento.Box{5000, 5000, 10, 10}
	mustContain(t, written(t, Scan{Records: all(record), Open: openPhoto}), "a finding lies outside the image")
}

func TestCollectionReport(t *testing.T) {
	records := []report.OutlierRecord{
		{Path: markup, SHA256: photoDigest, Outlier: true, Score: 9, Reason: "darker than the rest"},
		{Path: "swapped.jpg", SHA256: "another", Outlier: true, Score: 8},
		{Path: "cut.jpg", Error: "it ends early"},
	}
	for i := range smallRun {
		records = append(records, report.OutlierRecord{Path: fmt.Sprint("usual", i), SHA256: photoDigest, Score: float64(i) / 10})
	}
	html := written(t, Collection{
		Survey: Survey{Threshold: 3, Summary: "They are aligned."}, Records: all(records...),
		Open: func(ctx context.Context, _ report.OutlierRecord) (content, heat []byte, err error) {
			return openPhoto(ctx, report.Record{})
		},
	})
	mustContain(t, html, "&lt;img src=x", "darker than the rest", "has changed since", "it ends early", "They are aligned.", "usual11<br><code>"+photoDigest, "data:image/svg")
	if n := strings.Count(html, `src="data:image/jpeg;base64,`); n != 2 {
		t.Errorf("%d pictures, want one image and its map", n)
	}
}

func TestUnreadableRecordsFailTheReport(t *testing.T) {
	broken := errors.New("broken")
	records := func(yield func(report.Record, error) bool) { yield(report.Record{}, broken) }
	if err := (Scan{Records: records}).Write(t.Context(), &strings.Builder{}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestRatesAreWellFormed(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(ratesTable)).ReadAll()
	if err != nil || !slices.Equal(rows[0], []string{"job", "images", "mistake", "wrong", "tried"}) {
		t.Fatalf("heading %v, error %v", rows, err)
	}
	for _, row := range rows[1:] {
		wrong, err := strconv.Atoi(row[3])
		tried, _ := strconv.Atoi(row[4])
		if err != nil || wrong < 0 || wrong > tried || tried == 0 || row[0] != "scan" && row[0] != "outliers" {
			t.Errorf("bad row %q", row)
		}
	}
}
