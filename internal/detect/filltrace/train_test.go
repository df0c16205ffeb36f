package filltrace

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

// pairs returns a filled and an untouched sample of each scene.
func pairs(scenes int) (samples []*Sample) {
	for scene := range scenes {
		m, mask, group := ground(uint64(10+scene), 160, 160), raster.New[uint8](160, 160), fmt.Sprint(scene)
		untouched := NewSample(m, group, raster.Bytes{}, Smooth)
		blurDisc(m, image.Pt(50+scene*7%60, 50+scene*23%60), 30).Paint(mask, 255)
		samples = append(samples, NewSample(m, group, mask, Smooth), untouched)
	}
	return samples
}

func TestTrainedModelFindsFillsInOtherScenes(t *testing.T) {
	told := 0
	model, outcomes, err := Train(t.Context(), pairs(9), Options{Steps: 450, Progress: func() { told++ }})
	if err != nil {
		t.Fatal(err)
	}
	if told < Stages-1 || told > Stages {
		t.Errorf("progress was told %d times", told)
	}
	for i, o := range outcomes {
		if filled := i%2 == 0; filled != (o.Score >= detect.Weak) {
			t.Errorf("sample %d scores %.2f when held out", i, o.Score)
		}
	}
	data, err := model.Encode()
	if err != nil {
		t.Fatal(err)
	}
	expectLearned(t, data)
}

func TestTrainingNeedsThreeScenes(t *testing.T) {
	if _, _, err := Train(t.Context(), pairs(2), Options{}); err == nil || !strings.Contains(err.Error(), "3 scenes") {
		t.Errorf("got %v", err)
	}
}

func TestFoldsKeepScenesWhole(t *testing.T) {
	fold, err := deal(pairs(5))
	if want := []int{0, 0, 1, 1, 2, 2, 0, 0, 1, 1}; err != nil || !slices.Equal(fold, want) {
		t.Errorf("got %v, %v", fold, err)
	}
}

func TestScaleMeetsItsRatesOnAnExponentialTail(t *testing.T) {
	rng, peaks := rand.New(rand.NewPCG(1, 1)), make([]float64, 20000)
	for i := range peaks {
		peaks[i] = rng.ExpFloat64()
	}
	s := scaleFor(peaks)
	if weak, strong := math.Log(80*kinds), math.Log(800*kinds); math.Abs(s.Weak-weak) > 0.2 || math.Abs(s.Strong-strong) > 0.4 {
		t.Errorf("got %+v, want %.1f and %.1f", s, weak, strong)
	}
	if few, many := scaleFor(make([]float64, 10)), scaleFor(make([]float64, 5000)); few.Strong <= many.Strong {
		t.Errorf("ten quiet images give %+v, and thousands %+v", few, many)
	}
}

func TestBuiltInModelIsItsOwnEncoding(t *testing.T) {
	data, err := builtIn().Encode()
	if err != nil || !bytes.Equal(data, builtInFile) || len(data) >= MaxFileSize {
		t.Errorf("%d bytes of %d, %v", len(data), len(builtInFile), err)
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	changed := func(at int) []byte {
		data := slices.Clone(builtInFile)
		data[at]++
		return data
	}
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "not a fill model"},
		{[]byte(magic), "cut short"},
		{builtInFile[:len(builtInFile)/2], "cut short"},
		{changed(5000), "damaged"},
		{changed(len(magic)), "format 3"},
	} {
		if _, err := Decode(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// FuzzDecode overwrites a part of a model and mends its checksum.
func FuzzDecode(f *testing.F) {
	f.Add(uint32(len(magic)+2), []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Add(uint32(1000), []byte{0xff, 0xff, 0x7f, 0x7f, 0xff, 0xff, 0x7f, 0x7f})
	f.Add(uint32(len(builtInFile)-100), []byte{1, 2, 3})
	subject := &detect.Subject{Image: ground(8, 64, 64)}
	f.Fuzz(func(t *testing.T, at uint32, patch []byte) {
		data := slices.Clone(builtInFile[:len(builtInFile)-crc32.Size])
		copy(data[int(at)%len(data):], patch)
		model, err := Decode(order.AppendUint32(data, crc32.ChecksumIEEE(data)))
		if err != nil {
			return
		}
		for _, finding := range examine(t, Detector{model}, subject).Findings {
			if !(finding.Score >= 0 && finding.Score <= 1) {
				t.Errorf("a score of %v", finding.Score)
			}
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	for b.Loop() {
		if _, err := Decode(builtInFile); err != nil {
			b.Fatal(err)
		}
	}
}

// The saved models were trained on pairs(9). They fail here if a descriptor or a
// network changes while the format's version does not.
func TestSavedModelsStillFindFills(t *testing.T) {
	for format := 1; format <= version; format++ {
		data, err := os.ReadFile(fmt.Sprintf("testdata/format%d.model", format))
		if err != nil {
			t.Fatal(err)
		}
		expectLearned(t, data)
	}
}

func expectLearned(t *testing.T, data []byte) {
	t.Helper()
	model, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	m := ground(99, 240, 200)
	hole := blurDisc(m, image.Pt(100, 90), 36)
	expectFound(t, examine(t, Detector{model}, &detect.Subject{Image: m}), hole, detect.Strong)
}
