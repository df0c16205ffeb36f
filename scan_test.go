package pentimento

import (
	"bytes"
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/raster"
)

func TestExamplesGetTheirVerdicts(t *testing.T) {
	paths, _ := filepath.Glob("examples/*.jpg")
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		want := Tampered
		if strings.Contains(path, "untouched") {
			want = NoEvidence
		}
		result, err := ScanFile(t.Context(), path, nil)
		if err != nil {
			t.Fatal(err)
		}
		if result.Verdict != want || (result.Mask != nil) != (want == Tampered) || len(result.Findings) > 1 {
			t.Errorf("%s: %s with %+v, want %s", path, result.Verdict, result.Findings, want)
		}
	}
}

func TestAMaskToIgnoreIsFittedOrRefused(t *testing.T) {
	const path = "examples/launch-pad-cloned.jpg"
	half := raster.New[uint8](320, 213)
	for y := range half.H {
		copy(half.Row(y)[190:], slices.Repeat([]uint8{255}, 130))
	}
	result, err := ScanFile(t.Context(), path, &Options{Ignore: raster.Gray(half)})
	if err != nil || result.Verdict != NoEvidence || result.Unexamined[0].Reason != "ignored" {
		t.Errorf("with the copy ignored: %+v, %v", result, err)
	}
	if _, err := ScanFile(t.Context(), path, &Options{Ignore: image.NewGray(image.Rect(0, 0, 99, 99))}); err == nil || !strings.Contains(err.Error(), "another shape") {
		t.Errorf("a square mask gave %v", err)
	}
}

func TestOnlyChoosesDetectorsByName(t *testing.T) {
	m := image.NewGray(image.Rect(0, 0, 8, 8))
	if result, err := ScanImage(t.Context(), m, &Options{Only: []string{" Clone"}}); err != nil || !slices.Equal(result.Detectors, []string{"clone"}) {
		t.Errorf("got %+v, %v", result, err)
	}
	if _, err := ScanImage(t.Context(), m, &Options{Only: []string{"splice"}}); err == nil || !strings.Contains(err.Error(), "choose from clone") {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestScanSaysWhyItFailed(t *testing.T) {
	photo := forge.JPEG(forge.Landscape(rand.New(rand.NewPCG(1, 1)), 64, 64), 90)
	if _, err := Scan(t.Context(), bytes.NewReader(photo[:len(photo)/2]), nil); !errors.Is(err, ErrDamaged) {
		t.Errorf("half a file gave %v", err)
	}
	if _, err := ScanImage(t.Context(), image.NewUniform(image.Black), nil); !errors.Is(err, ErrTooLarge) {
		t.Errorf("an endless image gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Scan(ctx, bytes.NewReader(photo), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled scan gave %v", err)
	}
}

func TestDegenerateImagesAreNotAccused(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	patterns := map[string]func(x, y int) int{
		"blank":        func(_, _ int) int { return 200 },
		"noise":        func(_, _ int) int { return rng.IntN(256) },
		"checkerboard": func(x, y int) int { return 255 * ((x/13 + y/13) % 2) },
		"ramp":         func(x, y int) int { return (x + y/3) / 2 },
	}
	for name, level := range patterns {
		for _, size := range []image.Point{{1, 1}, {1, 50_000}, {50_000, 2}, {33, 700}, {300, 260}} {
			m := image.NewGray(image.Rectangle{Max: size})
			for i := range m.Pix {
				m.Pix[i] = uint8(level(i%size.X, i/size.X))
			}
			result, err := ScanImage(t.Context(), m, nil)
			if err != nil || result.Verdict != NoEvidence {
				t.Errorf("%s of %v: %+v, %v", name, size, result, err)
			}
		}
	}
}
