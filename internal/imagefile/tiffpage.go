package imagefile

import (
	"fmt"
	"slices"
)

// TIFFPage is one page of a TIFF file.
type TIFFPage struct{ directory tiffDirectory }

// TIFFPages returns the pages of a TIFF file, without its thumbnails.
func TIFFPages(data []byte) (pages []TIFFPage) {
	for i, d := range tiffDirectories(data) {
		if i == 0 || d.number(tagSubfileType)&notAPage == 0 {
			pages = append(pages, TIFFPage{d})
		}
	}
	return pages
}

var (
	// tiffTypeSizes is the size of a value of each type.
	tiffTypeSizes = [...]int{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}
	// tiffBlockTags maps the tags that say where strips, tiles and old-style JPEG
	// data begin to the tags that say how long they are.
	tiffBlockTags = map[uint16]uint16{273: 279, 324: 325, 513: 514}
	// tiffLinkTags lead to other directories: thumbnails, EXIF and GPS.
	tiffLinkTags = []uint16{tagSubIFDs, 34665, 34853}

	errPageCutShort = fmt.Errorf("%w: the TIFF page is cut short", ErrDamaged)
)

// File returns a TIFF file that holds this page alone, compressed as it was.
func (p TIFFPage) File() ([]byte, error) { return p.directory.rebuild(nil) }

// rebuild returns a file of one directory, in which some tags have other numbers.
// A tag that is changed to none is left out.
func (d tiffDirectory) rebuild(changed map[uint16][]int) ([]byte, error) {
	numbers := func(tag uint16) []int {
		if values, ok := changed[tag]; ok {
			return values
		}
		return d.numbers(tag)
	}
	file := slices.Clone(d.file[:tiffHeaderLength])
	var entries []byte
	// Tags may all point at the same bytes, so the new file is kept to twice the old.
	for entry := range slices.Chunk(d.entries, tiffEntryLength) {
		tag, kind := d.order.Uint16(entry), d.order.Uint16(entry[2:])
		value, whole := d.value(entry)
		values, isChanged := changed[tag]
		if lengthTag, ok := tiffBlockTags[tag]; ok {
			starts, lengths := numbers(tag), numbers(lengthTag)
			if len(starts) != len(lengths) {
				return nil, errPageCutShort
			}
			values, isChanged = nil, true
			for i, start := range starts {
				if start+lengths[i] > len(d.file) || len(file) > 2*len(d.file) {
					return nil, errPageCutShort
				}
				values = append(values, len(file))
				file = append(file, d.file[start:start+lengths[i]]...)
			}
		}
		if isChanged {
			kind, value, whole = tiffLong, nil, len(values) > 0
			for _, v := range values {
				value = d.order.AppendUint32(value, uint32(v))
			}
		}
		if !whole || len(file) > 2*len(d.file) || slices.Contains(tiffLinkTags, tag) {
			continue
		}
		entries = d.order.AppendUint16(d.order.AppendUint16(entries, tag), kind)
		entries = d.order.AppendUint32(entries, uint32(len(value)/tiffTypeSizes[kind]))
		if len(value) <= 4 {
			entries = append(append(entries, value...), make([]byte, 4-len(value))...)
		} else {
			entries = d.order.AppendUint32(entries, uint32(len(file)))
			file = append(file, value...)
		}
	}
	d.order.PutUint32(file[4:], uint32(len(file)))
	file = append(d.order.AppendUint16(file, uint16(len(entries)/tiffEntryLength)), entries...)
	return d.order.AppendUint32(file, 0), nil
}

// value returns the bytes of an entry's values, if they lie within the file.
func (d tiffDirectory) value(entry []byte) (value []byte, whole bool) {
	kind := int(d.order.Uint16(entry[2:]))
	if kind == 0 || kind >= len(tiffTypeSizes) {
		return nil, false
	}
	length := tiffTypeSizes[kind] * int(d.order.Uint32(entry[4:]))
	if length <= 4 {
		return entry[8 : 8+length], true
	}
	start := int(d.order.Uint32(entry[8:]))
	if start+length > len(d.file) {
		return nil, false
	}
	return d.file[start : start+length], true
}

// numbers returns the values of a tag that holds integers.
func (d tiffDirectory) numbers(tag uint16) (numbers []int) {
	entry := d.entry(tag)
	if entry == nil {
		return nil
	}
	value, _ := d.value(entry)
	switch d.order.Uint16(entry[2:]) {
	case tiffShort:
		for v := range slices.Chunk(value, 2) {
			numbers = append(numbers, int(d.order.Uint16(v)))
		}
	case tiffLong:
		for v := range slices.Chunk(value, 4) {
			numbers = append(numbers, int(d.order.Uint32(v)))
		}
	}
	return numbers
}
