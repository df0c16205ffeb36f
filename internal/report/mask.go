package report

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"sync"

	"github.com/klauspost/compress/zlib"
)

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return w
}}

// MaskPNG returns a mask as an 8-bit grey PNG. The standard encoder spends most of
// its time choosing among filters, none of which helps a mask.
func MaskPNG(mask *image.Gray) []byte {
	w, h := mask.Rect.Dx(), mask.Rect.Dy()
	var rows bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&rows)
	// A row begins with its filter, 0 for none. Writes to a buffer do not fail.
	row := make([]byte, 1+w)
	for y := range h {
		copy(row[1:], mask.Pix[y*mask.Stride:])
		_, _ = compressor.Write(row)
	}
	_ = compressor.Close()

	be := binary.BigEndian
	file := []byte("\x89PNG\r\n\x1a\n")
	chunk := func(name string, content []byte) {
		file = be.AppendUint32(file, uint32(len(content)))
		start := len(file)
		file = append(append(file, name...), content...)
		file = be.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
	}
	// After the size: 8 bits, grey, and the only compression, filtering and order.
	chunk("IHDR", append(be.AppendUint32(be.AppendUint32(nil, uint32(w)), uint32(h)), 8, 0, 0, 0, 0))
	chunk("IDAT", rows.Bytes())
	chunk("IEND", nil)
	return file
}
