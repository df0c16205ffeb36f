package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"

	"golang.org/x/image/webp"
)

const (
	riffHeaderLength  = 12
	chunkHeaderLength = 8
	// frameHeaderLength is what precedes the picture in an ANMF chunk: x, y,
	// width, height and duration of three bytes each, and a byte of flags.
	frameHeaderLength = 16
)

func isWebP(start []byte) bool {
	return len(start) >= riffHeaderLength && string(start[:4]) == "RIFF" && string(start[8:12]) == "WEBP"
}

func webpConfig(data []byte) (image.Config, error) {
	still, err := firstWebPFrame(data)
	if err != nil {
		return image.Config{}, err
	}
	return webp.DecodeConfig(bytes.NewReader(still))
}

func decodeWebP(data []byte) (image.Image, error) {
	still, err := firstWebPFrame(data)
	if err != nil {
		return nil, err
	}
	picture, err := webp.Decode(bytes.NewReader(still))
	// Lossy WebP has video's range, which the decoder hands on as if it were JPEG's.
	switch m := picture.(type) {
	case *image.YCbCr:
		expandVideoRange(m)
	case *image.NYCbCrA:
		expandVideoRange(&m.YCbCr)
	}
	return picture, err
}

// firstWebPFrame makes a still file of an animation's first frame, since the
// decoder reads no animations. It returns any other file as it is.
func firstWebPFrame(data []byte) ([]byte, error) {
	for rest := data[riffHeaderLength:]; len(rest) >= chunkHeaderLength; {
		name, length := string(rest[:4]), int(binary.LittleEndian.Uint32(rest[4:]))
		rest = rest[chunkHeaderLength:]
		if length > len(rest) {
			return nil, io.ErrUnexpectedEOF
		}
		if name == "VP8 " || name == "VP8L" {
			break
		}
		if name == "ANMF" && length > frameHeaderLength {
			size, picture := rest[6:12], rest[frameHeaderLength:length]
			still := []byte("RIFF....WEBP")
			if bytes.HasPrefix(picture, []byte("ALPH")) {
				still = append(append(still, "VP8X\x0a\x00\x00\x00\x10\x00\x00\x00"...), size...)
			}
			still = append(still, picture...)
			binary.LittleEndian.PutUint32(still[4:], uint32(len(still)-chunkHeaderLength))
			return still, nil
		}
		rest = rest[min(len(rest), length+length%2):]
	}
	return data, nil
}
