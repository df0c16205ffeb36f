package evaluation

import (
	"errors"
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
)

func TestFiguresMatchTextbookValues(t *testing.T) {
	f := Summarise(slices.Concat(
		slices.Repeat([]Outcome{{Forged: true, Flagged: true, Score: 1}}, 81), slices.Repeat([]Outcome{{Forged: true}}, 182),
		slices.Repeat([]Outcome{{}}, 20),
	))
	// Newcombe (1998) gives Wilson's intervals for 81 of 263 and for 0 of 20.
	got := []float64{f.TPRInterval[0], f.TPRInterval[1], f.FPRInterval[0], f.FPRInterval[1], *f.Accuracy, *f.AUC}
	for i, want := range []float64{0.2553, 0.3662, 0, 0.1611, 101.0 / 283, 0.5 + 81.0/263/2} {
		if math.Abs(got[i]-want) > 1e-4 {
			t.Errorf("figure %d is %v, want %v", i, got[i], want)
		}
	}
	if f := Summarise([]Outcome{{}}); f.TPR != nil || f.AUC != nil || f.BetterThanChance || *f.FPR != 0 {
		t.Errorf("one class gives %+v", f)
	}
}

func TestCopiesOfASceneAddNoCertainty(t *testing.T) {
	var few, copies []Outcome
	for i := range 10 {
		o := Outcome{Forged: i < 5, Flagged: i < 3 || i == 9, Scene: fmt.Sprint(i)}
		few, copies = append(few, o), append(copies, slices.Repeat([]Outcome{o}, 50)...)
	}
	if a, b := Summarise(few), Summarise(copies); *a.TPRInterval != *b.TPRInterval || b.BetterThanChance || b.Scenes != 10 {
		t.Errorf("%v and %v, over %d scenes", a.TPRInterval, b.TPRInterval, b.Scenes)
	}
	for i := range copies {
		copies[i].Scene = ""
	}
	if !Summarise(copies).BetterThanChance {
		t.Error("500 independent images are not enough")
	}
}

func TestScansAreScoredByTheirMasks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mask.png")
	if err := os.WriteFile(path, report.MaskPNG(raster.Gray(raster.Bytes{Pix: []uint8{255, 255, 255, 0}, W: 4, H: 1})), 0o644); err != nil {
		t.Fatal(err)
	}
	marks := raster.Gray(raster.Bytes{Pix: []uint8{255, 128, 128, 128}, W: 4, H: 1})
	scan := func(verdict pentimento.Verdict) *pentimento.Result {
		return &pentimento.Result{Verdict: verdict, Width: 4, Height: 1, Mask: marks}
	}
	var f SetFigures
	f.Add(judge(manifest.Row{Forged: true, Mask: path}, scan(pentimento.Tampered), nil))                       // F1 2/4
	f.Add(judge(manifest.Row{Forged: true, Mask: path, MaskCoversBoth: true}, scan(pentimento.Tampered), nil)) // F1 6/7
	f.Add(judge(manifest.Row{Forged: true, Mask: path}, scan(pentimento.Suspicious), nil))
	f.Add(judge(manifest.Row{Forged: true}, scan(pentimento.Tampered), nil))
	f.Add(judge(manifest.Row{}, scan(pentimento.Suspicious), nil))
	f.Add(judge(manifest.Row{}, scan(report.Failed), errors.New("damaged")))
	want := SetFigures{Forged: 4, Found: 3, Masked: 3, Located: 2, F1: f.F1, Untouched: 2, False: 1, Doubt: 1}
	if f != want || math.Abs(*f.F1-(0.5+6.0/7)/3) > 1e-9 {
		t.Errorf("got %+v with F1 %v", f, *f.F1)
	}
	if s := judge(manifest.Row{Forged: true, Mask: path}, &pentimento.Result{Width: 4, Height: 4}, nil); s.Fault == nil || s.F1 != nil {
		t.Errorf("a mask of another shape gives %+v", s)
	}
}

func TestROCIsDrawn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "roc.PNG")
	if err := SaveROC(path, "title", []Outcome{{Forged: true, Score: 1}, {}}); err != nil {
		t.Fatal(err)
	}
	file, _ := os.Open(path)
	defer file.Close()
	if config, err := png.DecodeConfig(file); err != nil || config.Width < 400 {
		t.Errorf("got %v, %v", config, err)
	}
}
