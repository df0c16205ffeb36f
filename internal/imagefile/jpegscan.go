package imagefile

import (
	"image"
	"slices"
)

// scan is one pass over some components of a frame.
type scan struct {
	blockReader
	components []*component
	// ends has the ends of the restart intervals that are left.
	ends []uint
}

// readScan decodes the scan with this header from the start of rest, and returns what follows it.
func (f *frame) readScan(header fields, rest []byte) (after []byte, sound bool) {
	s := f.newScan(header)
	if s == nil {
		return nil, false
	}
	s.coded, s.ends, after = unstuff(f.buffer, rest)
	units := f.units
	if len(s.components) == 1 {
		// A component alone is coded block by block, without those that only fill up a unit.
		luma, own := f.components[0].sampling.Mul(8), s.components[0].sampling
		units = image.Pt((f.w*own.X+luma.X-1)/luma.X, (f.h*own.Y+luma.Y-1)/luma.Y)
	}
	for y := range units.Y {
		for x := range units.X {
			if n := y*units.X + x; f.interval > 0 && n > 0 && n%f.interval == 0 && !s.restart() || !s.readUnit(x, y) {
				return nil, false
			}
		}
		if !f.progressive {
			f.drawUnits(y)
		}
	}
	// A file may lack its last marker, unless it goes on with the zeros of a broken download.
	return after, len(after) > 0 || s.ends[0]-s.at < 8
}

// newScan returns nil for a header that is damaged or unusual.
func (f *frame) newScan(header fields) *scan {
	s := &scan{components: make([]*component, header.next(1))}
	for i := range s.components {
		id, tables := byte(header.next(1)), byte(header.next(1))
		at := slices.IndexFunc(f.components, func(c component) bool { return c.id == id })
		if at < 0 || slices.Contains(s.components, &f.components[at]) {
			return nil
		}
		c := &f.components[at]
		steps, ok := f.steps[c.quantiser]
		if !ok {
			return nil
		}
		s.components[i], c.steps, c.lastMean = c, &steps, 0
		c.mean, c.detail = f.codes[tables>>4], f.codes[0x10|tables&15]
	}
	if s.to = 63; f.progressive {
		from, to, precision := uint(header.next(1)), uint(header.next(1)), uint(header.next(1))
		s.blockReader = blockReader{from: from, to: to, shift: precision & 15, refining: precision>>4 != 0}
		if from > to || to > 63 || from == 0 && to != 0 || from > 0 && len(s.components) > 1 {
			return nil
		}
	}
	lacksCodes := func(c *component) bool {
		return s.from == 0 && !s.refining && c.mean == nil || s.to > 0 && c.detail == nil
	}
	if len(s.components) == 0 || !f.progressive && len(s.components) != len(f.components) || slices.ContainsFunc(s.components, lacksCodes) {
		return nil
	}
	return s
}

func (s *scan) restart() bool {
	s.at, s.ends, s.empty = s.ends[0], s.ends[1:], 0
	for _, c := range s.components {
		c.lastMean = 0
	}
	return len(s.ends) > 0
}

func (s *scan) readUnit(x, y int) bool {
	for _, c := range s.components {
		size := c.sampling
		if len(s.components) == 1 {
			size = image.Pt(1, 1)
		}
		for row := range size.Y {
			blocks := c.blockRow(y*size.Y + row)[x*size.X:][:size.X]
			for i := range blocks {
				if !s.read(&blocks[i], c) || s.at > s.ends[0] {
					return false
				}
			}
		}
	}
	return true
}
