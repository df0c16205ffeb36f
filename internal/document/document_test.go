package document

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pentimento/pentimento/internal/imagefile"
)

// build returns a PDF of the objects, numbered from 1. The first is the catalogue.
func build(objects ...string) []byte {
	file, table := "%PDF-1.4\n", "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	n := len(objects) + 1
	return fmt.Appendf(nil, "%sxref\n0 %d\n%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", file, n, table, n, len(file))
}

func stream(dict, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", dict, len(content), content)
}

// paper has two pages that share their resources, as office programs write them.
func paper() (file, photo []byte) {
	var compressed, packed bytes.Buffer
	_ = jpeg.Encode(&compressed, image.NewGray(image.Rect(0, 0, 2, 1)), nil)
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte{10, 20, 30, 40, 50, 60})
	w.Close()
	const picture = "/Subtype/Image/Width 2/Height 1/BitsPerComponent 8"
	return build(
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Count 2/Kids[3 0 R 4 0 R 2 0 R]/Resources<</XObject<</Photo 7 0 R/Figure 8 0 R/Letter 10 0 R/Wavelet 11 0 R>>>>>>",
		"<</Type/Page/Parent 2 0 R/Contents 5 0 R>>",
		"<</Type/Page/Parent 2 0 R/Contents 6 0 R/Annots[<</Subtype/Stamp/AP<</N 12 0 R>>>>]>>",
		stream("", "/Letter Do /Photo Do"),
		stream("", "/Wavelet Do /Photo Do q/Figure Do Q"),
		stream(picture+"/ColorSpace/DeviceGray/Filter/DCTDecode", compressed.String()),
		stream("/Subtype/Form/Resources<</XObject<</Plot 9 0 R/Itself 8 0 R>>>>", "/Plot Do /Itself Do"),
		stream(picture+"/ColorSpace/DeviceRGB/Filter/FlateDecode", packed.String()),
		stream("/Subtype/Image/Width 2/Height 1/ImageMask true", "\x80"),
		stream(picture+"/ColorSpace/DeviceGray/Filter/JPXDecode", "\xff\x4f\xff\x51"),
		stream("/Subtype/Form/Resources<</XObject<</Pasted 13 0 R>>>>", "/Pasted Do"),
		stream(picture+"/ColorSpace[/Separation/Black/DeviceGray 1 0 R]/Filter/ASCIIHexDecode", "00ff>"),
	), compressed.Bytes()
}

func suffixes(parts []Part) (names []string) {
	for _, part := range parts {
		names = append(names, part.Suffix())
	}
	return names
}

func TestImagesOfAPDF(t *testing.T) {
	file, photo := paper()
	parts, err := Split(t.Context(), file)
	if want := []string{"#page=1&image=1", "#page=2&image=1", "#page=2&image=2", "#page=2&image=3"}; !slices.Equal(suffixes(parts), want) {
		t.Fatal(suffixes(parts), err)
	}
	if got, err := parts[0].Read(t.Context()); !bytes.Equal(got, photo) {
		t.Error("the JPEG is not as it was:", err)
	}
	for i, want := range map[int]string{1: "JPEG 2000", 2: "[{[10 40] 2 1} {[20 50] 2 1} {[30 60] 2 1}]", 3: "[{[255 0] 2 1}]"} {
		data, err := parts[i].Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(imagefile.DecodeChannels(data)); !bytes.Contains([]byte(got), []byte(want)) {
			t.Errorf("part %d is %s, want %s", i, got, want)
		}
	}
}

func TestPDFsWithNothingToScan(t *testing.T) {
	text := build("<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>", "<</Type/Page/Parent 2 0 R>>")
	if _, err := Split(t.Context(), text); !errors.Is(err, ErrNoImages) {
		t.Errorf("text alone gives %v", err)
	}
	if _, err := Split(t.Context(), text[:30]); !errors.Is(err, imagefile.ErrDamaged) {
		t.Errorf("a stump gives %v", err)
	}
}

// The files are paper, saved by qpdf --encrypt with the passwords "" and "owner" and
// --extract=n, or with "user" and "owner".
func TestLockedPDFs(t *testing.T) {
	_, photo := paper()
	for name, needsPassword := range map[string]bool{"restricted-aes.pdf": false, "restricted-rc4.pdf": false, "password.pdf": true} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		parts, err := Split(t.Context(), data)
		if needsPassword {
			if !errors.Is(err, imagefile.ErrUnsupported) || !strings.Contains(err.Error(), "needs a password") {
				t.Errorf("%s: %v", name, err)
			}
		} else if len(parts) != 4 {
			t.Errorf("%s: %q, %v", name, suffixes(parts), err)
		} else if got, err := parts[0].Read(t.Context()); !bytes.Equal(got, photo) {
			t.Errorf("%s: the JPEG is not as it was: %v", name, err)
		}
	}
}

func TestOnlySeveralPagesAreNamed(t *testing.T) {
	for name, want := range map[string][]string{"colour-3frames.tif": {"#page=1", "#page=2", "#page=3"}, "colour-lzw.tif": {""}} {
		data, err := os.ReadFile("../imagefile/testdata/exact/" + name)
		if err != nil {
			t.Fatal(err)
		}
		if parts, err := Split(t.Context(), data); !slices.Equal(suffixes(parts), want) {
			t.Errorf("%s: %q, %v", name, suffixes(parts), err)
		}
	}
}

func FuzzSplit(f *testing.F) {
	file, _ := paper()
	f.Add(file)
	f.Fuzz(func(t *testing.T, data []byte) {
		parts, err := Split(t.Context(), data)
		if (err == nil) == (len(parts) == 0) {
			t.Fatalf("%d parts with error %v", len(parts), err)
		}
		for _, part := range parts {
			_, _ = part.Read(t.Context())
		}
	})
}
