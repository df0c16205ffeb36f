package imagefile

import (
	"bytes"
	"image"
	"reflect"
	"strings"
	"testing"

	"github.com/kovidgoyal/imaging/jpeg"
)

// largestDifference compares two pictures as planes. It is 256 for different sizes.
func largestDifference(a, b image.Image) (most int) {
	if a.Bounds() != b.Bounds() {
		return 256
	}
	others := FromImage(b).Planes()
	for i, plane := range FromImage(a).Planes() {
		for at, level := range plane.Pix {
			d := int(level) - int(others[i].Pix[at])
			most = max(most, d, -d)
		}
	}
	return most
}

func jpegFixtures(t testing.TB) (paths []string) {
	for _, path := range fixtures(t, "near") {
		if strings.HasSuffix(path, ".jpg") && !strings.Contains(path, "cmyk") {
			paths = append(paths, path)
		}
	}
	return paths
}

func TestUsualJPEGsAreTheLibrarys(t *testing.T) {
	for _, path := range jpegFixtures(t) {
		data := read(t, path)
		// The library restarts in the wrong places within a scan of one subsampled component.
		want, err := jpeg.Decode(bytes.NewReader(read(t, strings.Replace(path, "-restarts", "", 1))))
		if err != nil {
			t.Fatal(path, err)
		}
		if got := decodeUsualJPEG(data); got == nil || largestDifference(got, want) > 1 {
			t.Errorf("%s is not decoded as by the library", path)
		}
	}
}

func TestAJPEGThatIsCutShortIsNeverDecoded(t *testing.T) {
	for _, path := range jpegFixtures(t) {
		data := read(t, path)
		// Its last two bytes only mark the end.
		for n := 2; n < len(data)-3; n += 7 {
			if decodeUsualJPEG(data[:n]) != nil || decodeUsualJPEG(append(data[:n:n], make([]byte, 1<<14)...)) != nil {
				t.Fatalf("%s is decoded from %d of its %d bytes", path, n, len(data))
			}
		}
	}
}

func TestAJPEGNeedsNoMarkerAtItsEnd(t *testing.T) {
	data := read(t, "near/colour-2x2.jpg")
	if !reflect.DeepEqual(decode(t, data[:len(data)-2]), decode(t, data)) {
		t.Error("the picture differs")
	}
}

func FuzzUsualJPEG(f *testing.F) {
	for _, path := range jpegFixtures(f) {
		f.Add(read(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		header, err := ReadHeader(data)
		if err != nil || header.Format != JPEG || header.Pixels() > fuzzPixels {
			return
		}
		if m := decodeUsualJPEG(data); m != nil && FromImage(m).Bounds().Size() != image.Pt(header.Width, header.Height) {
			t.Errorf("%v for a header of %v", m.Bounds(), header)
		}
	})
}
