package cli

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio"
	"gonum.org/v1/gonum/mat"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/parts"
	"github.com/pentimento/pentimento/internal/raster"
)

const goodParts = 14

var partStain = image.Rect(34, 29, 42, 37)

// enterParts works in a folder with good/ and new/, where new/bad.png has a stain.
func enterParts(t *testing.T) {
	t.Chdir(t.TempDir())
	save := func(path string, m image.Image) {
		var file bytes.Buffer
		_ = png.Encode(&file, m)
		if err := atomicfile.WriteBytes(path, file.Bytes()); err != nil {
			t.Fatal(err)
		}
	}
	for i := range goodParts {
		save(fmt.Sprintf("good/%02d.png", i), parts.Photo(i, 0))
	}
	save("new/bad.png", parts.Stained(parts.Photo(50, 0), partStain))
	save("new/fine.png", parts.Photo(51, 0))
}

func runOnParts(t *testing.T, status int, line string) (stdout, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	if got := Run(t.Context(), strings.Fields(line), nil, &out, &messages); got != status {
		t.Fatalf("%s: status %d, want %d\n%s%s", line, got, status, &out, &messages)
	}
	return out.String(), messages.String()
}

func TestOutliersSavesAModelAndJudgesByIt(t *testing.T) {
	enterParts(t)
	runOnParts(t, 0, "outliers --reference good --save parts.model")
	if text, _ := runOnParts(t, 1, "outliers --model parts.model --fail --out new new"); !strings.Contains(text, "a local defect") ||
		!strings.Contains(text, "2 images: 1 outlier.") || !strings.Contains(text, "are aligned") {
		t.Errorf("the text is\n%s", text)
	}
	for _, name := range []string{"contact-sheet.jpg", "scores.svg", "outliers.csv", "report.html"} {
		if info, err := os.Stat(filepath.Join("new", name)); err != nil || info.Size() == 0 {
			t.Errorf("%s was not written: %v", name, err)
		}
	}

	whole, _ := os.ReadFile("new/fine.png")
	_ = os.WriteFile("new/cut.png", whole[:200], 0o644)
	lines, _ := runOnParts(t, 2, "outliers --model parts.model --json --maps maps --out new new")
	var got []string
	for line := range strings.Lines(lines) {
		var r struct {
			Path, Map, Problem string
			Outlier            bool
		}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		if file, err := imagefile.Open(r.Map); err == nil {
			r.Map = fmt.Sprint(file.Image.Y.W, file.Image.Y.Row(33)[38] > 128)
		}
		got = append(got, fmt.Sprint(filepath.Base(r.Path), " ", r.Outlier, " ", r.Map, r.Problem))
	}
	if want := "bad.png true 64 true; cut.png false damaged; fine.png false 64 false"; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCollectionCommandsNameWhatIsWrong(t *testing.T) {
	enterParts(t)
	_ = os.Mkdir("empty", 0o755)
	for line, want := range map[string]string{
		"outliers":                              "name a folder",
		"outliers new":                          "at least 10 different images",
		"outliers --reference new good":         "at least 10 different reference images",
		"outliers --reference empty good":       "no images in empty",
		"outliers --save new/fine.png good":     "is no outlier model",
		"outliers --model new/fine.png good":    "not an outlier model",
		"outliers --false-flag-rate 5 good":     "such as 1%",
		"outliers --method pca good":            "l1-2dppca",
		"embed --out new/fine.png good":         ".npy or .csv",
		"embed --rank 0 good":                   "from 1 to 64",
		"restore good":                          "--out",
		"outliers --reference nowhere good new": "nowhere",
	} {
		if _, message := runOnParts(t, 2, line); !strings.Contains(message, want) {
			t.Errorf("%s: %q does not say %q", line, message, want)
		}
	}
}

func TestEmbedWritesTheSameNumbersBothWays(t *testing.T) {
	enterParts(t)
	text, _ := runOnParts(t, 0, "embed --rank 3 good")
	runOnParts(t, 0, "embed --rank 3 --out f.npy good")
	rows, _ := csv.NewReader(strings.NewReader(text)).ReadAll()
	file, _ := os.ReadFile("f.npy")
	var matrix mat.Dense
	if err := npyio.Read(bytes.NewReader(file), &matrix); err != nil {
		t.Fatal(err)
	}
	if r, c := matrix.Dims(); r != goodParts || c != 9 || rows[3][2] != fmt.Sprint(float32(matrix.At(2, 1))) {
		t.Errorf("a matrix of %d × %d with %v, beside the row %v", r, c, matrix.At(2, 1), rows[3])
	}
	if names, _ := os.ReadFile("f.paths.csv"); strings.Fields(string(names))[3] != rows[3][0] {
		t.Errorf("the paths are\n%s", names)
	}
}

func TestRestoreChangesOnlyWhatItMarks(t *testing.T) {
	enterParts(t)
	runOnParts(t, 0, "restore --reference good --out fixed new")
	written, _ := filepath.Glob("fixed/*")
	if len(written) != 2 {
		t.Fatalf("wrote %v, want a mask and an image", written)
	}
	mask, _ := imagefile.OpenMask(written[0])
	after := channelsOf(t, written[1])
	before := channelsOf(t, "new/bad.png")
	clean := imagefile.Channels(parts.Photo(50, 0))
	for c := range before {
		for i, mark := range mask.Pix {
			at, off := image.Pt(i%parts.Side, i/parts.Side), int(after[c].Pix[i])-int(clean[c].Pix[i])
			if mark == 0 && after[c].Pix[i] != before[c].Pix[i] || at.In(partStain) && max(off, -off) > 30 {
				t.Fatalf("channel %d at %v: %d became %d under a mask of %d", c, at, before[c].Pix[i], after[c].Pix[i], mark)
			}
		}
	}
}

func channelsOf(t *testing.T, path string) []raster.Bytes {
	t.Helper()
	data, _ := os.ReadFile(path)
	channels, err := imagefile.DecodeChannels(data)
	if err != nil {
		t.Fatal(err)
	}
	return channels
}
