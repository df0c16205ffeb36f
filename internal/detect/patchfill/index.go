package patchfill

import (
	"encoding/binary"
	"image"
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// patchSide is the size of the windows in the index.
	patchSide = 8
	// A patch's key is its slope down, its slope across and its brightness, each in grades.
	slopeGrades, brightnessGrades = 17, 256
	// maxSlope is the most by which the eight means of one half can exceed the other's.
	maxSlope = 8 * 255
	// probed is how many entries are compared in each of the four nearest classes of slope.
	probed = 48
	// minOffset leaves out the patches that the sweep has compared.
	minOffset = 12
)

// halfGrades holds twice the grade of each slope. Grades widen with the slope,
// as the error of a blended or compressed copy does.
var halfGrades = func() (table [2*maxSlope + 1]uint8) {
	const gentle, gradesPerOctave = 12, 1.3
	for i := range table {
		slope := float64(i - maxSlope)
		grade := math.Copysign(gradesPerOctave*math.Log2(1+math.Abs(slope)/gentle), slope) + slopeGrades/2.0
		table[i] = uint8(min(max(2*grade, 1), 2*slopeGrades-2))
	}
	return table
}()

// sketchAt returns the 4 × 4 means of the patch that begins at means[0].
func sketchAt(means []uint8, stride int) (upper, lower uint64) {
	const evens = 0x00ff00ff00ff00ff
	rows := binary.LittleEndian
	return rows.Uint64(means)&evens | rows.Uint64(means[2*stride:])&evens<<8, rows.Uint64(means[4*stride:])&evens | rows.Uint64(means[6*stride:])&evens<<8
}

// gradesOf returns the half-grades of a sketch's slopes, and the grade of its brightness.
func gradesOf(upper, lower uint64) (down, across, brightness int) {
	const evens, runningSums = 0x00ff00ff00ff00ff, 0x0001000100010001
	upper, lower = (upper&evens+upper>>8&evens)*runningSums, (lower&evens+lower>>8&evens)*runningSums
	total, left := int((upper+lower)>>48), int(uint16((upper+lower)>>16))
	return int(halfGrades[maxSlope+2*int(upper>>48)-total]), int(halfGrades[maxSlope+2*left-total]), total >> 4
}

func keyOf(down, across, brightness int) int {
	return (down*slopeGrades+across)*brightnessGrades + brightness
}

// index lists patches by their key, and those of one key from the top of the image down.
type index struct {
	area     image.Rectangle
	sketches []simd.Sketch
	places   []uint32
	// starts[key] is the key's first entry.
	starts  []int32
	waiting []entry
}

// entry is a patch whose place in the index is not known yet.
type entry struct{ key, x, y int32 }

// build lists every step-th patch, across and down, of those that begin in area and
// are in focus. It keeps the index's memory.
func (x *index) build(means raster.Bytes, area image.Rectangle, step int, where focus) {
	const keys = slopeGrades * slopeGrades * brightnessGrades
	x.area, x.starts = area, slices.Grow(x.starts[:0], keys+2)[:keys+2]
	x.waiting = slices.Grow(x.waiting[:0], (area.Dx()/step+1)*(area.Dy()/step+1))
	clear(x.starts)
	counts, next, waiting := x.starts[2:], x.starts[1:], x.waiting
	for y := area.Min.Y; y < area.Max.Y; y += step {
		squares := where.Row((y + patchSide/2) / focusSide)
		if !slices.Contains(squares, 1) {
			continue
		}
		for left := area.Min.X; left < area.Max.X; left += step {
			if squares[uint(left+patchSide/2)/focusSide] != 0 {
				down, across, brightness := gradesOf(sketchAt(means.Pix[y*means.W+left:], means.W))
				key := keyOf(down>>1, across>>1, brightness)
				counts[key]++
				waiting = append(waiting, entry{int32(key), int32(left), int32(y)})
			}
		}
	}
	var sum int32
	for key, n := range counts {
		sum += n
		counts[key] = sum
	}
	sketches, places := slices.Grow(x.sketches[:0], len(waiting))[:sum], slices.Grow(x.places[:0], len(waiting))[:sum]
	for _, e := range waiting {
		i := next[e.key]
		next[e.key]++
		sketches[i][0], sketches[i][1] = sketchAt(means.Pix[int(e.y)*means.W+int(e.x):], means.W)
		places[i] = simd.Place(int(e.x), int(e.y))
	}
	x.sketches, x.places = sketches, places
}

// lookUp lists entries that are like the sketch of the patch at a point. It
// compares a fixed number, so its time does not depend on the image's content.
func (x *index) lookUp(list *simd.Shortlist, sketch *simd.Sketch, at image.Point) {
	var spans simd.Spans
	down, across, brightness := gradesOf(sketch[0], sketch[1])
	for corner := range spans {
		starts := (*[brightnessGrades + 1]int32)(x.starts[keyOf((down-1)>>1+corner>>1, (across-1)>>1+corner&1, 0):])
		first, last := int(starts[0]), int(starts[brightnessGrades])
		from, to := int(starts[uint8(brightness)]), int(starts[int(uint8(brightness))+1])
		// Among too many of one brightness, those from nearby rows are the likeliest sources.
		middle := from + (to-from)*(at.Y-x.area.Min.Y)/x.area.Dy()
		count := min(probed, (last-first+7)&^7, len(x.places)&^7)
		from = min(max(min(middle-count>>1, last-count), first), len(x.places)-count)
		spans[corner][0], spans[corner][1] = from, from+count
	}
	list.Choose(sketch, x.sketches, x.places, &spans, simd.Place(at.X, at.Y), minOffset)
}

// offsetTo returns the offset from a point to a shortlisted entry.
func (x *index) offsetTo(listed uint32, from image.Point) offset {
	place := x.places[listed&(1<<simd.EntryBits-1)]
	return offset{int16(place - uint32(from.X)), int16(place>>16 - uint32(from.Y))}
}
