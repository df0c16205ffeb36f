package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/png"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/kovidgoyal/imaging/nrgb"

	"github.com/pentimento/pentimento/internal/simd"
)

// decodePNG takes a file whose header has been checked.
func decodePNG(data []byte) (image.Image, error) {
	if m := decodeUsualPNG(data); m != nil {
		return m, nil
	}
	return png.Decode(bytes.NewReader(data))
}

// pngPixelSizes gives the bytes of a pixel for the colour types grey, RGB and RGBA.
var pngPixelSizes = map[byte]int{0: 1, 2: 3, 6: 4}

// decodeUsualPNG decodes a sound file of 8-bit samples without palette or interlacing,
// as nearly every photo is, more quickly than image/png. For any other it returns nil.
func decodeUsualPNG(data []byte) image.Image {
	header, compressed := usualPNGParts(data)
	if len(header) != 13 || header[8] != 8 || header[12] != 0 || pngPixelSizes[header[9]] == 0 {
		return nil
	}
	w, h, size := int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:])), pngPixelSizes[header[9]]
	// The decompressor has a loop of its own for a bytes.Reader.
	stream, err := zlib.NewReader(bytes.NewReader(bytes.Join(compressed, nil)))
	if err != nil {
		return nil
	}
	// Each row stays where it was decompressed, after the byte that names its filter.
	stride := 1 + w*size
	rows, above := make([]uint8, h*stride), make([]uint8, w*size)
	for y := range h {
		row := rows[y*stride:][:stride]
		if _, err := io.ReadFull(stream, row); err != nil || !unfilter(row[0], row[1:], above, size) {
			return nil
		}
		above = row[1:]
	}
	if _, err := io.ReadFull(stream, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return nil
	}
	bounds := image.Rect(0, 0, w, h)
	switch size {
	case 1:
		return &image.Gray{Pix: rows[1:], Stride: stride, Rect: bounds}
	case 3:
		return &nrgb.Image{Pix: rows[1:], Stride: stride, Rect: bounds}
	}
	return &image.NRGBA{Pix: rows[1:], Stride: stride, Rect: bounds}
}

// usualPNGParts returns the content of a file's header and data chunks. It returns
// nothing if the file is damaged, or has a palette or a transparent colour.
func usualPNGParts(data []byte) (header []byte, compressed [][]byte) {
	previous, at := "", len(pngSignature)
	for chunk := range pngChunks(data) {
		end := at + 8 + len(chunk.content)
		switch {
		case crc32.ChecksumIEEE(data[at+4:end]) != binary.BigEndian.Uint32(data[end:]),
			(chunk.name == "IHDR") != (previous == ""), chunk.name == "PLTE", chunk.name == "tRNS",
			chunk.name == "IDAT" && compressed != nil && previous != "IDAT":
			return nil, nil
		case chunk.name == "IHDR":
			header = chunk.content
		case chunk.name == "IDAT":
			compressed = append(compressed, chunk.content)
		case chunk.name == "IEND":
			return header, compressed
		}
		previous, at = chunk.name, end+4
	}
	return nil, nil
}

// unfilter undoes a row's filter in place, and reports whether there is such a filter.
func unfilter(filter byte, row, above []uint8, size int) bool {
	const none, sub, up, average, paeth = 0, 1, 2, 3, 4
	above = above[:len(row)]
	switch rest := row[size:]; filter {
	case none:
	case sub:
		for i, left := range row[:len(rest)] {
			rest[i] += left
		}
	case up:
		for i, v := range above {
			row[i] += v
		}
	case average:
		for i, v := range above[:size] {
			row[i] += v / 2
		}
		for i, v := range above[size:][:len(rest)] {
			rest[i] += uint8((uint(row[i]) + uint(v)) / 2)
		}
	case paeth:
		simd.AddPaeth(row, above, size)
	default:
		return false
	}
	return true
}
