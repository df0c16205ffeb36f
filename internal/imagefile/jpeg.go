package imagefile

import (
	"encoding/binary"
	"image"
	"iter"
	"math"
)

// Quantiser describes the last compression of a JPEG file, as the image is displayed.
type Quantiser struct {
	// Steps are the quantiser steps of luminance: Steps[8*v+u] is for the
	// vertical frequency v and the horizontal frequency u.
	Steps [64]uint16
	// GridX and GridY, from 0 to 7, are where a block begins. They are not zero
	// only where EXIF turns or mirrors the image.
	GridX, GridY int
}

// JPEG's markers, from table B.1 of ITU-T T.81.
const (
	markerBaseline    = 0xc0
	markerExtended    = 0xc1
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerRestart     = 0xd0
	markerEnd         = 0xd9
	markerScan        = 0xda
	markerQuantiser   = 0xdb
	markerInterval    = 0xdd
	markerApplication = 0xe0
	markerAdobe       = 0xee
)

// zigzag[k] is the place 8*v+u of the k-th step in a file.
var zigzag = [64]uint8{
	0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5, 12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6, 7, 14, 21, 28,
	35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
}

// nextSegment returns the first segment in data and what follows it. Its marker is 0
// if there is no whole one.
func nextSegment(data []byte) (marker byte, content, rest []byte) {
	// Decoders put up with padding and stray restart markers between segments.
	for len(data) >= 2 && (data[0] != 0xff || data[1] == 0xff || data[1] == 0 || data[1]&^7 == markerRestart) {
		data = data[1:]
	}
	if len(data) >= 2 && data[1] == markerEnd {
		return markerEnd, nil, nil
	}
	if len(data) >= 4 {
		if end := 2 + int(binary.BigEndian.Uint16(data[2:])); 4 <= end && end <= len(data) {
			return data[1], data[4:end], data[end:]
		}
	}
	return 0, nil, nil
}

// jpegSegments yields the marker and content of each segment before the first scan.
func jpegSegments(data []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		marker, content, rest := nextSegment(data[2:])
		for marker != 0 && marker != markerScan && yield(marker, content) {
			marker, content, rest = nextSegment(rest)
		}
	}
}

// hasLuminance tells a JPEG whose first component is luminance from an RGB or CMYK one.
func hasLuminance(m image.Image) bool {
	switch m.(type) {
	case *image.YCbCr, *image.Gray:
		return true
	}
	return false
}

// readQuantiser returns the quantiser of a file's first component, or nil. The
// stored picture is w × h.
func readQuantiser(data []byte, o orientation, w, h int) *Quantiser {
	tables := map[byte][64]uint16{}
	var chosen byte
	for marker, content := range jpegSegments(data) {
		switch {
		case marker == markerQuantiser:
			readQuantiserTables(content, tables)
		case markerBaseline <= marker && marker <= markerProgressive && len(content) > 8:
			chosen = content[8]
		}
	}
	steps, ok := tables[chosen]
	if !ok {
		return nil
	}
	q := &Quantiser{Steps: steps}
	if o.transposed {
		w, h = h, w
		for i, step := range steps {
			q.Steps[i%8*8+i/8] = step
		}
	}
	if o.flipX {
		q.GridX = w % 8
	}
	if o.flipY {
		q.GridY = h % 8
	}
	return q
}

func readQuantiserTables(content []byte, tables map[byte][64]uint16) {
	for len(content) > 0 {
		id, width := content[0]&15, 1+int(content[0]>>4)
		if content = content[1:]; width > 2 || len(content) < 64*width {
			return
		}
		var steps [64]uint16
		for _, place := range zigzag {
			for _, b := range content[:width] {
				steps[place] = steps[place]<<8 | uint16(b)
			}
			content = content[width:]
		}
		tables[id] = steps
	}
}

// StandardSteps returns libjpeg's quantiser of luminance for a quality from 1 to 100.
func StandardSteps(quality int) (steps [64]uint16) {
	// This is table K.1 of ITU-T T.81, which libjpeg uses at quality 50.
	middling := [64]int{
		16, 11, 10, 16, 24, 40, 51, 61, 12, 12, 14, 19, 26, 58, 60, 55,
		14, 13, 16, 24, 40, 57, 69, 56, 14, 17, 22, 29, 51, 87, 80, 62,
		18, 22, 37, 56, 68, 109, 103, 77, 24, 35, 55, 64, 81, 104, 113, 92,
		49, 64, 78, 87, 103, 121, 120, 101, 72, 92, 95, 98, 112, 100, 103, 99,
	}
	percent := 200 - 2*quality
	if quality < 50 {
		percent = 5000 / quality
	}
	for i, step := range middling {
		steps[i] = uint16(min(max((step*percent+50)/100, 1), 255))
	}
	return steps
}

// quality returns the quality whose standard steps are nearest to q's.
func (q *Quantiser) quality() (nearest int, exact bool) {
	least := math.Inf(1)
	for quality := 1; quality <= 100; quality++ {
		distance := 0.0
		for i, step := range StandardSteps(quality) {
			// Relative differences keep the large steps of high frequencies from deciding.
			own := float64(min(q.Steps[i], 255))
			distance += math.Abs(own-float64(step)) / (own + float64(step))
		}
		if distance < least {
			nearest, least = quality, distance
		}
	}
	return nearest, least == 0
}
