package imagefile

import (
	"encoding/binary"
	"iter"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

type pngChunk struct {
	name    string
	content []byte
}

// pngChunks yields the chunks of a PNG file, as far as they are whole.
func pngChunks(data []byte) iter.Seq[pngChunk] {
	// A chunk has its length and name before its content, and a checksum after.
	const before, after = 8, 4
	return func(yield func(pngChunk) bool) {
		for rest := data[len(pngSignature):]; len(rest) >= before+after; {
			end := before + int(binary.BigEndian.Uint32(rest))
			if end+after > len(rest) || !yield(pngChunk{string(rest[4:before]), rest[before:end]}) {
				return
			}
			rest = rest[end+after:]
		}
	}
}
