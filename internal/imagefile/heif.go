package imagefile

import (
	"encoding/binary"
	"errors"
	"image"
	"iter"
	"slices"
)

// HEIC and AVIF share one container, of boxes within boxes (ISO/IEC 23008-12).

// scribble is how many of a picture's first bytes the WebAssembly decoders may spoil:
// they free its memory before they return it, and the allocator keeps its links there.
const scribble = 24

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

// heif is what a file says of its items: pictures, their tiles, and metadata.
type heif struct {
	meta    []byte
	primary int
	// properties has those of each item in the order in which they apply, and all those of any.
	properties map[int][]box
	all        []box
}

func readHEIF(data []byte) heif {
	meta := fields(findBox(data, "meta"))
	meta.next(4)
	// These boxes begin with a version and flags, which say how long their numbers are.
	pitm, iprp := fields(findBox(meta, "pitm")), findBox(meta, "iprp")
	h := heif{meta: meta, primary: pitm.next(2 + 2*min(pitm.next(4)>>24, 1)), properties: map[int][]box{}}
	h.all = slices.Collect(boxes(findBox(iprp, "ipco")))
	ipma := fields(findBox(iprp, "ipma"))
	itemLength, indexLength := 2+2*min(ipma.next(1), 1), 1+ipma.next(3)&1
	for ipma.next(4); len(ipma) > 0; {
		item := ipma.next(itemLength)
		for range ipma.next(1) {
			// The highest bit says only whether the property is essential.
			if index := ipma.next(indexLength) &^ (1 << (8*indexLength - 1)); 1 <= index && index <= len(h.all) {
				h.properties[item] = append(h.properties[item], h.all[index-1])
			}
		}
	}
	return h
}

// property returns the content of an item's first property of a name, or nil.
func (h heif) property(item int, name string) fields {
	for _, p := range h.properties[item] {
		if p.name == name {
			return p.content
		}
	}
	return nil
}

// size returns an item's size as stored, or zero.
func (h heif) size(item int) image.Point {
	size := h.property(item, "ispe")
	size.next(4)
	return image.Pt(size.next(4), size.next(4))
}

// heifConfig reads the size without starting a decoder, which takes most of a second.
func heifConfig(data []byte) (image.Config, error) {
	h := readHEIF(data)
	if size := h.size(h.primary); size != (image.Point{}) {
		return image.Config{Width: size.X, Height: size.Y}, nil
	}
	return image.Config{}, errors.New("it does not state its size")
}

// orientation returns the turn and the mirroring that the container asks for. They
// overrule EXIF.
func (h heif) orientation() (o orientation) {
	for _, property := range h.properties[h.primary] {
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
