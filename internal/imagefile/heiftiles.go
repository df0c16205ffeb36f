package imagefile

import (
	"encoding/binary"
	"image"
	"slices"
)

// Tiles of these sides are decoded one by one. Phones make them 512 to 1,024 px; the
// decoder cannot hand over narrower ones.
const smallestTile, largestTile = 128, 4096

// tile is a part of a HEIC picture that is coded by itself.
type tile struct {
	place image.Rectangle
	coded []byte
	// setup and size are the properties that the decoder needs.
	setup, size []byte
}

// tiles returns those of the primary picture, or nil if it is not a plain grid of them.
func (h heif) tiles(data []byte) []tile {
	items, contents := h.derivedFrom(h.primary), h.contents(data)
	if len(items) < 2 || h.property(h.primary, "clap") != nil {
		return nil
	}
	// A grid has a version and flags, its rows and columns less one, and its size.
	grid, whole, side := fields(contents[h.primary]), h.size(h.primary), h.size(items[0])
	sizeLength := 2 + 2*(grid.next(2)&1)
	down, across := grid.next(1)+1, grid.next(1)+1
	if len(grid) != 2*sizeLength || image.Pt(grid.next(sizeLength), grid.next(sizeLength)) != whole || len(items) != across*down ||
		min(side.X, side.Y) < smallestTile || max(side.X, side.Y) > largestTile ||
		across*side.X*down*side.Y > 4*whole.X*whole.Y || // most of their pixels would lie outside it
		across != (whole.X+side.X-1)/side.X || down != (whole.Y+side.Y-1)/side.Y {
		return nil
	}
	tiles := make([]tile, len(items))
	for i, item := range items {
		place := image.Rectangle{Max: side}.Add(image.Pt(i%across*side.X, i/across*side.Y))
		tiles[i] = tile{place, contents[item], h.property(item, "hvcC"), h.property(item, "ispe")}
		if tiles[i].coded == nil || tiles[i].setup == nil || h.size(item) != side || h.property(item, "clap") != nil {
			return nil
		}
	}
	return tiles
}

// derivedFrom returns the items that an item is made of.
func (h heif) derivedFrom(item int) (sources []int) {
	iref := fields(findBox(h.meta, "iref"))
	itemLength := 2 + 2*min(iref.next(4)>>24, 1)
	for reference := range boxes(iref) {
		if f := fields(reference.content); reference.name == "dimg" && f.next(itemLength) == item {
			for f.next(2); len(f) > 0; {
				sources = append(sources, f.next(itemLength))
			}
		}
	}
	return sources
}

// contents returns the content of each item that is stored in one piece within the file.
func (h heif) contents(data []byte) map[int][]byte {
	iloc := fields(findBox(h.meta, "iloc"))
	version, lengths := iloc.next(4)>>24, iloc.next(2)
	newer, itemLength := min(version, 1), 2+2*min(version/2, 1)
	// Offsets count from the start of the file, or of a box for small items.
	origins, contents := map[int][]byte{0: data, 1: findBox(h.meta, "idat")}, map[int][]byte{}
	for iloc.next(itemLength); len(iloc) > 0; {
		item, origin, elsewhere := iloc.next(itemLength), origins[iloc.next(2*newer)&15], iloc.next(2)
		base, pieces := iloc.next(lengths>>4&15), iloc.next(2)
		indexLength, offsetLength, lengthLength := newer*(lengths&15), lengths>>12, lengths>>8&15
		if pieces != 1 || elsewhere != 0 {
			iloc.next(pieces * (indexLength + offsetLength + lengthLength))
			continue
		}
		iloc.next(indexLength)
		if start, length := base+iloc.next(offsetLength), iloc.next(lengthLength); start >= 0 && 0 < length && length <= len(origin)-start {
			contents[item] = origin[start : start+length]
		}
	}
	return contents
}

// file returns a HEIC file that holds only the tile, as item 1.
func (t tile) file() []byte {
	number := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	newBox := func(name, start string, rest ...[]byte) []byte {
		content := slices.Concat(rest...)
		return slices.Concat(number(8+len(start)+len(content)), []byte(name+start), content)
	}
	const plain, one = "\x00\x00\x00\x00", "\x00\x01"
	return slices.Concat(
		newBox("ftyp", "heic"+plain+"mif1heic"),
		newBox("meta", plain,
			newBox("hdlr", plain+plain+"pict", make([]byte, 13)),
			newBox("pitm", plain+one),
			newBox("iinf", plain+one, newBox("infe", "\x02\x00\x00\x00"+one+"\x00\x00hvc1\x00")),
			// One item, in one piece at the start of idat.
			newBox("iloc", "\x01\x00\x00\x00\x44\x00"+one+one+one+"\x00\x00"+one, number(0), number(len(t.coded))),
			newBox("iprp", "",
				newBox("ipco", "", newBox("hvcC", "", t.setup), newBox("ispe", "", t.size)),
				newBox("ipma", plain+"\x00\x00"+one+one+"\x02\x81\x02")),
			newBox("idat", "", t.coded)))
}
