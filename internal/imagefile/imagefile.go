// Package imagefile turns image files into upright planes of 8-bit levels. It
// knows formats by their content, and gives the same planes for the same picture
// however it was stored.
package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"
	"os"

	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// MaxPixels is the largest image that is decoded. Phones make up to 200 MP.
	MaxPixels = 250_000_000
	// MaxBytes is the largest file that is read: MaxPixels of uncompressed
	// 16-bit colour with alpha fit in it.
	MaxBytes = 1<<31 - 1
)

// Every error about a file's content wraps one of these.
var (
	ErrDamaged     = errors.New("damaged image")
	ErrUnsupported = errors.New("unsupported image")
	ErrTooLarge    = errors.New("image too large")
)

// Header is what is known of a file without decoding its pixels.
type Header struct {
	Format Format
	// Width and Height are as stored: Decode's image has them the other way
	// round if the file asks to be shown turned.
	Width, Height int
}

// Pixels returns the image's area.
func (h Header) Pixels() int { return h.Width * h.Height }

// File is a decoded image file.
type File struct {
	Image  *raster.Image
	Format Format
	// MoreFrames counts the frames or pages after the first, which are not in Image.
	MoreFrames int
	// JPEG is nil for other formats, and for a JPEG that stores no luminance.
	JPEG *Quantiser
}

// Open reads and decodes the file at path.
func Open(path string) (*File, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(data)
}

// Decode decodes the first frame of an image file.
func Decode(data []byte) (*File, error) {
	stored, err := decodeStored(data)
	if err != nil {
		return nil, err
	}
	m := FromImage(stored.picture)
	file := &File{Image: &raster.Image{}, Format: stored.format, MoreFrames: stored.moreFrames}
	planes := m.Planes()
	upright := stored.orientation.applyAll(planes[:])
	file.Image.Y, file.Image.Cb, file.Image.Cr = upright[0], upright[1], upright[2]
	if stored.format == JPEG && hasLuminance(stored.picture) {
		file.JPEG = readQuantiser(data, stored.orientation, m.Y.W, m.Y.H)
	}
	return file, nil
}

// DecodeChannels is Decode without the rounding of a change to Y'CbCr: it returns
// one upright plane for a grey picture, and otherwise red, green and blue.
func DecodeChannels(data []byte) ([]raster.Bytes, error) {
	stored, err := decodeStored(data)
	if err != nil {
		return nil, err
	}
	return stored.orientation.applyAll(Channels(stored.picture)), nil
}

// ReadFile returns the content of a file of up to MaxBytes.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil {
		if err := CheckSize(info.Size()); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(path)
}

// ReadAll returns the content of a stream of up to MaxBytes. That of a
// bytes.Buffer is not copied.
func ReadAll(r io.Reader) ([]byte, error) {
	if buffer, ok := r.(*bytes.Buffer); ok {
		data := buffer.Next(buffer.Len())
		return data, CheckSize(int64(len(data)))
	}
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return data, CheckSize(int64(len(data)))
}

// CheckSize refuses a file of more than MaxBytes.
func CheckSize(bytes int64) error {
	if bytes > MaxBytes {
		return fmt.Errorf("%w: the file has more than 2 GiB", ErrTooLarge)
	}
	return nil
}

// ReadHeader returns a file's format and size, or the error with which Decode
// would refuse it before decoding.
func ReadHeader(data []byte) (header Header, err error) {
	codec, err := codecFor(data)
	if err != nil {
		return Header{}, err
	}
	defer explain(codec.format, &err)
	config, err := codec.config(data)
	if err != nil {
		return Header{}, err
	}
	w, h := config.Width, config.Height
	switch {
	case w <= 0 || h <= 0:
		return Header{}, errors.New("it has no pixels")
	case w > MaxPixels/h:
		return Header{}, fmt.Errorf("%w: %d × %d px is more than %d megapixels", ErrTooLarge, w, h, MaxPixels/1_000_000)
	}
	return Header{Format: codec.format, Width: w, Height: h}, nil
}

// stored is a picture as its decoder returned it, and how it is to be shown.
type stored struct {
	picture     image.Image
	format      Format
	orientation orientation
	moreFrames  int
}

func decodeStored(data []byte) (s stored, err error) {
	header, err := ReadHeader(data)
	if err != nil {
		return s, err
	}
	codec, _ := codecFor(data)
	defer explain(header.Format, &err)
	if s.picture, err = codec.decode(data); err != nil {
		return s, err
	}
	if s.picture.Bounds().Empty() {
		return s, errors.New("it has no pixels")
	}
	// The first frame of an animation may cover only a part of it.
	if whole := image.Rect(0, 0, header.Width, header.Height); header.Format == GIF && s.picture.Bounds() != whole {
		canvas := image.NewRGBA(whole)
		draw.Draw(canvas, whole, s.picture, image.Point{}, draw.Src)
		s.picture = canvas
	}
	s.format = header.Format
	s.orientation, s.moreFrames = readLayout(data, header.Format)
	return s, nil
}
