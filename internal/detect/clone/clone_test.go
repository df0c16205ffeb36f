package clone

import (
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/raster"
)

// Training seeds its pictures from hashes, so these are pictures that it has not seen.
func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 2027)) }

func strongFindings(t *testing.T, subject *detect.Subject) []detect.Finding {
	t.Helper()
	evidence, err := Detector{}.Detect(t.Context(), subject)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(evidence.Findings, func(f detect.Finding) bool { return f.Score < detect.Strong })
}

func overlap(a, b raster.Region) float64 {
	return 2 * float64(a.Overlap(b)) / float64(a.Area()+b.Area())
}

// bothEnds returns the pixel F1 of all that was found against all that was copied.
func bothEnds(found []detect.Finding, copies []forge.Copy) float64 {
	var marked, truth raster.Region
	for _, f := range found {
		marked = marked.Union(f.Source).Union(f.Target)
	}
	for _, c := range copies {
		truth = truth.Union(c.Source).Union(c.Target)
	}
	return overlap(marked, truth)
}

func TestEveryKindOfCopyIsFoundAndOutlined(t *testing.T) {
	for name, c := range map[string]struct {
		recipe  forge.Recipe
		quality int
		noise   float64
		leastF1 float64
	}{
		"moved":             {forge.Recipe{Side: 60}, forge.Lossless, 0, 0.97},
		"moved, JPEG 70":    {forge.Recipe{Side: 60}, 70, 0, 0.9},
		"32 px, JPEG 70":    {forge.Recipe{Side: 32, Square: true}, 70, 0, 0.8},
		"turned":            {forge.Recipe{Side: 70, Change: raster.Rotation(2)}, 70, 0, 0.9},
		"halved":            {forge.Recipe{Side: 100, Change: raster.Scale(0.5, 0.5)}, 70, 0, 0.85},
		"doubled":           {forge.Recipe{Side: 50, Change: raster.Scale(2, 2)}, 70, 0, 0.85},
		"stretched":         {forge.Recipe{Side: 70, Change: raster.Scale(1.3, 0.95)}, 70, 0, 0.85},
		"mirrored":          {forge.Recipe{Side: 60, Change: raster.Scale(-1, 1)}, 70, 0, 0.9},
		"brightened":        {forge.Recipe{Side: 60, Brush: forge.Brush{Brighten: 15}}, 70, 0, 0.9},
		"noisy":             {forge.Recipe{Side: 60}, forge.Lossless, 3, 0.9},
		"pasted five times": {forge.Recipe{Side: 45, Pastes: 5}, 80, 0, 0.85},
	} {
		t.Run(name, func(t *testing.T) {
			rng := seeded(1)
			m := forge.Landscape(rng, 480, 360)
			copies := forge.Clone(rng, m, c.recipe)
			forge.AddNoise(rng, m, c.noise)
			found := strongFindings(t, forge.Saved(m, c.quality))
			if f1 := bothEnds(found, copies); f1 < c.leastF1 || len(found) != len(copies) {
				t.Errorf("%d findings for %d copies, with an F1 of %.2f, want %.2f", len(found), len(copies), f1, c.leastF1)
			}
		})
	}
}

func square(x, y, w, h int) raster.Region { return forge.Rectangle(image.Rect(x, y, x+w, y+h)) }

func TestACopyOfSkyIsFound(t *testing.T) {
	for _, quality := range []int{forge.Lossless, 90} {
		m := forge.Landscape(seeded(2), 600, 450)
		pasted := forge.Paste(m, square(60, 10, 120, 70), raster.Shift(301, 3), forge.Brush{})
		if f1 := bothEnds(strongFindings(t, forge.Saved(m, quality)), []forge.Copy{pasted}); f1 < 0.7 {
			t.Errorf("quality %d: F1 is %.2f", quality, f1)
		}
	}
}

func TestTheSourceIsToldFromTheCopy(t *testing.T) {
	m := forge.Landscape(seeded(3), 480, 360)
	change := raster.Shift(-80, -260).Then(raster.Rotation(20 * math.Pi / 180)).Then(raster.Shift(390, 260))
	pasted := forge.Paste(m, square(40, 220, 80, 80), change, forge.Brush{})
	found := strongFindings(t, forge.Saved(m, 90))
	if len(found) != 1 || found[0].Undirected || overlap(found[0].Target, pasted.Target) < 0.9 {
		t.Fatalf("found %d, want the one copy as the target", len(found))
	}
	if want := "px to its left, turned 20° clockwise."; !strings.HasSuffix(found[0].Summary, want) {
		t.Errorf("the summary is %q, want it to end in %q", found[0].Summary, want)
	}
	if off := (point{80, 260}).through(*found[0].Transform).distance(point{390, 260}); off > 0.2 {
		t.Errorf("the transform is %.2f px off", off)
	}
}

func TestACopyOnTheJPEGGridIsFound(t *testing.T) {
	for _, move := range []image.Point{{200, 40}, {208, 32}, {240, 0}} {
		for _, quality := range []int{93, 75} {
			m := forge.Landscape(seeded(11), 480, 360)
			pasted := forge.Paste(m, square(50, 180, 110, 90), raster.Shift(float64(move.X), float64(move.Y)), forge.Brush{})
			if f1 := bothEnds(strongFindings(t, forge.Saved(m, quality)), []forge.Copy{pasted}); f1 < 0.85 {
				t.Errorf("moved by %v, quality %d: F1 is %.2f", move, quality, f1)
			}
		}
	}
}

func TestMostRepeatedBandsAreFoundInBlots(t *testing.T) {
	const blots = 12
	for _, quality := range []int{forge.Lossless, 90} {
		found := 0
		for seed := range uint64(blots) {
			m, bands := forge.Blot(seeded(12+seed), 800, 560)
			for _, f := range strongFindings(t, forge.Saved(m, quality)) {
				t.Errorf("untouched blot %d, at quality %d: %s", seed, quality, f.Summary)
			}
			move := bands[1][3].Min.Sub(bands[0][0].Min)
			pasted := forge.Paste(m, forge.Rectangle(bands[0][0]), raster.Shift(float64(move.X), float64(move.Y)), forge.Brush{})
			if bothEnds(strongFindings(t, forge.Saved(m, quality)), []forge.Copy{pasted}) >= 0.7 {
				found++
			}
		}
		if t.Logf("quality %d: %d of %d", quality, found, blots); found < blots*2/3 {
			t.Error("too few were found")
		}
	}
}

func TestDecoysAreNotAccused(t *testing.T) {
	for i, decoy := range forge.Decoys {
		for _, quality := range []int{forge.Lossless, 75} {
			for _, f := range strongFindings(t, forge.Saved(decoy.Make(seeded(uint64(i+quality)), 440, 330), quality)) {
				t.Errorf("%s at quality %d: %s", decoy.Name, quality, f.Summary)
			}
		}
	}
}

func TestAnIgnoredEndHidesTheCopy(t *testing.T) {
	rng := seeded(4)
	m := forge.Landscape(rng, 400, 300)
	pasted := forge.Clone(rng, m, forge.Recipe{Side: 50})[0]
	subject := &detect.Subject{Image: m, Ignore: raster.New[uint8](400, 300)}
	pasted.Source.Paint(subject.Ignore, 255)
	if found := strongFindings(t, subject); len(found) > 0 {
		t.Errorf("found: %s", found[0].Summary)
	}
}

func TestTheResultDoesNotDependOnTheCores(t *testing.T) {
	rng := seeded(5)
	m := forge.Landscape(rng, 800, 600)
	forge.Clone(rng, m, forge.Recipe{Side: 90, Pastes: 2, Change: raster.Rotation(1)})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := strongFindings(t, forge.Saved(m, 85))
	runtime.GOMAXPROCS(5)
	if shared := strongFindings(t, forge.Saved(m, 85)); len(alone) == 0 || !reflect.DeepEqual(alone, shared) {
		t.Errorf("%d findings on one core differ from %d on five", len(alone), len(shared))
	}
}

func TestDetectEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Detector{}).Detect(ctx, &detect.Subject{Image: raster.NewImage(64, 64)}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheModelWasTrainedOnTheseCues(t *testing.T) {
	rng := seeded(6)
	m := forge.Landscape(rng, 300, 300)
	forge.Clone(rng, m, forge.Recipe{Side: 60})
	c := Candidates(t.Context(), &detect.Subject{Image: m})[0]
	cues, _ := c.Measure()
	for net, names := range map[*Net][]string{&builtIn().Rank: c.Glance.Names, &builtIn().Photographed.Net: cues.Names, &builtIn().Direct: c.DirectionCues(c.Outline()).Names} {
		if !slices.Equal(net.Cues, names) {
			t.Errorf("the model has %q, the code %q: train again", net.Cues, names)
		}
	}
}

func TestTheForestFindsWhatBruteForceFinds(t *testing.T) {
	const count, width = 3000, 32
	rng, descriptors, sites := seeded(7), make([]uint8, count*width), make([]site, count)
	for i := range descriptors {
		// The second half repeats the first, with noise: each one's nearest is its twin.
		if descriptors[i] = uint8(rng.IntN(250)); i >= count/2*width {
			descriptors[i] = descriptors[i-count/2*width] + uint8(rng.IntN(5))
		}
		sites[i/width] = site{float32(i / width), 0, 0.4}
	}
	right := 0
	for i, found := range findNearest(t.Context(), descriptors, sites, 3) {
		if !slices.IsSorted(found[:]) || len(slices.Compact(slices.Clone(found[:]))) < kept {
			t.Fatalf("the neighbours of %d are %v", i, found)
		}
		if int(found[0].index()) == (i+count/2)%count {
			right++
		}
	}
	if right < count*98/100 {
		t.Errorf("%d of %d found their twins", right, count)
	}
}

func TestChangesAreNamedAsAPersonSeesThem(t *testing.T) {
	for want, m := range map[string]raster.Affine{
		"":                          raster.Shift(5, 9),
		"mirrored":                  raster.Scale(-1, 1),
		"flipped upside down":       raster.Scale(1, -1),
		"turned 30° anticlockwise":  raster.Rotation(-math.Pi / 6),
		"mirrored; scaled to 150 %": raster.Scale(-1.5, 1.5),
		"scaled to 140 % one way and 100 % the other": raster.Scale(1, 1.4),
	} {
		if got := strings.Join(changes(m, 0), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARepeatedPanelIsFoundInAFigure(t *testing.T) {
	rng := seeded(8)
	m, photo := forge.Chart(rng, 760, 440), forge.Landscape(rng, 400, 560)
	for i, at := range []image.Point{{10, 10}, {220, 10}, {10, 230}} {
		forge.Inlay(m, photo.Crop(image.Rect(0, 160, 200, 360).Add(image.Pt(i%2*200, i/2*200))), at)
	}
	pasted := forge.Paste(m, square(220, 10, 200, 200), raster.Shift(0, 220.4), forge.Brush{})
	if f1 := bothEnds(strongFindings(t, forge.Saved(m, 85)), []forge.Copy{pasted}); f1 < 0.85 {
		t.Errorf("F1 is %.2f", f1)
	}
}

func TestAClonedAmountIsKnownByItsPaper(t *testing.T) {
	for _, quality := range []int{forge.Lossless, 90} {
		m := forge.Receipt(seeded(9), 600, 700)
		pasted := forge.Paste(m, square(440, 80, 130, 50), raster.Shift(1, 301), forge.Brush{})
		if f1 := bothEnds(strongFindings(t, forge.Saved(m, quality)), []forge.Copy{pasted}); f1 < 0.8 {
			t.Errorf("quality %d: F1 is %.2f", quality, f1)
		}
	}
}

func TestATiledBackgroundIsNotAccused(t *testing.T) {
	rng := seeded(10)
	m, tile := forge.Page(rng, 700, 500), forge.Landscape(rng, 64, 64).Crop(image.Rect(0, 50, 12, 62))
	for i := range 2 * 4 * 40 {
		forge.Inlay(m, tile, image.Pt(i%2*650+i/2%4*12, i/8*12))
	}
	for _, f := range strongFindings(t, forge.Saved(m, forge.Lossless)) {
		t.Error(f.Summary)
	}
}
