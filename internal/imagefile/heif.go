package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"iter"
	"slices"

	"github.com/gen2brain/avif"
)

// HEIC and AVIF share one container, of boxes within boxes (ISO/IEC 23008-12).

// hasBrand matches an ISO media file that lists one of the brands.
func hasBrand(brands ...string) func([]byte) bool {
	return func(start []byte) bool {
		if len(start) < 12 || string(start[4:8]) != "ftyp" {
			return false
		}
		end := min(uint32(len(start)), binary.BigEndian.Uint32(start))
		for at := uint32(8); at+4 <= end; at += 4 {
			if slices.Contains(brands, string(start[at:at+4])) {
				return true
			}
		}
		return false
	}
}

type box struct {
	name    string
	content []byte
}

// boxes yields the boxes that follow one another in data, as far as they are whole.
func boxes(data []byte) iter.Seq[box] {
	return func(yield func(box) bool) {
		for rest := data; len(rest) >= 8; {
			start, end := uint64(8), uint64(binary.BigEndian.Uint32(rest))
			if end == 0 {
				end = uint64(len(rest))
			} else if end == 1 && len(rest) >= 16 {
				start, end = 16, binary.BigEndian.Uint64(rest[8:])
			}
			if end < start || end > uint64(len(rest)) || !yield(box{string(rest[4:8]), rest[start:end]}) {
				return
			}
			rest = rest[end:]
		}
	}
}

// findBox returns the content of the first box of a name, or nil.
func findBox(data []byte, name string) []byte {
	for b := range boxes(data) {
		if b.name == name {
			return b.content
		}
	}
	return nil
}

// fields reads big-endian numbers one after another, and zeros past the end.
type fields []byte

func (f *fields) next(length int) (n int) {
	length = min(length, len(*f))
	for _, b := range (*f)[:length] {
		n = n<<8 | int(b)
	}
	*f = (*f)[length:]
	return n
}

// heifProperties returns the properties of the primary picture, in the order in
// which they apply, and those of all pictures.
func heifProperties(data []byte) (primary, all []box) {
	meta := fields(findBox(data, "meta"))
	meta.next(4)
	// These boxes begin with a version and flags, which say how long their numbers are.
	pitm, iprp := fields(findBox(meta, "pitm")), findBox(meta, "iprp")
	primaryItem := pitm.next(2 + 2*min(pitm.next(4)>>24, 1))
	all = slices.Collect(boxes(findBox(iprp, "ipco")))
	ipma := fields(findBox(iprp, "ipma"))
	itemLength, indexLength := 2+2*min(ipma.next(1), 1), 1+ipma.next(3)&1
	for ipma.next(4); len(ipma) > 0; {
		item := ipma.next(itemLength)
		for range ipma.next(1) {
			// The highest bit says only whether the property is essential.
			index := ipma.next(indexLength) &^ (1 << (8*indexLength - 1))
			if item == primaryItem && 1 <= index && index <= len(all) {
				primary = append(primary, all[index-1])
			}
		}
	}
	return primary, all
}

// heifConfig reads the size without starting a decoder, which takes most of a second.
func heifConfig(data []byte) (image.Config, error) {
	primary, _ := heifProperties(data)
	for _, property := range primary {
		if size := fields(property.content); property.name == "ispe" {
			size.next(4)
			return image.Config{Width: size.next(4), Height: size.next(4)}, nil
		}
	}
	return image.Config{}, errors.New("it does not state its size")
}

// heifOrientation returns the turn and the mirroring that the container asks for.
// They overrule EXIF.
func heifOrientation(data []byte) (o orientation) {
	primary, _ := heifProperties(data)
	for _, property := range primary {
		switch value := (*fields)(&property.content).next(1); {
		case property.name == "irot":
			for range value & 3 {
				// This is a quarter turn anticlockwise.
				o = orientation{transposed: !o.transposed, flipX: o.flipY, flipY: !o.flipX}
			}
		case property.name == "imir" && value&1 == 0:
			o.flipY = !o.flipY
		case property.name == "imir":
			o.flipX = !o.flipX
		}
	}
	return o
}

// decodeAVIF mends what the decoder leaves out: it takes no notice of cropping,
// and returns straight alpha in the types for premultiplied.
func decodeAVIF(data []byte) (image.Image, error) {
	picture, err := avif.Decode(bytes.NewReader(data))
	switch m := picture.(type) {
	case *image.RGBA:
		return m.SubImage(cleanAperture(data, m.Rect)), nil
	case *image.RGBA64:
		return m.SubImage(cleanAperture(data, m.Rect)), nil
	}
	return picture, err
}

// cleanAperture returns the part of a stored picture that is to be shown.
func cleanAperture(data []byte, whole image.Rectangle) image.Rectangle {
	primary, _ := heifProperties(data)
	for _, property := range primary {
		if property.name != "clap" {
			continue
		}
		f := fields(property.content)
		fraction := func() float64 { return float64(int32(f.next(4))) / float64(max(f.next(4), 1)) }
		w, h, right, down := fraction(), fraction(), fraction(), fraction()
		// The offsets are those of the centre.
		x, y := int((float64(whole.Dx())-w)/2+right), int((float64(whole.Dy())-h)/2+down)
		if part := image.Rect(x, y, x+int(w), y+int(h)); !part.Empty() && part.In(whole) {
			return part
		}
	}
	return whole
}
