package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pentimento/pentimento/internal/raster"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", path))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode(t testing.TB, data []byte) *File {
	t.Helper()
	file, err := Decode(data)
	if err != nil && strings.Contains(err.Error(), "built without HEIC") {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func encodePNG(t testing.TB, m image.Image) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := png.Encode(&out, m); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// withChunk adds a chunk after a PNG file's header.
func withChunk(file []byte, name, content string) []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), name+content...)
	return slices.Concat(file[:33], binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])), file[33:])
}

// withSegment adds a segment at the start of a JPEG file.
func withSegment(file []byte, marker byte, content string) []byte {
	return slices.Concat(file[:2], binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(content)+2)), []byte(content), file[2:])
}

func orientationEXIF(value int) string {
	return "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(rune(value)) + "\x00\x00\x00\x00\x00\x00"
}

// meanError is infinite for planes of different sizes.
func meanError(a, b raster.Bytes) (sum float64) {
	if a.W != b.W || a.H != b.H {
		return math.Inf(1)
	}
	for i := range a.Pix {
		sum += math.Abs(float64(a.Pix[i]) - float64(b.Pix[i]))
	}
	return sum / float64(len(a.Pix))
}

func fixtures(t testing.TB, folder string) []string {
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*"))
	if len(paths) == 0 {
		t.Fatal("no fixtures in", folder)
	}
	for i, path := range paths {
		paths[i] = folder + "/" + filepath.Base(path)
	}
	return paths
}

func TestOnePictureHoweverSaved(t *testing.T) {
	for folder, tolerance := range map[string]float64{"exact": 0, "near": 2.5} {
		for _, path := range fixtures(t, folder) {
			t.Run(path, func(t *testing.T) {
				name, variant, _ := strings.Cut(filepath.Base(path), "-")
				got, want := decode(t, read(t, path)), decode(t, read(t, name+".png"))
				for i, plane := range got.Image.Planes() {
					if e := meanError(plane, want.Image.Planes()[i]); e > tolerance {
						t.Errorf("plane %d (%d × %d) is off by %.2f levels", i, plane.W, plane.H, e)
					}
				}
				frames := 1
				if strings.Contains(variant, "frames") {
					frames = int(variant[0] - '0')
				}
				if got.MoreFrames != frames-1 {
					t.Errorf("%d more frames, want %d", got.MoreFrames, frames-1)
				}
			})
		}
	}
}

func TestChannelsAreExact(t *testing.T) {
	want, _ := png.Decode(bytes.NewReader(read(t, "colour.png")))
	got, err := DecodeChannels(read(t, "exact/colour-12in16.png"))
	if err != nil || len(got) != 3 {
		t.Fatal(len(got), err)
	}
	for i := range got[0].Pix {
		if c := (color.RGBA{got[0].Pix[i], got[1].Pix[i], got[2].Pix[i], 255}); c != want.At(i%got[0].W, i/got[0].W) {
			t.Fatalf("pixel %d is %v", i, c)
		}
	}
	if grey, _ := DecodeChannels(read(t, "exact/grey-as-colour.png")); len(grey) != 1 {
		t.Errorf("a grey picture has %d channels", len(grey))
	}
}

func TestOrientations(t *testing.T) {
	stored := encodePNG(t, &image.Gray{Pix: []byte("abcdef"), Stride: 3, Rect: image.Rect(0, 0, 3, 2)})
	for value, want := range []string{"abcdef", "abcdef", "cbafed", "fedcba", "defabc", "adbecf", "daebfc", "fcebda", "cfbead", "abcdef"} {
		if got := decode(t, withChunk(stored, "eXIf", orientationEXIF(value))).Image.Y; string(got.Pix) != want {
			t.Errorf("orientation %d gives %s, want %s", value, got.Pix, want)
		}
	}
}

func TestQuantiserAsDisplayed(t *testing.T) {
	var out bytes.Buffer
	if err := jpeg.Encode(&out, image.NewGray(image.Rect(0, 0, 21, 11)), &jpeg.Options{Quality: 50}); err != nil {
		t.Fatal(err)
	}
	// In table K.1, the step right of the first is 11 and the one below it 12.
	for value, want := range map[int][4]int{1: {11, 12, 0, 0}, 3: {11, 12, 5, 3}, 6: {12, 11, 3, 0}, 8: {12, 11, 0, 5}} {
		q := decode(t, withSegment(out.Bytes(), 0xe1, "Exif\x00\x00"+orientationEXIF(value))).JPEG
		if got := [4]int{int(q.Steps[1]), int(q.Steps[8]), q.GridX, q.GridY}; got != want {
			t.Errorf("orientation %d gives steps and grid %v, want %v", value, got, want)
		}
	}
}

func TestTrailingDataIsOrdinary(t *testing.T) {
	for _, path := range []string{"near/colour-2x2.jpg", "colour.png"} {
		plain := read(t, path)
		if !reflect.DeepEqual(decode(t, plain), decode(t, slices.Concat(plain, []byte("\x00\x00\x00\x18ftypmp42\xff\xd8\xff")))) {
			t.Errorf("a motion photo's video changes %s", path)
		}
	}
}

func TestAGIFFrameLiesOnItsScreen(t *testing.T) {
	var out bytes.Buffer
	frame := image.NewPaletted(image.Rect(1, 0, 2, 1), color.Palette{color.Black})
	if err := gif.EncodeAll(&out, &gif.GIF{Image: []*image.Paletted{frame}, Delay: []int{0}, Config: image.Config{Width: 3, Height: 1}}); err != nil {
		t.Fatal(err)
	}
	if got := decode(t, out.Bytes()).Image.Y.Pix; !bytes.Equal(got, []byte{255, 0, 255}) {
		t.Errorf("got %v", got)
	}
}

func TestWidenedLevelsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// An odd level tells 12 bits from dark 14 or 16; the picture may be dark itself.
		levels := append(rapid.SliceOfN(rapid.Uint8Max(rapid.Uint8().Draw(t, "brightest")), 1, 40).Draw(t, "levels"), 33, 34, 35)
		widen := rapid.SampledFrom([]func(int) int{
			func(v int) int { return v }, func(v int) int { return v * 257 }, func(v int) int { return v << 8 },
			func(v int) int { return v << 4 }, func(v int) int { return v * 4095 / 255 },
			func(v int) int { return (v*4095 + 127) / 255 }, func(v int) int { return v << 6 },
		}).Draw(t, "widen")
		m := image.NewGray16(image.Rect(0, 0, len(levels), 1))
		for x, v := range levels {
			m.SetGray16(x, 0, color.Gray16{uint16(widen(int(v)))})
		}
		if got := FromImage(m).Y.Pix; !bytes.Equal(got, levels) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestSensorLevelsFillTheRange(t *testing.T) {
	m := image.NewGray16(image.Rect(0, 0, 4096, 1))
	for x := range 4096 {
		m.SetGray16(x, 0, color.Gray16{uint16(x)})
	}
	if got := FromImage(m).Y.Pix; got[0] != 0 || got[2048] != 128 || got[4095] != 255 {
		t.Errorf("12 bits become %d, %d, %d", got[0], got[2048], got[4095])
	}
}

func TestChromaIsInterpolated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ratio := image.YCbCrSubsampleRatio(rapid.IntRange(0, 5).Draw(t, "ratio"))
		m := image.NewYCbCr(image.Rect(0, 0, rapid.IntRange(1, 90).Draw(t, "w"), rapid.IntRange(1, 7).Draw(t, "h")), ratio)
		m.Cb = rapid.SliceOfN(rapid.Byte(), len(m.Cb), len(m.Cb)).Draw(t, "cb")
		step, got := chromaSteps[ratio], FromImage(m).Cb
		sample := func(x, y float64) float64 {
			return float64(m.Cb[min(max(int(y), 0), len(m.Cb)/m.CStride-1)*m.CStride+min(max(int(x), 0), m.CStride-1)])
		}
		for i, level := range got.Pix {
			x, y := (float64(i%got.W)+0.5)/float64(step.X)-0.5, (float64(i/got.W)+0.5)/float64(step.Y)-0.5
			left, top := math.Floor(x), math.Floor(y)
			row := func(y float64) float64 { return (left+1-x)*sample(left, y) + (x-left)*sample(left+1, y) }
			if want := (top+1-y)*row(top) + (y-top)*row(top+1); math.Abs(float64(level)-want) > 0.55 {
				t.Fatalf("pixel %d is %d, want %.2f", i, level, want)
			}
		}
	})
}

func TestPartOfAnImage(t *testing.T) {
	whole, _ := png.Decode(bytes.NewReader(read(t, "colour.png")))
	part := image.Rect(3, 5, 20, 30)
	if got := FromImage(whole.(*image.RGBA).SubImage(part)); !reflect.DeepEqual(got.Cr, FromImage(whole).Cr.Crop(part)) {
		t.Error("a sub-image differs from the same part of the whole")
	}
}

func TestPNMWhoseFirstPixelLooksLikeSpace(t *testing.T) {
	for _, header := range []string{"P5 3 1 255\n", "P5\r\n# made on Windows\r\n3 1\r\n255\r\n"} {
		if got := decode(t, []byte(header+"\n \t")).Image.Y.Pix; string(got) != "\n \t" {
			t.Errorf("after %q: %q", header, got)
		}
	}
}

func TestErrorsNameTheirKind(t *testing.T) {
	photo, plain := read(t, "near/colour-2x2.jpg"), read(t, "colour.png")
	huge := slices.Clone(photo)
	copy(huge[bytes.Index(huge, []byte{0xff, markerBaseline})+5:], "\xff\xff\xff\xff")
	arithmetic := bytes.Replace(photo, []byte{0xff, markerBaseline}, []byte{0xff, 0xc9}, 1)
	flipped := slices.Clone(plain)
	flipped[len(flipped)/2] ^= 0x10
	for i, c := range []struct {
		data  string
		kind  error
		words string
	}{
		{"", ErrDamaged, "empty"},
		{"BMW sales, 2020 to 2024", ErrUnsupported, "not JPEG"},
		{"P1 is the first patient", ErrUnsupported, "not JPEG"},
		{"8BPS\x00\x01", ErrUnsupported, "Photoshop"},
		{"II*\x00\x08\x00\x00\x00\x01\x00\x12\xc6\x01\x00\x04\x00\x00\x00\x01\x04\x00\x00\x00\x00\x00\x00", ErrUnsupported, "camera raw"},
		{string(photo[:len(photo)-200]), ErrDamaged, "cut short"},
		{string(plain[:len(plain)-200]), ErrDamaged, "cut short"},
		{string(flipped), ErrDamaged, "PNG"},
		{string(arithmetic), ErrUnsupported, "JPEG"},
		{string(read(t, "narrow.heic")), ErrUnsupported, "HEIC"},
		{string(huge), ErrTooLarge, "65535 × 65535"},
		{"P5 20000 20000 255\n", ErrTooLarge, "250 megapixels"},
	} {
		if _, err := Decode([]byte(c.data)); !errors.Is(err, c.kind) || !strings.Contains(fmt.Sprint(err), c.words) {
			t.Errorf("case %d: got %v, want %v with %q", i, err, c.kind, c.words)
		}
	}
}

func TestMasksAsPeopleDrawThem(t *testing.T) {
	bounds := image.Rect(0, 0, 3, 1)
	for name, m := range map[string]image.Image{
		"white on black, with ringing": &image.Gray{Pix: []byte{9, 250, 0}, Stride: 3, Rect: bounds},
		"labels":                       &image.Gray{Pix: []byte{0, 1, 0}, Stride: 3, Rect: bounds},
		"blue on black":                &image.NRGBA{Pix: []byte{0, 0, 0, 255, 0, 0, 255, 255, 0, 0, 0, 255}, Stride: 12, Rect: bounds},
		"black on a transparent layer": &image.NRGBA{Pix: []byte{255, 255, 255, 0, 0, 0, 0, 255, 0, 0, 0, 0}, Stride: 12, Rect: bounds},
	} {
		if got, err := DecodeMask(encodePNG(t, m)); err != nil || !bytes.Equal(got.Pix, []byte{0, 255, 0}) {
			t.Errorf("%s: %v, %v", name, got.Pix, err)
		}
	}
}

func TestTIFFPagesStandAlone(t *testing.T) {
	pages := TIFFPages(read(t, "exact/colour-3frames.tif"))
	pages = append(pages, TIFFPages(read(t, "exact/colour-tiled.tif"))[0], TIFFPages(read(t, "exact/colour-16bit.tif"))[0])
	for i, name := range []string{"colour", "grey", "few", "colour", "colour"} {
		data, err := pages[i].File()
		if err != nil {
			t.Fatal(err)
		}
		if got := decode(t, data); got.MoreFrames != 0 || !reflect.DeepEqual(got.Image, decode(t, read(t, name+".png")).Image) {
			t.Errorf("page %d is not %s.png", i, name)
		}
	}
}

// fuzzPixels keeps each run of a fuzz target short.
const fuzzPixels = 1 << 13

// FuzzDecode checks that no file makes this package panic, or fail without a kind.
func FuzzDecode(f *testing.F) {
	for _, path := range slices.Concat(fixtures(f, "exact"), fixtures(f, "near")) {
		if format := Recognise(read(f, path)); format != HEIC && format != AVIF {
			f.Add(read(f, path))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, page := range TIFFPages(data) {
			_, _ = page.File()
		}
		// The WebAssembly decoders and large images are too slow to fuzz.
		if header, _ := ReadHeader(data); header.Pixels() > fuzzPixels || header.Format == HEIC || header.Format == AVIF {
			return
		}
		if _, err := Decode(data); err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrUnsupported) && !errors.Is(err, ErrTooLarge) {
			t.Errorf("an error of no kind: %v", err)
		}
	})
}
