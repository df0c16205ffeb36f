package classifier

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/hybrid"
	"github.com/pentimento/pentimento/internal/raster"
)

func scene(seed uint64, blur float64) raster.Floats {
	random, noise := rand.New(rand.NewPCG(seed, 1)), raster.New[float32](240, 200)
	for i := range noise.Pix {
		noise.Pix[i] = 128 + float32(130*blur*random.NormFloat64())
	}
	return raster.Blur(noise, blur)
}

func example(t testing.TB, features Features, grey raster.Floats, group string) hybrid.Example {
	descriptors, err := features.Describe(t.Context(), raster.ToBytes(grey))
	if err != nil {
		t.Fatal(err)
	}
	return hybrid.Example{Descriptors: descriptors, Group: group}
}

func TestScenesSurviveCroppingScalingAndTurning(t *testing.T) {
	for _, features := range []Features{SURF, SIFT} {
		first, turned := scene(1, 3), raster.New[float32](240, 200)
		raster.Warp(turned, scene(2, 3), raster.Shift(-120, -100).Then(raster.Rotation(2)).Then(raster.Shift(120, 100)))
		examples := []hybrid.Example{
			example(t, features, first, ""),
			example(t, features, scene(2, 3), ""),
			example(t, features, first.Crop(image.Rect(50, 30, 240, 180)), ""),
			example(t, features, scene(3, 3), "given"),
			example(t, features, raster.Resize(first, 180, 150), ""),
			example(t, features, turned, ""),
			example(t, features, scene(4, 3), "given"),
			example(t, features, scene(5, 3), ""),
		}
		if err := GroupScenes(t.Context(), examples); err != nil {
			t.Fatal(err)
		}
		const want = "abacabcd"
		for i := range examples {
			for j := range i {
				if same := examples[i].Group == examples[j].Group; same != (want[i] == want[j]) {
					t.Errorf("%s: images %d and %d in one scene: %v", features, j, i, same)
				}
			}
		}
	}
}

func TestFlatImagesAreRefused(t *testing.T) {
	for _, features := range []Features{SURF, SIFT} {
		for _, flat := range []raster.Bytes{raster.New[uint8](1, 1), raster.New[uint8](1100, 1000), raster.New[uint8](2<<20, 1)} {
			if _, err := features.Describe(t.Context(), flat); !errors.Is(err, ErrFeatureless) {
				t.Errorf("%s on %d × %d gives %v", features, flat.W, flat.H, err)
			}
		}
	}
}

// savedModel was trained to call scenes with a blur of 2 forged, and those with 4 untouched.
const savedModel = "testdata/format1.model"

func TestSavedModelStillDecidesTheSame(t *testing.T) {
	model, err := Load(savedModel)
	if err != nil {
		t.Fatal(err)
	}
	got, err := model.Classifier.Predict(example(t, SURF, scene(90, 2), "").Descriptors, example(t, SURF, scene(91, 4), "").Descriptors)
	if err != nil || got[0].Probability < 0.8 || got[1].Probability > 0.2 || !model.HeldOut.BetterThanChance {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDamagedAndNewerModelsAreRefused(t *testing.T) {
	data, _ := os.ReadFile(savedModel)
	flipped := bytes.Clone(data)
	flipped[len(data)/2] ^= 1
	for content, want := range map[string]string{
		"":                         "not a model",
		"\x89PNG":                  "not a model",
		string(data[:40]):          "damaged",
		string(data[:len(data)-1]): "damaged",
		string(flipped):            "damaged",
		strings.Replace(string(data), "classifier 1", "classifier 2", 1): "update Pentimento",
	} {
		if _, err := read(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d bytes give %v, want %q", len(content), err, want)
		}
	}
}

// FuzzRead gives every file its right checksum, which a fuzzer would never find.
func FuzzRead(f *testing.F) {
	data, _ := os.ReadFile(savedModel)
	f.Add(data[:len(data)-sha256.Size])
	f.Fuzz(func(t *testing.T, content []byte) {
		digest := sha256.Sum256(content)
		model, err := read(bytes.NewReader(slices.Concat(content, digest[:])))
		if err != nil {
			return
		}
		set := bggmm.Samples{Values: make([]float32, model.Features.Length()), Dim: model.Features.Length()}
		if _, err := model.Classifier.Predict(set); err != nil || model.HeldOut.Accuracy == nil {
			t.Errorf("an accepted model cannot classify: %v, accuracy %v", err, model.HeldOut.Accuracy)
		}
	})
}
