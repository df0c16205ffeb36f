package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/hhrutter/tiff"
)

// The TIFF tags that this package reads itself.
const (
	tagSubfileType = 254
	tagPhotometric = 262
	tagSubIFDs     = 330
	tagDNGVersion  = 50706
)

const (
	tiffHeaderLength = 8
	tiffEntryLength  = 12
	// tiffShort and tiffLong are the types of 16-bit and 32-bit integers.
	tiffShort, tiffLong = 3, 4
	// notAPage are the bits of tagSubfileType for a thumbnail and a transparency mask.
	notAPage = 1 | 4
	// colourFilterArray is tagPhotometric for a sensor's mosaic.
	colourFilterArray = 32803
)

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// tiffDirectory is the list of tags of one picture in a TIFF file.
type tiffDirectory struct {
	file    []byte
	order   byteOrder
	entries []byte
}

// tiffDirectories returns the chain of a file's directories, as far as it is whole.
func tiffDirectories(data []byte) []tiffDirectory {
	if len(data) < tiffHeaderLength {
		return nil
	}
	var order byteOrder = binary.LittleEndian
	if data[0] == 'M' {
		order = binary.BigEndian
	}
	var chain []tiffDirectory
	seen := map[int]bool{0: true}
	// Directories do not overlap, so together they are no longer than the file.
	room := len(data)
	for at := int(order.Uint32(data[4:])); !seen[at] && at+2 <= len(data); {
		seen[at] = true
		end := at + 2 + tiffEntryLength*int(order.Uint16(data[at:]))
		if room -= end - at; end > len(data) || room < 0 {
			break
		}
		chain = append(chain, tiffDirectory{data, order, data[at+2 : end]})
		if end+4 > len(data) {
			break
		}
		at = int(order.Uint32(data[end:]))
	}
	return chain
}

// entry returns the entry of a tag, or nil.
func (d tiffDirectory) entry(tag uint16) []byte {
	for at := 0; at < len(d.entries); at += tiffEntryLength {
		if d.order.Uint16(d.entries[at:]) == tag {
			return d.entries[at : at+tiffEntryLength]
		}
	}
	return nil
}

// number returns the value of a tag that holds one integer, or 0.
func (d tiffDirectory) number(tag uint16) uint32 {
	switch entry := d.entry(tag); {
	case entry == nil:
		return 0
	case d.order.Uint16(entry[2:]) == tiffShort:
		return uint32(d.order.Uint16(entry[8:]))
	default:
		return d.order.Uint32(entry[8:])
	}
}

// tiffConfig refuses camera raw files, whose first picture is a mere preview.
func tiffConfig(data []byte) (image.Config, error) {
	if chain := tiffDirectories(data); len(chain) > 0 {
		first := chain[0]
		preview := first.number(tagSubfileType)&notAPage != 0 && first.entry(tagSubIFDs) != nil
		canon := bytes.HasPrefix(data[tiffHeaderLength:], []byte("CR\x02"))
		if preview || canon || first.entry(tagDNGVersion) != nil || first.number(tagPhotometric) == colourFilterArray {
			return image.Config{}, ErrCameraRaw
		}
	}
	return tiff.DecodeConfig(bytes.NewReader(data))
}
