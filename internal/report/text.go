package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pentimento/pentimento"
)

// margin is the column at which paths and their details begin.
const margin = 13

const faint = "2"

var verdictRenditions = map[pentimento.Verdict]string{
	pentimento.Tampered: "1;31", pentimento.Suspicious: "1;33", Failed: "1;35",
}

// Sought says in plain words what each detector looks for.
var Sought = map[string]string{
	"clone":      "areas copied within the image",
	"patch-fill": "content-aware fills and clone brushes",
	"fill-trace": "smooth and neural fills",
	"jpeg-grid":  "breaks in the trace of an earlier JPEG compression",
}

// WriteText writes a record for people to read. Without detail, an image that is
// not flagged takes one line.
func (r *Record) WriteText(w io.Writer, style Style, detail bool) error {
	var out strings.Builder
	line := func(rendition, label, text string) {
		label = Printable(label)
		text = style.wrap(Printable(text), margin+len(label))
		fmt.Fprintf(&out, "%*s%s\n", margin, "", style.paint(rendition, label+text))
	}
	verdict := fmt.Sprintf("%-*s", margin, Printable(string(r.Verdict)))
	out.WriteString(style.paint(verdictRenditions[r.Verdict], verdict) + Printable(r.Path))
	detail = detail || r.Flagged()
	if r.Flagged() {
		// Rounding down keeps a score on its verdict's side of the threshold.
		out.WriteString(style.paint(faint, fmt.Sprintf("  score %.2f", float64(int(r.Score*100+1e-9))/100)))
	} else if reasons := r.gapReasons(); reasons != "" && !detail {
		out.WriteString(style.paint(faint, "  (not fully examined: "+reasons+")"))
	}
	out.WriteByte('\n')
	if r.Error != "" {
		line("", "", r.Error)
	}
	if detail {
		for i, f := range r.Findings {
			detectors := strings.Join(append([]string{f.Detector}, f.Also...), ", ")
			line("", fmt.Sprintf("%d. ", i+1), fmt.Sprintf("%s [%s, at x %d, y %d]", f.Summary, detectors, f.Box[0], f.Box[1]))
		}
		for _, gap := range r.Unexamined {
			line(faint, "not examined: ", gap.Summary)
		}
		for _, fact := range r.Context {
			line(faint, fact.Name+": ", fact.Value)
		}
		if r.OverlayFile != "" {
			line(faint, "overlay: ", r.OverlayFile)
		}
		if r.MaskFile != "" {
			line(faint, "mask: ", r.MaskFile)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r *Record) gapReasons() string {
	var reasons []string
	for _, gap := range r.Unexamined {
		// Most images have no trace of an earlier compression, which is not worth a remark on each.
		if reason := strings.ReplaceAll(gap.Reason, "-", " "); gap.Reason != "no-trace" && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return Printable(strings.Join(reasons, ", "))
}

// Tally sums up a scan.
type Tally struct {
	Tampered, Suspicious, NoEvidence, Failed int
	// Skipped counts the files that are no images and hold none.
	Skipped int
	// Reused counts the images whose results an earlier run had stored.
	Reused    int
	detectors []string
}

// Add counts a record.
func (t *Tally) Add(r *Record) {
	switch r.Verdict {
	case pentimento.Tampered:
		t.Tampered++
	case pentimento.Suspicious:
		t.Suspicious++
	case pentimento.NoEvidence:
		t.NoEvidence++
	default:
		t.Failed++
		return
	}
	t.detectors = r.Detectors
}

// Images returns the number of records.
func (t *Tally) Images() int { return t.Tampered + t.Suspicious + t.NoEvidence + t.Failed }

// String returns the counts as sentences.
func (t *Tally) String() string {
	text := fmt.Sprintf("%s: %d tampered, %d suspicious, %d with no evidence",
		Count(t.Images(), "image"), t.Tampered, t.Suspicious, t.NoEvidence)
	if t.Failed > 0 {
		text += fmt.Sprintf(", %d that could not be scanned", t.Failed)
	}
	text += "."
	if t.Reused > 0 {
		text += fmt.Sprintf(" Reused %s from an earlier run.", Count(t.Reused, "result"))
	}
	if t.Skipped > 0 {
		text += fmt.Sprintf(" Skipped %s without images.", Count(t.Skipped, "file"))
	}
	return text
}

// WriteText writes the counts, and what was and was not looked for.
func (t *Tally) WriteText(w io.Writer, style Style) error {
	text := "\n" + style.paint("1", style.wrap(t.String(), 0)) + "\n"
	if len(t.detectors) > 0 {
		var looked, omitted []string
		for _, name := range pentimento.Detectors() {
			if slices.Contains(t.detectors, name) {
				looked = append(looked, Sought[name])
			} else {
				omitted = append(omitted, Sought[name])
			}
		}
		omitted = append(omitted, "parts pasted from another photo", "wholly generated images")
		text += style.wrap("Looked for: "+strings.Join(looked, "; ")+".", 0) + "\n" +
			style.wrap("Not looked for: "+strings.Join(omitted, "; ")+".", 0) + "\n"
		if t.NoEvidence > 0 {
			text += style.wrap("Finding no evidence does not prove that an image is untouched.", 0) + "\n"
		}
	}
	_, err := io.WriteString(w, text)
	return err
}
