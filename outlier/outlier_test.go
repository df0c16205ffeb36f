package outlier

import (
	"context"
	"errors"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/internal/parts"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/subspace"
)

var stain = image.Rect(34, 29, 42, 37)

func photos(from, to int, turn float64) (all []image.Image) {
	for i := from; i < to; i++ {
		all = append(all, parts.Photo(i, turn))
	}
	return all
}

func find(t testing.TB, images []image.Image, opts Options) (model *Model, results []Result) {
	t.Helper()
	model, err := Find(t.Context(), Images(images...), opts, func(r Result) error {
		results = append(results, r)
		return r.Err
	})
	if err != nil {
		t.Fatal(err)
	}
	return model, results
}

// expect wants exactly the first images flagged for these kinds, and allows one false flag.
func expect(t *testing.T, results []Result, kinds ...Kind) {
	t.Helper()
	var wrong []string
	for i, r := range results {
		if i < len(kinds) && r.Kind != kinds[i] {
			t.Errorf("image %d scores %.1f for %q, want %s", i, r.Score, r.Reason, kinds[i])
		} else if i >= len(kinds) && r.Outlier {
			wrong = append(wrong, r.Reason)
		}
	}
	if len(wrong) > 1 {
		t.Errorf("good images were flagged: %q", wrong)
	}
}

func TestDefectsAreLocatedInEveryPose(t *testing.T) {
	for layout, turn := range map[Layout]float64{Aligned: 0, Posed: math.Pi} {
		judged := photos(100, 112, turn)
		for _, m := range judged[:3] {
			parts.Stained(m.(*image.RGBA), stain)
		}
		model, results := find(t, judged, Options{Reference: Images(photos(0, 30, turn)...)})
		if model.Layout() != layout {
			t.Errorf("layout %s, want %s", model.Layout(), layout)
		}
		expect(t, results, Defect, Defect, Defect)
		for _, r := range results[:3] {
			full := r.FullMap()
			if !image.Pt(38, 33).In(r.Box) || r.Box.Dx() > 32 || full.GrayAt(38, 33).Y < ThresholdLevel || full.GrayAt(6, 58).Y > ThresholdLevel*3/4 {
				t.Errorf("%s: box %v, level %v on the stain and %v far from it", layout, r.Box, full.GrayAt(38, 33), full.GrayAt(6, 58))
			}
		}
	}
}

// scene is an unrelated picture of discs, of a size that differs with the seed.
func scene(seed int) raster.Floats {
	rng := rand.New(rand.NewPCG(uint64(seed), 9))
	p := raster.New[float32](64+seed%3*16, 80-seed%2*16)
	for disc := range 60 {
		x, y, radius, level := rng.IntN(p.W), rng.IntN(p.H), 3+rng.IntN(14)+200*max(1-disc, 0), float32(20+rng.IntN(210))
		for i := range p.Pix {
			if dx, dy := i%p.W-x, i/p.W-y; dx*dx+dy*dy < radius*radius {
				p.Pix[i] = level + float32(rng.NormFloat64())
			}
		}
	}
	return p
}

func sceneImage(seed int) image.Image { return raster.Gray(raster.ToBytes(scene(seed))) }

func TestDamageAmongUnrelatedImagesIsNamed(t *testing.T) {
	planes, rng := make([]raster.Floats, 50), rand.New(rand.NewPCG(1, 1))
	for i := range planes {
		planes[i] = scene(i)
	}
	planes[0] = raster.Blur(planes[0], 3)
	for k, change := range []func(i int, v float32) float32{
		func(_ int, v float32) float32 { return v + 40*float32(rng.NormFloat64()) },
		func(_ int, v float32) float32 { return v / 10 },
		func(_ int, v float32) float32 { return 230 + v/10 },
		func(i int, v float32) float32 { return []float32{v, 128}[2*i/len(planes[4].Pix)] },
	} {
		for i, v := range planes[1+k].Pix {
			planes[1+k].Pix[i] = change(i, v)
		}
	}
	var images []image.Image
	for _, p := range planes {
		images = append(images, raster.Gray(raster.ToBytes(p)))
	}
	model, results := find(t, images, Options{})
	if model.Layout() != Unrelated {
		t.Errorf("layout %s", model.Layout())
	}
	expect(t, results, Blurred, Noisy, Dark, WashedOut, Blank)
	if reason := results[4].Reason; !strings.HasSuffix(reason, "at the bottom") {
		t.Errorf("the reason %q does not say where", reason)
	}
	sameAfterSaving(t, model, images[0])
}

func speckled(m *image.RGBA, seed int) image.Rectangle {
	rng := rand.New(rand.NewPCG(uint64(seed), 3))
	box := image.Rect(0, 0, 28, 28).Add(image.Pt(8+rng.IntN(20), 8+rng.IntN(20)))
	for i := range 28 * 28 {
		m.Set(box.Min.X+i%28, box.Min.Y+i/28, color.Gray{uint8(255 * rng.IntN(2))})
	}
	return box
}

func TestAQuarterOfOutliersAreFoundAndRepaired(t *testing.T) {
	images, boxes := photos(0, 40, 0), make([]image.Rectangle, 10)
	for i := range boxes {
		boxes[i] = speckled(images[i].(*image.RGBA), i)
	}
	_, results := find(t, images, Options{Restore: true})
	expect(t, results, slices.Repeat([]Kind{Defect}, len(boxes))...)
	for i, box := range boxes {
		if results[i].Repair == nil {
			t.Fatalf("image %d has no repair", i)
		}
		fill, mask := results[i].Repair.Patch()
		clean, off, strays := parts.Photo(i, 0), 0.0, 0
		for k, mark := range mask.Pix {
			at := image.Pt(k%parts.Side, k/parts.Side)
			if at.In(box) && mark == 0 {
				t.Fatalf("image %d: %v is not repaired, in a box %v", i, at, box)
			}
			if !at.In(box.Inset(-3)) && mark != 0 {
				strays++
			}
			if at.In(box) {
				off += math.Abs(float64(fill.Y[k]) - float64(color.GrayModel.Convert(clean.At(at.X, at.Y)).(color.Gray).Y))
			}
		}
		if off /= 28 * 28; off > 20 || strays > 28*28/5 {
			t.Errorf("image %d: the repair is %.1f levels off, and takes %d pixels more than 3 from the box", i, off, strays)
		}
	}
}

func TestImagesWithoutEdgesAreNotMoved(t *testing.T) {
	rng, images := rand.New(rand.NewPCG(4, 4)), make([]image.Image, 40)
	for i := range images {
		m := image.NewGray(image.Rect(0, 0, 24, 24))
		for k := range m.Pix {
			m.Pix[k] = uint8(5*(k%24) + 3*(k/24) + rng.IntN(16))
		}
		images[i] = m
	}
	_, results := find(t, images, Options{})
	expect(t, results)
}

func TestThePapersMethodAlone(t *testing.T) {
	images := photos(0, 20, 0)
	speckled(images[0].(*image.RGBA), 0)
	model, results := find(t, images, Options{Method: L12DPPCA})
	expect(t, results, Defect)
	sameAfterSaving(t, model, images[0])
}

func TestCopiesDoNotVouchForEachOther(t *testing.T) {
	bad := parts.Stained(parts.Photo(99, 0), stain)
	_, results := find(t, append(slices.Repeat([]image.Image{bad}, 20), photos(0, 20, 0)...), Options{})
	expect(t, results, slices.Repeat([]Kind{Defect}, 20)...)
}

func TestNeitherThreadsNorOrderChangeAResult(t *testing.T) {
	images := photos(0, 12, 0)
	run := func(threads int) []Result {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		_, results := find(t, images, Options{})
		for i := range results {
			results[i].Index = 0
		}
		return results
	}
	first := run(1)
	slices.Reverse(images)
	if slices.Reverse(first); !reflect.DeepEqual(first, run(4)) {
		t.Error("the results differ")
	}
}

func TestFlatAndTinyImagesGetScores(t *testing.T) {
	var images []image.Image
	for i := range 12 {
		m := image.NewGray(image.Rect(0, 0, 1+i%3*i, 1+i%2*40))
		for k := range m.Pix {
			m.Pix[k] = uint8(i * 255 / 11)
		}
		images = append(images, m)
	}
	for _, method := range []Method{Auto, L12DPPCA} {
		_, results := find(t, images, Options{Method: method})
		for _, r := range results {
			if math.IsNaN(r.Score) || math.IsInf(r.Score, 0) || r.FullMap().Rect != images[r.Index].Bounds() {
				t.Errorf("%s, image %d: score %v, map %v", method, r.Index, r.Score, r.FullMap().Rect)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	few, ignore := photos(0, 9, 0), func(Result) error { return nil }
	_, err := Find(t.Context(), Images(append(few, few[0], nil)...), Options{}, ignore)
	if !errors.Is(err, ErrTooFew) || !strings.HasSuffix(err.Error(), "(found: 9; exact copies: 1; unreadable: 1)") {
		t.Errorf("too few: %v", err)
	}
	for want, opts := range map[string]Options{"method": {Method: "pca"}, "rate": {FalseFlagRate: math.NaN()}} {
		if _, err := Find(t.Context(), Images(few...), opts, ignore); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v does not mention the %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, Images(few...), Options{}, ignore); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestTheRateOfFalseFlagsIsKept(t *testing.T) {
	const rate, trials = 0.02, 200
	rng := rand.New(rand.NewPCG(1, 2))
	for i, count := range []int{MinImages, 20, 50, 300, MinImages, 20, 50, 300} {
		flagged, trusted := 0.0, i < 4
		for range trials {
			found := make([]evidence, count)
			for k := range found {
				found[k].values[localTest] = rng.NormFloat64()
			}
			c := calibrate(found, trusted)
			limit := c.Tests[localTest].Usual + c.threshold(rate)*c.Tests[localTest].Spread
			flagged += math.Erfc(limit/math.Sqrt2) / 2 / trials
		}
		if flagged > 1.2*rate || flagged < rate/5 {
			t.Errorf("from %d images (trusted: %v), %.4f are flagged at a rate of %v", count, trusted, flagged, rate)
		}
	}
}

func TestNearestAgreesWithBruteForce(t *testing.T) {
	rng, cells := rand.New(rand.NewPCG(3, 3)), simd.NewMatrix(depth+1, 70)
	for i := range cells.Data {
		if cells.Data[i] = 1; i < depth*cells.Cols {
			cells.Data[i] = float32(rng.NormFloat64())
		}
	}
	whitened, z := cells, zone{Box: image.Rect(0, 0, 10, 7)}
	z.learn(whitened, 55, rng)
	for cell, got := range (&memory{[]zone{z}}).distances(whitened, 10) {
		want := math.Inf(1)
		for entry := range slices.Chunk(z.Entries, depth+1) {
			squares := 1.0
			for d, v := range entry[:depth] {
				squares += math.Pow(float64(whitened.At(d, cell)+v/2), 2)
			}
			want = min(want, math.Sqrt(squares))
		}
		if math.Abs(float64(got)-want) > 1e-3 {
			t.Errorf("cell %d is %v from the nearest, not %v", cell, want, got)
		}
	}
}

func TestEmbedPutsAnOccludedImageNearItself(t *testing.T) {
	occluded := parts.Stained(parts.Photo(3, 1), image.Rect(2, 2, 8, 8))
	var rows [][]float32
	opts := EmbedOptions{Method: subspace.L12DPPCA, Rank: 6, Reference: Images(photos(0, 12, 1)...)}
	err := Embed(t.Context(), Images(occluded, parts.Photo(3, 1), parts.Photo(4, 1)), opts, func(e Embedding) error {
		rows = append(rows, e.Features)
		return e.Err
	})
	if err != nil || len(rows[0]) != 36 {
		t.Fatal(err, len(rows))
	}
	apart := func(a, b []float32) (sum float32) {
		for i := range a {
			sum += (a[i] - b[i]) * (a[i] - b[i])
		}
		return sum
	}
	if near, far := apart(rows[0], rows[1]), apart(rows[0], rows[2]); near > far/100 {
		t.Errorf("%v from itself, %v from another", near, far)
	}
}
