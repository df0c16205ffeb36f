package manifest

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pentimento/pentimento/internal/imagefile"
)

const (
	// maxBytes holds over a million rows.
	maxBytes = 256 << 20
	// maxTitleRows is how far down the heading is looked for.
	maxTitleRows = 50
)

// headings has the names that each column goes by, the preferred one first, without
// spaces or punctuation.
var headings = [][]string{
	{"image", "images", "imagepath", "imagefile", "imagename", "filename", "filepath", "file", "path"},
	{"label", "labels", "class", "forged", "tampered"},
	{"mask", "masks", "maskpath", "maskfile"},
	{"maskcovers"},
	{"group", "groups", "groupid", "scene"},
	{"set", "dataset"},
	{"method"},
}

func readFile(path string, opts Options) ([]Row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("a manifest may have up to %d MB", maxBytes>>20)
	}
	return parse(string(text), filepath.Dir(path), opts)
}

// parse reads a manifest whose paths start from the folder.
func parse(text, folder string, opts Options) ([]Row, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("this is not text: save the manifest as CSV in UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	// The separator is the one under which a row names the columns.
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		for range maxTitleRows {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			if columns, err := findColumns(cells); err != nil {
				return nil, err
			} else if columns != nil {
				return (&table{folder, opts, cells, columns}).readRows(reader)
			}
		}
	}
	return parseList(text, folder, opts)
}

var notLetters = regexp.MustCompile(`[^\pL\pN]`)

// findColumns returns the place of each column by its preferred name, or nil if the
// cells are not the heading.
func findColumns(cells []string) (map[string]int, error) {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = notLetters.ReplaceAllString(fold(cell), "")
	}
	columns, repeated := map[string]int{}, ""
	for _, aliases := range headings {
		for _, alias := range aliases {
			if at := slices.Index(names, alias); at >= 0 {
				if columns[aliases[0]] = at; slices.Contains(names[at+1:], alias) {
					repeated = alias
				}
				break
			}
		}
	}
	_, hasImage := columns["image"]
	if _, hasLabel := columns["label"]; !hasImage || !hasLabel {
		return nil, nil
	}
	if repeated != "" {
		return nil, fmt.Errorf("two columns are called %q: remove or rename one", repeated)
	}
	return columns, nil
}

type table struct {
	folder  string
	opts    Options
	heading []string
	columns map[string]int
}

func (t *table) readRows(reader *csv.Reader) ([]Row, error) {
	var rows []Row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		remark := strings.HasPrefix(cells[0], "#") && blank(cells[1:]) && !imagefile.HasImageExtension(cells[0])
		if blank(cells) || remark || slices.Equal(cells, t.heading) {
			continue
		}
		row, err := t.row(cells)
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		rows = append(rows, row)
	}
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

// noValue is what R, pandas, databases and people write for an empty cell.
var noValue = []string{"na", "n/a", "#n/a", "nan", "null", "none", "-", `\n`}

func (t *table) row(cells []string) (row Row, err error) {
	if len(cells) > len(t.heading) && !blank(cells[len(t.heading):]) {
		return row, fmt.Errorf("there are %d cells under %d headings: put quotes around a value that holds the separator", len(cells), len(t.heading))
	}
	cell := func(name string) string {
		if at, ok := t.columns[name]; ok && at < len(cells) && !slices.Contains(noValue, fold(cells[at])) {
			return strings.TrimSpace(cells[at])
		}
		return ""
	}
	row = Row{Group: cell("group"), Set: cell("set"), Method: cell("method")}
	if cell("image") == "" {
		return row, errors.New("no image is named: name one, or remove the row")
	}
	switch covers := fold(cell("maskcovers")); covers {
	case "", "target", "both":
		row.MaskCoversBoth = covers == "both"
	default:
		return row, fmt.Errorf("mask_covers is %q, but must be target or both", covers)
	}
	if row.Image, err = resolve(t.folder, cell("image")); err != nil {
		return row, err
	}
	if row.Mask, err = resolve(t.folder, cell("mask")); err != nil {
		return row, err
	}
	row.Forged, err = t.opts.isForged(cell("label"))
	return row, err
}

// resolve returns the path of a file that a manifest in the folder names.
func resolve(folder, name string) (string, error) {
	if strings.ContainsRune(name, '\uFFFD') {
		return "", fmt.Errorf("the name %q is not in UTF-8: save the manifest as CSV in UTF-8", name)
	}
	if name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")); name == "" || filepath.IsAbs(name) {
		return name, nil
	}
	return filepath.Join(folder, name), nil
}

var nameAndLabel = regexp.MustCompile(`^"?(.+?)"?[\s,;]+"?([^\s,;"]+)"?[,;]*$`)

// parseList reads lines of a name and a label without a heading, as in the MICC
// sets' groundtruthDB files.
func parseList(text, folder string, opts Options) ([]Row, error) {
	var rows []Row
	t := table{folder, opts, []string{"image", "label"}, map[string]int{"image": 0, "label": 1}}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		match := nameAndLabel.FindStringSubmatch(line)
		if match == nil || !imagefile.HasImageExtension(match[1]) {
			if len(rows) == 0 {
				return nil, errors.New(`no row names the columns "image" and "label": add that heading`)
			}
			return nil, fmt.Errorf("line %d: expected an image's name and a label", i+1)
		}
		row, err := t.row(match[1:])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}
