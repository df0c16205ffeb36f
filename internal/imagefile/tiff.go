package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"maps"
	"slices"

	"github.com/hhrutter/tiff"
)

// The TIFF tags that this package reads itself.
const (
	tagSubfileType     = 254
	tagBitsPerSample   = 258
	tagPhotometric     = 262
	tagSamplesPerPixel = 277
	tagPlanar          = 284
	tagSubIFDs         = 330
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagDNGVersion      = 50706
)

const (
	tiffHeaderLength = 8
	tiffEntryLength  = 12
	// tiffShort and tiffLong are the types of 16-bit and 32-bit integers.
	tiffShort, tiffLong = 3, 4
	// notAPage are the bits of tagSubfileType for a thumbnail and a transparency mask.
	notAPage = 1 | 4
	// These values of tagPhotometric mean grey, RGB and a sensor's mosaic.
	blackIsZero, trueColour, colourFilterArray = 1, 2, 32803
	// separatePlanes is tagPlanar for one channel after another.
	separatePlanes = 2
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

// decodeTIFF adds to the decoder the planar RGB of microscopes and scanners, each
// of whose channels it can read as a grey file.
func decodeTIFF(data []byte) (image.Image, error) {
	chain := tiffDirectories(data)
	if len(chain) == 0 || chain[0].number(tagPlanar) != separatePlanes || chain[0].number(tagSamplesPerPixel) <= 1 {
		return tiff.Decode(bytes.NewReader(data))
	}
	d := chain[0]
	if d.number(tagPhotometric) != trueColour || d.number(tagSamplesPerPixel) != 3 {
		return nil, tiff.UnsupportedError("separate planes other than red, green and blue")
	}
	var joined *image.RGBA64
	for channel := range 3 {
		changed := map[uint16][]int{
			tagPhotometric: {blackIsZero}, tagSamplesPerPixel: {1}, tagPlanar: nil, tagExtraSamples: nil,
		}
		for _, tag := range slices.Concat([]uint16{tagBitsPerSample, tagSampleFormat}, slices.Collect(maps.Keys(tiffBlockTags)), slices.Collect(maps.Values(tiffBlockTags))) {
			if all := d.numbers(tag); len(all) >= 3 {
				changed[tag] = all[channel*len(all)/3 : (channel+1)*len(all)/3]
			}
		}
		file, err := d.rebuild(changed)
		if err != nil {
			return nil, err
		}
		grey, err := tiff.Decode(bytes.NewReader(file))
		if err != nil {
			return nil, err
		}
		plane, ok := grey.(*image.Gray16)
		if !ok {
			plane = image.NewGray16(grey.Bounds())
			draw.Draw(plane, plane.Rect, grey, image.Point{}, draw.Src)
		}
		if joined == nil {
			joined = &image.RGBA64{Pix: bytes.Repeat([]byte{0xff}, 4*len(plane.Pix)), Stride: 4 * plane.Stride, Rect: plane.Rect}
		}
		for i := 0; i < len(plane.Pix); i += 2 {
			joined.Pix[4*i+2*channel], joined.Pix[4*i+2*channel+1] = plane.Pix[i], plane.Pix[i+1]
		}
	}
	return joined, nil
}
