package report

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/outlier"
)

// OutlierRecord is what the outliers command says of one file.
type OutlierRecord struct {
	Path string `json:"path"`
	// PathBytes is set by WriteJSON if Path is not UTF-8, which JSON cannot hold.
	PathBytes []byte          `json:"path_bytes,omitempty"`
	SHA256    string          `json:"sha256"`
	Width     int             `json:"width"`
	Height    int             `json:"height"`
	Outlier   bool            `json:"outlier"`
	Score     float64         `json:"score"`
	Kind      outlier.Kind    `json:"kind,omitempty"`
	Reason    string          `json:"reason"`
	Box       *pentimento.Box `json:"box,omitempty"`
	MapFile   string          `json:"map,omitempty"`
	// Error, if set, is all that is said. Problem is its sort: damaged, unsupported,
	// too large or unreadable.
	Error   string `json:"-"`
	Problem string `json:"-"`
	// Map is the coarse map of outlier.Result.
	Map *image.Gray `json:"-"`
}

// NewOutlierRecord returns the record of a result.
func NewOutlierRecord(path, sha256 string, result *outlier.Result) OutlierRecord {
	if result.Err != nil {
		return OutlierRecord{Path: path, Error: result.Err.Error(), Problem: problemOf(result.Err)}
	}
	r := OutlierRecord{
		Path: path, SHA256: sha256, Width: result.Size.X, Height: result.Size.Y, Outlier: result.Outlier,
		Score: math.Round(result.Score*1e4) / 1e4, Kind: result.Kind, Reason: result.Reason, Map: result.Map,
	}
	if box := result.Box; !box.Empty() {
		r.Box = &pentimento.Box{box.Min.X, box.Min.Y, box.Dx(), box.Dy()}
	}
	return r
}

func problemOf(err error) string {
	switch {
	case errors.Is(err, imagefile.ErrDamaged):
		return "damaged"
	case errors.Is(err, imagefile.ErrUnsupported):
		return "unsupported"
	case errors.Is(err, imagefile.ErrTooLarge):
		return "too large"
	}
	return "unreadable"
}

// WriteJSON writes the record as one line.
func (r OutlierRecord) WriteJSON(w io.Writer) error {
	if r.PathBytes = bytesIfNotText(r.Path); r.Error == "" {
		return writeJSONLine(w, r)
	}
	return writeJSONLine(w, struct {
		Path      string `json:"path"`
		PathBytes []byte `json:"path_bytes,omitempty"`
		Error     string `json:"error"`
		Problem   string `json:"problem"`
	}{r.Path, r.PathBytes, r.Error, r.Problem})
}

// OutlierColumns is the heading for OutlierRecord.Cells.
var OutlierColumns = []string{"path", "outlier", "score", "kind", "reason", "width", "height", "map", "sha256", "error"}

// Cells returns the record as one row of CSV.
func (r *OutlierRecord) Cells() []string {
	if r.Error != "" {
		return []string{r.Path, "", "", "", "", "", "", "", "", r.Error}
	}
	return []string{
		r.Path, strconv.FormatBool(r.Outlier), strconv.FormatFloat(r.Score, 'f', -1, 64), string(r.Kind), r.Reason,
		strconv.Itoa(r.Width), strconv.Itoa(r.Height), r.MapFile, r.SHA256, "",
	}
}

// WriteText writes the record for people to read.
func (r *OutlierRecord) WriteText(w io.Writer, style Style) error {
	label, rendition, detail := "usual", "", r.Reason
	if r.Error != "" {
		label, rendition, detail = r.Problem, verdictRenditions[Failed], r.Error
	} else if r.Outlier {
		label, rendition = "outlier", verdictRenditions[pentimento.Tampered]
	}
	text := style.paint(rendition, fmt.Sprintf("%-*s", margin, label)) + Printable(r.Path)
	if r.Error == "" {
		text += style.paint(faint, fmt.Sprintf("  score %.1f", r.Score))
	}
	if detail != "" {
		text += "\n" + strings.Repeat(" ", margin) + style.wrap(Printable(detail), margin)
	}
	_, err := fmt.Fprintln(w, text)
	return err
}

// DescribeModel says in two sentences how images were compared, and what is flagged.
func DescribeModel(m *outlier.Model) string {
	how := map[outlier.Layout]string{
		outlier.Aligned:   "The images are aligned, so each place was compared with the same place in the others",
		outlier.Posed:     "The images show one thing in different poses, so they were aligned and then compared place by place",
		outlier.Unrelated: "The images are unrelated, not aligned, so they were compared by statistics that ignore position",
	}[m.Layout()]
	if m.Method() == outlier.L12DPPCA {
		how = "The images were taken as aligned, and compared by L1-2DPPCA alone"
	}
	return fmt.Sprintf("%s (learned from %s). A score above %.1f is flagged, as about 1 good image in %.0f would be.",
		how, Count(m.Images(), "image"), m.Threshold(), 1/m.FalseFlagRate())
}

// Wrap breaks a paragraph into lines.
func (s Style) Wrap(text string) string { return s.wrap(text, 0) }
