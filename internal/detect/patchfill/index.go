package patchfill

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// patchSide is the size of the windows in the index.
	patchSide = 8
	// A patch's key is its slope down, its slope across and its brightness, each in grades.
	slopeGrades, brightnessGrades = 17, 64
	keyCount                      = slopeGrades * slopeGrades * brightnessGrades
	// maxSlope is the most by which the eight means of one half can exceed the other's.
	maxSlope = 8 * 255
	// mostIndexed is the number of patches up to which the index takes every third
	// one across and down. Beyond it takes fewer, as the pieces of large photos are larger.
	mostIndexed = 400_000
	// probed is how many entries are compared in each of the four nearest classes of slope.
	probed = 32
	// minOffset leaves out the patches that the sweep has compared.
	minOffset = 12
	// unlisted stands in a shortlist where no entry was found.
	unlisted = math.MaxUint32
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

// sketchRow joins the means of two of a patch's four rows of 2 × 2 pixels.
func sketchRow(upper, lower []uint8) uint64 {
	const evens = 0x00ff00ff00ff00ff
	return binary.LittleEndian.Uint64(upper)&evens | binary.LittleEndian.Uint64(lower)&evens<<8
}

// gradesOf returns the half-grades of a sketch's slopes, and the grade of its brightness.
func gradesOf(upper, lower uint64) (down, across, brightness int) {
	const evens, runningSums = 0x00ff00ff00ff00ff, 0x0001000100010001
	upper, lower = (upper&evens+upper>>8&evens)*runningSums, (lower&evens+lower>>8&evens)*runningSums
	total, left := int((upper+lower)>>48), int(uint16((upper+lower)>>16))
	return int(halfGrades[maxSlope+2*int(upper>>48)-total]), int(halfGrades[maxSlope+2*left-total]), total >> 6
}

func keyOf(down, across, brightness int) int {
	return (down*slopeGrades+across)*brightnessGrades + brightness
}

// index lists a share of the image's patches by their key, and those of one key from
// the top of the image down.
type index struct {
	// means holds the mean of the 2 × 2 pixels from each pixel on.
	means    raster.Bytes
	sketches []simd.Sketch
	places   []uint32
	// starts[key] is the key's first entry.
	starts [keyCount + 2]int32
}

// rows returns the four rows of means that sketch the patches that begin in row y.
func (x *index) rows(y int) (a, b, c, d []uint8) {
	return x.means.Row(y), x.means.Row(y + 2), x.means.Row(y + 4), x.means.Row(y + 6)
}

// build lists the patches of x.means. It keeps the index's memory.
func (x *index) build() {
	means := x.means
	// The step has no factor in common with that of the queries, so that some query of
	// any piece that is large enough meets its source.
	step := 3
	for (means.W/step+1)*(means.H/step+1) > mostIndexed {
		step += 2
	}
	keys := raster.New[uint16]((means.W-patchSide)/step+1, (means.H-patchSide)/step+1)
	parallel.Ranges(keys.H, 64, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			a, b, c, d := x.rows(y * step)
			row := keys.Row(y)
			for i := range row {
				left := i * step
				down, across, brightness := gradesOf(sketchRow(a[left:left+8], b[left:left+8]), sketchRow(c[left:left+8], d[left:left+8]))
				row[i] = uint16(keyOf(down>>1, across>>1, brightness))
			}
		}
	})
	clear(x.starts[:])
	counts, next := x.starts[2:], x.starts[1:]
	for _, key := range keys.Pix {
		counts[key]++
	}
	var sum int32
	for key, n := range counts {
		sum += n
		counts[key] = sum
	}
	sketches, places := resized(x.sketches, int(sum)), resized(x.places, int(sum))
	for y := range keys.H {
		a, b, c, d := x.rows(y * step)
		for i, key := range keys.Row(y) {
			entry, left := next[key], i*step
			next[key]++
			sketches[entry] = simd.Sketch{sketchRow(a[left:left+8], b[left:left+8]), sketchRow(c[left:left+8], d[left:left+8])}
			places[entry] = simd.Place(left, y*step)
		}
	}
	x.sketches, x.places = sketches, places
}

// lookUp returns two entries that are like the patch at a point, as a [simd.Shortlist] has
// them. It compares a fixed number, so its time does not depend on the image's content.
func (x *index) lookUp(at image.Point) [2]uint32 {
	a, b, c, d := x.rows(at.Y)
	sketch := simd.Sketch{sketchRow(a[at.X:], b[at.X:]), sketchRow(c[at.X:], d[at.X:])}
	down, across, brightness := gradesOf(sketch[0], sketch[1])
	// Among too many of one brightness, those from nearby rows are the likeliest sources.
	height := int(uint32(at.Y) << 8 / uint32(x.means.H))
	var spans simd.Spans
	for corner := range spans {
		starts := (*[brightnessGrades + 1]int32)(x.starts[keyOf((down-1)>>1+corner>>1, (across-1)>>1+corner&1, 0):])
		first, last := int(starts[0]), int(starts[brightnessGrades])
		from, to := int(starts[brightness%brightnessGrades]), int(starts[brightness%brightnessGrades+1])
		middle := from + (to-from)*height>>8
		count := min(probed, (last-first+7)&^7, len(x.places)&^7)
		from = min(max(min(middle-count>>1, last-count), first), len(x.places)-count)
		spans[corner][0], spans[corner][1] = from, from+count
	}
	var l simd.Shortlist
	l.Choose(&sketch, x.sketches, x.places, &spans, simd.Place(at.X, at.Y), minOffset)
	return [2]uint32{min(l[0], l[2], l[4], l[6]), min(l[1], l[3], l[5], l[7])}
}

// leastCost returns about the least by which a patch can differ from a shortlisted entry.
// A sketch has a byte for every four pixels.
func leastCost(listed uint32) int32 { return 4 * int32(listed>>simd.EntryBits) }

// offsetTo returns the offset from a point to a shortlisted entry.
func (x *index) offsetTo(listed uint32, from image.Point) offset {
	place := x.places[listed&(1<<simd.EntryBits-1)]
	return offset{int16(place - uint32(from.X)), int16(place>>16 - uint32(from.Y))}
}
