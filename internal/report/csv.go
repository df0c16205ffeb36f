package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// Table writes rows of CSV that are safe to open in a spreadsheet.
type Table struct{ out *csv.Writer }

// NewTable starts a table with its heading.
func NewTable(w io.Writer, columns ...string) (*Table, error) {
	t := &Table{csv.NewWriter(w)}
	return t, t.Row(columns...)
}

// Row writes one row at once. Each cell goes through Cell.
func (t *Table) Row(cells ...string) error {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = Cell(cell)
	}
	return t.out.WriteAll([][]string{safe})
}

// Cell puts an apostrophe before text that a spreadsheet would run as a formula.
func Cell(text string) string {
	start := strings.TrimLeft(text, " ")
	if start == "" || !strings.ContainsRune("=+-@\t\r\n", rune(start[0])) {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "+-.0123456789eE") == "" {
		return text
	}
	return "'" + text
}

// ScanColumns is the heading for Record.Cells.
var ScanColumns = []string{
	"path", "verdict", "score", "findings", "detectors", "summary", "unexamined",
	"width", "height", "mask", "overlay", "sha256", "version", "error",
}

// Cells returns the record as one row of CSV.
func (r *Record) Cells() []string {
	if r.Verdict == Failed {
		return []string{r.Path, string(r.Verdict), "", "", "", "", "", "", "", "", "", r.SHA256, r.Version, r.Error}
	}
	var detectors, summaries, gaps []string
	for _, finding := range r.Findings {
		detectors, summaries = append(detectors, finding.Detector), append(summaries, finding.Summary)
	}
	for _, gap := range r.Unexamined {
		gaps = append(gaps, gap.Summary)
	}
	return []string{
		r.Path, string(r.Verdict), strconv.FormatFloat(r.Score, 'f', -1, 64), strconv.Itoa(len(r.Findings)),
		strings.Join(detectors, " "), strings.Join(summaries, " "), strings.Join(gaps, " "),
		strconv.Itoa(r.Width), strconv.Itoa(r.Height), r.MaskFile, r.OverlayFile, r.SHA256, r.Version, "",
	}
}
