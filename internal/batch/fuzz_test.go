package batch

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/internal/report"
)

// Whatever a results file holds, opening it leaves whole records, and opening it again changes nothing.
func FuzzJournal(f *testing.F) {
	f.Add([]byte(`{"path":"a.jpg","verdict":"tampered","findings":[{"box":[1,2,3,4]}]}` + "\n" + `{"path":"b`))
	f.Add([]byte(`{"path":"a#page=1","file":"a","page":1,"parts":2}` + "\n" + `{"path":"a#page=2","file":"a","page":2,"parts":2}` + "\n"))
	f.Add([]byte("junk\n" + `{"path":"\ufffd#page=1","file":"\ufffd","path_bytes":"/yNwYWdlPTE="}` + "\n"))
	path := filepath.Join(f.TempDir(), ResultsName)
	f.Fuzz(func(t *testing.T, text []byte) {
		check(t, os.WriteFile(path, text, 0o666))
		var left [2][]byte
		for i := range left {
			j := must(openJournal(path, nil))
			for record, err := range j.records {
				if check(t, err); len(must(j.stored(record.Source()))) == 0 {
					t.Errorf("%q is in the file but is not found", record.Path)
				}
			}
			check(t, j.file.Close())
			left[i] = must(os.ReadFile(path))
		}
		if !bytes.Equal(left[0], left[1]) {
			t.Errorf("first\n%s\nthen\n%s", left[0], left[1])
		}
	})
}

// A worker's answer can neither name a file outside the folder for masks nor steer a terminal.
func FuzzOutcome(f *testing.F) {
	f.Add([]byte(`[{"Record":{"path":"/w/a#page=1","file":"/w/a","verdict":"tampered","findings":[{"summary":"\u001b"}]},"Mask":"AA=="}]`))
	f.Add([]byte(`[{"Record":{"path":"#page=/../x","file":"#","verdict":"\u001b[2J","error":"x","context":[{"name":"\u001b"}]}}]`))
	f.Fuzz(func(t *testing.T, content []byte) {
		var outcome Outcome
		if json.Unmarshal(content, &outcome) != nil {
			return
		}
		for _, scanned := range outcome {
			record := scanned.Record
			rename(&record, "in/a.pdf")
			if name := OutputName(record.Path, ".png"); !filepath.IsLocal(name) || filepath.Base(name) != name || !isOutputName(name) {
				t.Errorf("the mask is called %q", name)
			}
			var text strings.Builder
			if check(t, record.WriteText(&text, report.Style{Width: 40}, true)); strings.ContainsAny(text.String(), "\x1b\r\b") {
				t.Errorf("the text is %q", text.String())
			}
			must(report.ParseRecord(encodeLines([]report.Record{record})))
		}
	})
}
