package cli

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
)

// labelledFolder is a working folder of generated images.
type labelledFolder struct{ *testing.T }

func newLabelledFolder(t *testing.T) labelledFolder {
	t.Chdir(t.TempDir())
	return labelledFolder{t}
}

func (f labelledFolder) write(path string, content []byte) {
	if err := atomicfile.WriteBytes(path, content); err != nil {
		f.Fatal(err)
	}
}

// texture writes a scene of blurred noise. Each take of it has a little noise of its own.
func (f labelledFolder) texture(path string, scene, take int, blur float64) {
	random, grain := rand.New(rand.NewPCG(uint64(scene), 0)), rand.New(rand.NewPCG(uint64(scene), uint64(1+take)))
	noise := raster.New[float32](128, 128)
	for i := range noise.Pix {
		noise.Pix[i] = float32(128 + 130*blur*(random.NormFloat64()+0.05*grain.NormFloat64()))
	}
	f.write(path, report.MaskPNG(raster.Gray(raster.ToBytes(raster.Blur(noise, blur)))))
}

// run checks a command's exit status and that it says the phrases, and returns its output.
func (f labelledFolder) run(line string, status int, phrases ...string) string {
	f.Helper()
	var stdout, stderr strings.Builder
	got := Run(f.Context(), strings.Fields(line), nil, &stdout, &stderr)
	for _, phrase := range append(phrases, "") {
		if got != status || !strings.Contains(stdout.String()+stderr.String(), phrase) {
			f.Fatalf("%s: status %d, want %d and %q\n%s%s", line, got, status, phrase, &stdout, &stderr)
		}
	}
	return stdout.String()
}

func (f labelledFolder) evaluate(line string, status int) (result evaluated) {
	f.Helper()
	output := f.run("evaluate --json "+line, status)
	if err := json.Unmarshal([]byte(output), &result); err != nil || strings.Count(output, "\n") != 1 {
		f.Fatalf("%s: %v", output, err)
	}
	return result
}

func TestTrainThenClassify(t *testing.T) {
	f := newLabelledFolder(t)
	for i := range 8 {
		f.texture(fmt.Sprintf("photos/forged/%d.png", i), i, 0, 2)
		f.texture(fmt.Sprintf("photos/untouched/%d.png", i), 10+i, 0, 4)
	}
	f.texture("new/a.png", 20, 0, 2)
	f.texture("new/c.png", 21, 0, 4)
	for _, flags := range []string{"", "--features sift", "--method kl"} {
		f.run("train photos --out out/m --components 2 --folds 3 "+flags, 0, "16 images of 16 scenes", "was right for")
		f.run("classify --model out/m --csv --fail new", 1, filepath.FromSlash("new/a.png,forged,"), filepath.FromSlash("new/c.png,untouched,"))
	}

	f.write("new/b.png", []byte("not an image"))
	f.write("new/flat.png", report.MaskPNG(raster.Gray(raster.New[uint8](64, 64))))
	lines := strings.Split(f.run("classify --model out/m --json new", 2), "\n")
	for i, want := range []string{`"label":"forged"`, `"error":`, `"label":"untouched"`, "too flat"} {
		if !strings.Contains(lines[i], want) {
			t.Errorf("line %d is %s, want %s", i, lines[i], want)
		}
	}
	f.write("photos/forged/bad.png", nil)
	f.run("train photos --out partial --components 2 --folds 2", 2, "bad.png", "Wrote partial")
}

// The labels mean nothing here, so only memorising scenes can get them right.
func TestScenesAreHeldOutByDefault(t *testing.T) {
	f := newLabelledFolder(t)
	var list []byte
	for i := range 48 {
		f.texture(fmt.Sprintf("set/%d.png", i), i/4, i%4, 3)
		list = fmt.Appendf(list, "%d.png\t%d\r\n", i, i/4%2)
	}
	f.write("set/groundtruthDB_2000.txt", list)
	const flags = "set --method fisher --components 2 --folds 4 "
	grouped, random := f.evaluate(flags+"--roc roc.svg", 0), f.evaluate(flags+"--split random", 0)
	if grouped.Scenes != 12 || grouped.BetterThanChance || *random.Accuracy < 0.95 {
		t.Errorf("%d scenes; accuracy %v, and %v at random", grouped.Scenes, *grouped.Accuracy, *random.Accuracy)
	}
	if plot, _ := os.ReadFile("roc.svg"); !strings.Contains(string(plot), "<svg") {
		t.Error("there is no plot")
	}
	f.run("train --out m "+flags, 0, "no better than chance")
	f.run("classify --model m --json set/0.png", 0, "no better than chance", `"better_than_chance":false`)
	f.run("train --out set/groundtruthDB_2000.txt "+flags, 2, "one of the inputs")
	f.run("evaluate --roc set/1.png "+flags, 2, "one of the inputs")
}

func TestEvaluateScanCountsEachSet(t *testing.T) {
	f := newLabelledFolder(t)
	f.texture("a.png", 1, 0, 2)
	f.texture("b.png", 2, 0, 2)
	f.write("m.csv", []byte("set,image,label,mask\none,a.png,1,b.png\none,b.png,0,\ntwo,gone.png,0,\n"))
	result := f.evaluate("m.csv --misses", 2)
	if one, two := result.Sets[0], result.Sets[1]; one.Masked != 1 || one.Found != 0 || one.False != 0 || two.False != 1 || result.Errors != 1 || result.Missed[0] != "a.png" {
		t.Errorf("got %+v", result)
	}
	f.run("evaluate m.csv --sets one", 0, "0/1  0.000", "Accuracy   50.0 %")
}

func TestLabelledCommandsNameWhatIsWrong(t *testing.T) {
	f := newLabelledFolder(t)
	f.texture("a.png", 1, 0, 2)
	f.texture("b.png", 2, 0, 2)
	f.write("two.csv", []byte("image,label\na.png,1\nb.png,0\n"))
	f.write("same.csv", []byte("image,label\na.png,1\nb.png,1\n"))
	f.write("gone.csv", []byte("image,label\nc.png,1\nd.png,0\n"))
	for line, want := range map[string]string{
		"train two.csv":                           "--out",
		"train two.csv --out m":                   "two different scenes",
		"train two.csv --out two.csv":             "one of the inputs",
		"train two.csv --out .":                   "is a folder",
		"train same.csv --out m":                  "same label",
		"train gone.csv --out m":                  "manifest's folder",
		"evaluate gone.csv":                       "manifest's folder",
		"evaluate two.csv --method svm":           "must be one of scan, fisher",
		"evaluate two.csv --roc roc.gif":          ".png, .svg or .pdf",
		"evaluate two.csv --method kl --folds 1":  "at least 2",
		"evaluate two.csv --method kl --only fog": "for --method scan",
		"classify a.png":                          "name a model",
		"classify --model a.png a.png":            "not a model",
	} {
		f.run(line, 2, want)
	}
}
