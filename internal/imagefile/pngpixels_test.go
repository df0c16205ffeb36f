package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image/png"
	"math/rand/v2"
	"reflect"
	"testing"
)

// pngOfRows returns a file with sound checksums around any filtered rows.
func pngOfRows(w, h, colourType uint8, rows []byte) []byte {
	var compressed bytes.Buffer
	writer := zlib.NewWriter(&compressed)
	_, _ = writer.Write(rows)
	_ = writer.Close()
	file := []byte(pngSignature)
	for _, chunk := range []pngChunk{
		{"IHDR", []byte{0, 0, 0, w, 0, 0, 0, h, 8, colourType, 0, 0, 0}},
		{"IDAT", compressed.Next(5)}, {"IDAT", compressed.Bytes()}, {"IEND", nil},
	} {
		named := append([]byte(chunk.name), chunk.content...)
		file = append(binary.BigEndian.AppendUint32(file, uint32(len(chunk.content))), named...)
		file = binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(named))
	}
	return file
}

func FuzzUsualPNG(f *testing.F) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, colourType := range []uint8{0, 2, 6} {
		for _, w := range []int{1, 2, 37} {
			const h = 20
			stride := 1 + w*pngPixelSizes[colourType]
			rows := make([]byte, h*stride+1)
			for i := range rows {
				if rows[i] = uint8(rng.Uint32()); i%stride == 0 {
					rows[i] %= 5
				}
			}
			for extra := -1; extra <= 1; extra++ {
				f.Add(uint8(w), uint8(h), colourType, rows[:h*stride+extra])
			}
		}
	}
	f.Fuzz(func(t *testing.T, w, h, colourType uint8, rows []byte) {
		file := pngOfRows(w, h, colourType, rows)
		if _, err := ReadHeader(file); err != nil || pngPixelSizes[colourType] == 0 {
			return
		}
		got := decodeUsualPNG(file)
		want, err := png.Decode(bytes.NewReader(file))
		if (got == nil) != (err != nil) || err == nil && !reflect.DeepEqual(channels(got), channels(want)) {
			t.Fatalf("the pixels are not those of image/png, whose error is %v", err)
		}
		file[len(pngSignature)+int(w)%(len(file)-len(pngSignature))] ^= 1
		if decodeUsualPNG(file) != nil {
			t.Fatal("a file with a changed bit was decoded")
		}
	})
}
