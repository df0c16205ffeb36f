package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/png"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hhrutter/tiff"
	"github.com/kovidgoyal/imaging/jpeg"
	"golang.org/x/image/bmp"
)

// Format names a file format as users know it.
type Format string

// The formats that are decoded.
const (
	JPEG Format = "JPEG"
	PNG  Format = "PNG"
	WebP Format = "WebP"
	TIFF Format = "TIFF"
	GIF  Format = "GIF"
	BMP  Format = "BMP"
	PNM  Format = "PNM"
	HEIC Format = "HEIC"
	AVIF Format = "AVIF"
)

// SniffLength is how much of a file's beginning Recognise looks at.
const SniffLength = 512

// codec is one format. Those without a decoder are known only so that they can
// be refused by name, rather than skipped as if they were no images.
type codec struct {
	format     Format
	extensions string
	matches    func(start []byte) bool
	config     func(data []byte) (image.Config, error)
	decode     func(data []byte) (image.Image, error)
}

var codecs = []codec{
	{JPEG, ".jpg .jpeg .jpe .jfif .mpo", startsWith("\xff\xd8\xff"), onBytes(jpeg.DecodeConfig), decodeJPEG},
	{PNG, ".png .apng", startsWith(pngSignature), onBytes(png.DecodeConfig), decodePNG},
	{WebP, ".webp", isWebP, webpConfig, decodeWebP},
	{TIFF, ".tif .tiff", startsWith("II*\x00", "MM\x00*"), tiffConfig, decodeTIFF},
	{GIF, ".gif", startsWith("GIF87a", "GIF89a"), onBytes(gif.DecodeConfig), onBytes(gif.Decode)},
	{BMP, ".bmp", isBMP, onBytes(bmp.DecodeConfig), onBytes(bmp.Decode)},
	{PNM, ".pnm .pbm .pgm .ppm .pam", isPNM, pnmConfig, decodePNM},
	{AVIF, ".avif", hasBrand("avif", "avis"), heifConfig, decodeAVIF},
	{HEIC, ".heic .heif .hif", hasBrand("heic", "heix", "heim", "heis", "hevc", "hevx"), heifConfig, decodeHEIC},
	{format: "BigTIFF", matches: startsWith("II+\x00", "MM\x00+")},
	{format: "JPEG XL", extensions: ".jxl", matches: startsWith("\xff\x0a", "\x00\x00\x00\x0cJXL ")},
	{format: "JPEG 2000", extensions: ".jp2 .j2k .jpx", matches: startsWith("\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  ")},
	{format: "Photoshop", extensions: ".psd", matches: startsWith("8BPS")},
	{format: "OpenEXR", extensions: ".exr", matches: startsWith("\x76\x2f\x31\x01")},
	{format: cameraRaw, extensions: ".dng .cr2 .cr3 .nef .arw .orf .raf .rw2 .pef", matches: isRaw},
}

const cameraRaw Format = "camera raw"

// ErrCameraRaw is the ErrUnsupported for a raw file that passes for a TIFF.
var ErrCameraRaw = refusal(cameraRaw)

// Recognise returns the format of a file from its first SniffLength bytes, or ""
// if it is no image. The format may be one that Decode refuses.
func Recognise(start []byte) Format { return recognise(start).format }

// HasImageExtension reports whether a file's name says that it is an image.
func HasImageExtension(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return slices.ContainsFunc(codecs, func(c codec) bool {
		return slices.Contains(strings.Fields(c.extensions), extension)
	})
}

func recognise(data []byte) codec {
	for _, c := range codecs {
		if c.matches(data[:min(len(data), SniffLength)]) {
			return c
		}
	}
	return codec{}
}

func codecFor(data []byte) (codec, error) {
	c := recognise(data)
	switch {
	case len(data) == 0:
		return c, fmt.Errorf("%w: the file is empty", ErrDamaged)
	case c.format == "":
		return c, fmt.Errorf("%w: the content is not JPEG, PNG, WebP, TIFF, GIF, BMP, PNM, HEIC or AVIF", ErrUnsupported)
	case c.decode == nil:
		return c, refusal(c.format)
	}
	return c, nil
}

func refusal(format Format) error {
	return fmt.Errorf("%w: %s files are not read; export it as PNG", ErrUnsupported, format)
}

// explain, when deferred, turns a decoder's error or panic into one of this
// package's errors.
func explain(format Format, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the decoder failed: %v", cause)
	}
	switch cause := *err; {
	case cause == nil, errors.Is(cause, ErrDamaged), errors.Is(cause, ErrUnsupported), errors.Is(cause, ErrTooLarge):
	case isCutShort(cause):
		*err = fmt.Errorf("%w: the %s file is cut short", ErrDamaged, format)
	case isUnsupported(cause):
		*err = fmt.Errorf("%w: this kind of %s file is not read (%w)", ErrUnsupported, format, cause)
	default:
		*err = fmt.Errorf("%w: the %s file cannot be decoded (%w)", ErrDamaged, format, cause)
	}
}

func isCutShort(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, jpeg.FormatError("short Huffman data")) || errors.Is(err, png.FormatError("not enough pixel data"))
}

func isUnsupported(err error) bool {
	return errors.As(err, new(jpeg.UnsupportedError)) || errors.As(err, new(png.UnsupportedError)) ||
		errors.As(err, new(tiff.UnsupportedError)) || errors.Is(err, bmp.ErrUnsupported)
}

func onBytes[T any](read func(io.Reader) (T, error)) func([]byte) (T, error) {
	return func(data []byte) (T, error) { return read(bytes.NewReader(data)) }
}

func startsWith(signatures ...string) func([]byte) bool {
	return func(start []byte) bool {
		return slices.ContainsFunc(signatures, func(s string) bool { return bytes.HasPrefix(start, []byte(s)) })
	}
}

// isBMP also looks at the size of the header, because texts begin with "BM" too.
func isBMP(start []byte) bool {
	return len(start) >= 18 && string(start[:2]) == "BM" && string(start[15:18]) == "\x00\x00\x00"
}

// isRaw knows the raw formats that do not pass for TIFF.
func isRaw(start []byte) bool {
	return startsWith("FUJIFILMCCD-RAW", "IIRO", "IIRS", "IIU\x00")(start) || hasBrand("crx ")(start)
}
