package imagefile

import (
	"bytes"
	"errors"
	"testing"
)

func TestAHEICIsDecodedTileByTile(t *testing.T) {
	data := read(t, "near/large-tiled.heic")
	if tiles := readHEIF(data).tiles(data); len(tiles) != 4 {
		t.Errorf("%d tiles, want 4", len(tiles))
	}
	if most := largestDifference(decode(t, data).Image.YCbCr(), decode(t, read(t, "large.png")).Image.YCbCr()); most > 30 {
		t.Errorf("a pixel is off by %d levels", most)
	}
}

func TestCorruptCodedDataIsNoBlankPicture(t *testing.T) {
	for _, path := range []string{"near/colour-10bit.avif", "exact/colour-lossless.avif", "exact/cut-alpha.avif", "near/wide-plain.heic", "near/large-tiled.heic"} {
		data := read(t, path)
		decode(t, data)
		clear(data[bytes.Index(data, []byte("mdat"))+len("mdat")+2:])
		if _, err := Decode(data); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// FuzzHEIF reads the container alone, since the decoders are too slow to fuzz.
func FuzzHEIF(f *testing.F) {
	for _, path := range []string{"near/large-tiled-turned.heic", "near/colour-turned.avif", "narrow.heic"} {
		f.Add(read(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h := readHEIF(data)
		h.orientation()
		for _, tile := range h.tiles(data) {
			file := tile.file()
			if own := readHEIF(file); own.size(own.primary) != tile.place.Size() || !bytes.Equal(own.contents(file)[1], tile.coded) {
				t.Fatalf("the tile at %v is not in its file", tile.place)
			}
		}
	})
}
