package imagefile

import (
	"bytes"
	"image"

	"github.com/kovidgoyal/imaging/jpeg"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// decodeJPEG takes a file whose header has been checked.
func decodeJPEG(data []byte) (image.Image, error) {
	if m := decodeUsualJPEG(data); m != nil {
		return m, nil
	}
	return jpeg.Decode(bytes.NewReader(data))
}

// decodeUsualJPEG decodes a sound file in grey or in Y'CbCr with a usual sampling, as
// nearly every photo is, several times as quickly as the library. For any other it
// returns nil.
func decodeUsualJPEG(data []byte) image.Image {
	f := frame{steps: map[byte][64]uint16{}, codes: map[byte]*huffman{}, buffer: make(bits, 0, len(data)+overrun)}
	for rest := data[2:]; ; {
		marker, content, after := nextSegment(rest)
		sound := true
		switch rest = after; marker {
		case markerBaseline, markerExtended, markerProgressive:
			sound = f.components == nil && f.begin(content, marker == markerProgressive)
		case markerQuantiser:
			readQuantiserTables(content, f.steps)
		case markerHuffman:
			sound = f.readCodes(content)
		case markerInterval:
			f.interval = (*fields)(&content).next(2)
		case markerAdobe:
			// Its last byte is 0 for RGB.
			sound = !bytes.HasPrefix(content, []byte("Adobe")) || len(content) >= 12 && content[11] != 0
		case markerScan:
			if rest, sound = f.readScan(content, rest); sound && !f.progressive {
				return f.picture()
			}
		case markerEnd:
			return f.finishProgressive()
		default:
			sound = marker >= markerApplication
		}
		if !sound {
			return nil
		}
	}
}

// frame is a JPEG picture while it is being decoded.
type frame struct {
	w, h        int
	progressive bool
	components  []component
	ratio       image.YCbCrSubsampleRatio
	// units counts the minimum coded units, each with a few blocks of every component.
	units image.Point
	// interval is the number of units between restarts, or 0.
	interval int
	steps    map[byte][64]uint16
	codes    map[byte]*huffman
	buffer   bits
}

type component struct {
	id, quantiser byte
	// sampling counts its blocks in a unit.
	sampling image.Point
	// blocks has all of a progressive picture's, and otherwise those of one row of units.
	blocks []simd.Coefficients
	plane  raster.Bytes
	// steps is nil until its first scan.
	steps        *[64]uint16
	mean, detail *huffman
	lastMean     int16
}

// begin reads the frame's header.
func (f *frame) begin(header fields, progressive bool) bool {
	depth := header.next(1)
	f.h, f.w, f.progressive = header.next(2), header.next(2), progressive
	f.components = make([]component, header.next(1))
	for i := range f.components {
		id, sampling, quantiser := header.next(1), header.next(1), header.next(1)
		f.components[i] = component{id: byte(id), quantiser: byte(quantiser), sampling: image.Pt(sampling>>4, sampling&15)}
	}
	if depth != 8 || f.w*f.h == 0 || f.w*f.h > MaxPixels || !f.findRatio() {
		return false
	}
	unit := f.components[0].sampling.Mul(8)
	f.units = image.Pt((f.w+unit.X-1)/unit.X, (f.h+unit.Y-1)/unit.Y)
	for i := range f.components {
		c := &f.components[i]
		across, down := f.units.X*c.sampling.X, f.units.Y*c.sampling.Y
		if c.plane = raster.New[uint8](8*across, 8*down); !progressive {
			down = c.sampling.Y
		}
		c.blocks = make([]simd.Coefficients, across*down)
	}
	return true
}

func (f *frame) findRatio() bool {
	single := image.Pt(1, 1)
	switch c := f.components; {
	case len(c) == 1:
		c[0].sampling = single
		return true
	case len(c) == 3 && c[0].id != 'R' && c[1].sampling == single && c[2].sampling == single:
		for ratio, step := range chromaSteps {
			if f.ratio = ratio; step == c[0].sampling {
				return true
			}
		}
	}
	return false
}

func (f *frame) readCodes(content []byte) bool {
	const start = 17
	for len(content) > start {
		end := start
		for _, count := range content[1:start] {
			end += int(count)
		}
		if end > len(content) {
			return false
		}
		f.codes[content[0]], content = newHuffman(content[1:start], content[start:end]), content[end:]
	}
	return len(content) == 0
}

// blockRow returns the blocks of row y, which must be among those that are held.
func (c *component) blockRow(y int) []simd.Coefficients {
	across := c.plane.W / 8
	return c.blocks[y*across%len(c.blocks):][:across]
}

// drawUnits turns row y of units into pixels, and leaves its blocks empty.
func (f *frame) drawUnits(y int) {
	for i := range f.components {
		c := &f.components[i]
		for row := y * c.sampling.Y; row < (y+1)*c.sampling.Y; row++ {
			simd.BlocksToPixels(c.plane.Pix[8*row*c.plane.W:], c.plane.W, c.blockRow(row), c.steps)
			clear(c.blockRow(row))
		}
	}
}

func (f *frame) finishProgressive() image.Image {
	for _, c := range f.components {
		if c.steps == nil {
			return nil
		}
	}
	if f.components == nil {
		return nil
	}
	parallel.Ranges(f.units.Y, 1+pixelsPerTask/(8*f.w), func(from, to int) {
		for y := from; y < to; y++ {
			f.drawUnits(y)
		}
	})
	return f.picture()
}

func (f *frame) picture() image.Image {
	y, bounds := f.components[0].plane, image.Rect(0, 0, f.w, f.h)
	if len(f.components) == 1 {
		return &image.Gray{Pix: y.Pix, Stride: y.W, Rect: bounds}
	}
	cb, cr := f.components[1].plane, f.components[2].plane
	return &image.YCbCr{Y: y.Pix, Cb: cb.Pix, Cr: cr.Pix, YStride: y.W, CStride: cb.W, SubsampleRatio: f.ratio, Rect: bounds}
}
