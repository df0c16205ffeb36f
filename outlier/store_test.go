package outlier

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"flag"
	"fmt"
	"image"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/internal/parts"
)

var update = flag.Bool("update", false, "write the saved sample of the current format")

func sameAfterSaving(t *testing.T, model *Model, m image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	want, _ := model.Judge(m)
	if got, _ := loaded.Judge(m); !reflect.DeepEqual(got, want) {
		t.Errorf("the loaded model scores %v, not %v", got.Score, want.Score)
	}
	return file.Bytes()
}

// strip is a narrow part of a photo, which keeps the saved samples small.
func strip(m *image.RGBA) image.Image { return m.SubImage(image.Rect(0, 16, 64, 48)) }

func strips(count int) (good []image.Image) {
	for i := range count {
		good = append(good, strip(parts.Photo(i, 0)))
	}
	return good
}

func savedSample(t testing.TB, version string) (*Model, []byte) {
	t.Helper()
	file, err := os.ReadFile("testdata/version" + version + ".model")
	if err != nil {
		t.Fatal(err)
	}
	model, err := Load(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return model, file
}

func TestSavedModelsJudgeAsWhenTheyWereSaved(t *testing.T) {
	judged := []image.Image{strip(parts.Stained(parts.Photo(99, 0), stain)), strip(parts.Photo(100, 0)), strip(parts.Photo(101, 0))}
	if *update {
		model, _ := find(t, nil, Options{Reference: Images(strips(20)...)})
		if err := os.WriteFile("testdata/version"+formatVersion+".model", sameAfterSaving(t, model, judged[0]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for version, scores := range map[string][]float64{"1": {22.77, 2.03, 0.48}, "2": {22.77, 2.03, 0.48}} {
		model, _ := savedSample(t, version)
		_, results := find(t, judged, Options{Model: model})
		for i, r := range results {
			if math.Abs(r.Score-scores[i]) > 0.05 || r.Outlier != (i == 0) {
				t.Errorf("format %s: image %d scores %.2f, not %.2f", version, i, r.Score, scores[i])
			}
		}
	}
}

func TestDamagedModelsAreRefused(t *testing.T) {
	_, file := savedSample(t, formatVersion)
	flipped := bytes.Clone(file)
	flipped[len(file)/2] ^= 1
	changed := func(change func(*state)) []byte {
		model, _ := savedSample(t, formatVersion)
		change(&model.state)
		return packed(encoded(t, model))
	}
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "not an outlier model"}, {file[:len(file)-9], "damaged"}, {flipped, "damaged"},
		{bytes.Replace(file, []byte(" 2\n"), []byte(" 3\n"), 1), "upgrade"},
		{changed(func(s *state) { s.Camera.Geometry.Cols += 4 }), "do not fit"},
		{changed(func(s *state) { s.Camera.Outline.H = 1 << 30 }), "do not fit"},
		{changed(func(s *state) { s.Examiner.Memory.Zones[0].Box.Max.X = 1 << 33 }), "do not fit"},
		{changed(func(s *state) { s.Examiner.LowRank.Model.Left.Cols = 1 << 33 }), "do not fit"},
	} {
		if _, err := Load(bytes.NewReader(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v does not say %q", err, c.want)
		}
	}
}

func encoded(t testing.TB, m *Model) []byte {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(m.state); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

// packed gives any content a right checksum, which a fuzzer would never find.
func packed(content []byte) []byte {
	file := bytes.NewBufferString(fmt.Sprintln(formatName, formatVersion))
	w, _ := gzip.NewWriterLevel(file, gzip.NoCompression)
	_, _ = w.Write(content)
	_ = w.Close()
	return file.Bytes()
}

func mustJudge(t *testing.T, model *Model) {
	r, err := model.Judge(parts.Stained(parts.Photo(1, 0), stain))
	if err != nil || r.Map == nil || !(model.Threshold() > 0) {
		t.Errorf("an accepted model cannot judge: %v, threshold %v", err, model.Threshold())
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(encoded(f, &Model{}))
	f.Add(encoded(f, &Model{state{
		Camera: &camera{Method: Auto, Layout: Aligned, Geometry: geometry{8, 8, 4}}, Examiner: &examiner{Cells: &gaussians{}, Memory: &memory{}},
		Calibration: calibrate(make([]evidence, MinImages), true), Rate: DefaultFalseFlagRate,
	}}))
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, file := range [][]byte{content, packed(content)} {
			if model, err := Load(bytes.NewReader(file)); err == nil {
				mustJudge(t, model)
			}
		}
	})
}

// FuzzParts changes one number, length or part of a sound model. Changing bytes at
// random would nearly always hit a weight.
func FuzzParts(f *testing.F) {
	model, _ := savedSample(f, formatVersion)
	contents := [][]byte{encoded(f, model)}
	var scenes []image.Image
	for i := range MinImages {
		scenes = append(scenes, sceneImage(i))
	}
	for _, opts := range []Options{{Reference: Images(scenes...)}, {Reference: Images(strips(MinImages)...), Method: L12DPPCA}} {
		model, _ := find(f, nil, opts)
		contents = append(contents, encoded(f, model))
	}
	for i := range contents {
		f.Add(uint8(i), uint16(2), int64(1)<<33)
	}
	f.Fuzz(func(t *testing.T, which uint8, field uint16, value int64) {
		m := &Model{}
		if err := gob.NewDecoder(bytes.NewReader(contents[int(which)%len(contents)])).Decode(&m.state); err != nil {
			t.Fatal(err)
		}
		all := fieldsOf(reflect.ValueOf(&m.state).Elem())
		switch v := all[int(field)%len(all)]; {
		case v.CanInt():
			v.SetInt(value)
		case v.CanFloat():
			v.SetFloat(math.Float64frombits(uint64(value)))
		case v.Kind() == reflect.Bool:
			v.SetBool(!v.Bool())
		case v.Kind() == reflect.Slice:
			v.SetLen(int(uint64(value) % uint64(v.Len()+1)))
		default:
			v.SetZero()
		}
		if m.try() == nil {
			mustJudge(t, m)
		}
	})
}

// fieldsOf lists what is stored of v, with only the first element of each slice.
func fieldsOf(v reflect.Value) (all []reflect.Value) {
	switch {
	case !v.CanSet():
		return nil
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			all = append(all, fieldsOf(v.Field(i))...)
		}
		return all
	case v.Kind() == reflect.Pointer && !v.IsNil():
		all = fieldsOf(v.Elem())
	case v.Kind() == reflect.Slice && v.Len() > 0:
		all = fieldsOf(v.Index(0))
	}
	return append(all, v)
}
