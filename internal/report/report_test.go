package report

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/raster"
)

func TestRecordsKeepAnyPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		record := Failure(string(rapid.SliceOfN(rapid.Byte(), 1, 9).Draw(t, "path")), errors.New("cause"))
		if rapid.Bool().Draw(t, "in a document") {
			record.Place = Place{File: record.Path, Page: 2, Parts: 2}
			record.Path += "#page=2"
		}
		var line bytes.Buffer
		if err := record.WriteJSON(&line); err != nil || bytes.Count(line.Bytes(), []byte("\n")) != 1 {
			t.Fatalf("%q, %v", line.String(), err)
		}
		if got, err := ParseRecord(line.Bytes()); err != nil || !reflect.DeepEqual(got, record) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	var out strings.Builder
	if _, err := NewTable(&out, "=SUM(A1)", " @x", "-1+2", "-0.5", "+Inf", `a,"b"`, ""); err != nil {
		t.Fatal(err)
	}
	if want := `'=SUM(A1),' @x,'-1+2,-0.5,'+Inf,"a,""b""",` + "\n"; out.String() != want {
		t.Errorf("got %s", out.String())
	}
	for _, record := range []Record{{}, Failure("a", errors.New("cause"))} {
		if len(record.Cells()) != len(ScanColumns) {
			t.Errorf("%q does not fit the heading", record.Cells())
		}
	}
}

func TestTextStaysTextInATerminal(t *testing.T) {
	record := Record{Path: "é\x1b[2J\n\u202e\xff.jpg", Result: pentimento.Result{
		Verdict: pentimento.Suspicious, Score: 0.899,
		Findings: []pentimento.Finding{{Detector: "clone", Box: pentimento.Box{4, 5, 6, 7}, Summary: "An area is a copy."}},
		Context:  []pentimento.Fact{{Name: "camera", Value: "\x07X1"}},
	}}
	var out strings.Builder
	if err := record.WriteText(&out, Style{Width: 44}, false); err != nil {
		t.Fatal(err)
	}
	want := `suspicious   é\x1b[2J\n\u202e\xff.jpg  score 0.89
             1. An area is a copy. [clone,
                at x 4, y 5]
             camera: \aX1
`
	if out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}

func TestEveryDetectorIsDescribed(t *testing.T) {
	for _, name := range pentimento.Detectors() {
		if Sought[name] == "" {
			t.Errorf("nothing says what %s looks for", name)
		}
	}
}

func TestProgressTellsRateAndTimeLeft(t *testing.T) {
	if got := describeProgress(50, 400, 20*time.Second); got != "50 of 400, 2.5 a second, 2m20s left" {
		t.Error(got)
	}
}

func TestMaskPNGIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mask := image.NewGray(image.Rect(0, 0, rapid.IntRange(1, 20).Draw(t, "w"), rapid.IntRange(1, 20).Draw(t, "h")))
		mask.Pix = rapid.SliceOfN(rapid.Byte(), len(mask.Pix), len(mask.Pix)).Draw(t, "levels")
		if got, err := png.Decode(bytes.NewReader(MaskPNG(mask))); err != nil || !reflect.DeepEqual(got, mask) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestOverlayMarksBothEndsAtAnySize(t *testing.T) {
	for _, unit := range []int{1, 30} {
		photo := &raster.Image{Y: raster.New[uint8](80*unit, 40*unit)}
		photo.Cb = raster.Bytes{Pix: bytes.Repeat([]byte{128}, len(photo.Y.Pix)), W: photo.Y.W, H: photo.Y.H}
		photo.Cr = photo.Cb
		source, target := pentimento.Box{10 * unit, 10 * unit, 20 * unit, 20 * unit}, pentimento.Box{50 * unit, 10 * unit, 20 * unit, 20 * unit}
		mask := image.NewGray(photo.Bounds())
		for i := range 400 * unit * unit {
			x, y := i%(20*unit), i/(20*unit)
			mask.SetGray(source[0]+x, source[1]+y, color.Gray{pentimento.MaskSource})
			mask.SetGray(target[0]+x, target[1]+y, color.Gray{pentimento.MaskAltered})
		}
		overlay := Overlay(photo, &pentimento.Result{Verdict: pentimento.Tampered, Mask: mask, Findings: []pentimento.Finding{{Box: target, Source: &source}}})
		at := func(x, y int) color.RGBA { return overlay.RGBAAt(x*overlay.Rect.Dx()/80, y*overlay.Rect.Dx()/80) }
		for place, ok := range map[string]bool{
			"source's outline": at(30, 25) == SourceColour, "copy's outline": at(70, 25) == AlteredColour,
			"copy": at(60, 26).R > at(60, 26).B, "arrow": at(40, 20).G == 255, "rest": at(40, 35) == color.RGBA{A: 255},
		} {
			if !ok {
				t.Errorf("at %d px across, the %s has the wrong colour", photo.Y.W, place)
			}
		}
	}
}
