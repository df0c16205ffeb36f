package view

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// These were set by eye on phone photos.
const (
	// A view of faint differences is brightened until its mean is meanLevel, but
	// never so far that one level of difference looks like more than mostGain.
	meanLevel, mostGain = 72, 96
	// gentleSlope, in levels a pixel, is shown at half the full colour.
	gentleSlope = 4
)

const (
	// errorLevelQuality is the one that is usual in error level analysis.
	errorLevelQuality = 90
	// errorLevelTile is a whole number of JPEG blocks, so tiles do not change the result.
	errorLevelTile = 1024
	rowsAtOnce     = 64
)

// Noise shows how far the luminance is from its 3 × 3 median. Unlike a blur, the
// median keeps edges out of what is left. The sign is dropped, or noise would
// average to grey when the picture is seen whole.
func Noise(m *raster.Image) *raster.Image { return brightened(noise(m)) }

func noise(m *raster.Image) raster.Bytes {
	out := raster.New[uint8](m.Y.W, m.Y.H)
	eachRow(m.Y, func(y int, above, row, below []uint8) {
		type column struct{ low, middle, high uint8 }
		sorted := func(x int) column {
			a, b, c := above[x], row[x], below[x]
			return column{min(a, b, c), median(a, b, c), max(a, b, c)}
		}
		left, here, to := sorted(0), sorted(0), out.Row(y)
		for x := range row {
			right := sorted(min(x+1, len(row)-1))
			smooth := median(max(left.low, here.low, right.low), median(left.middle, here.middle, right.middle), min(left.high, here.high, right.high))
			to[x] = distance(row[x], smooth)
			left, here = here, right
		}
	})
	return out
}

// median works on ints, for which the compiler needs no branches.
func median(a, b, c uint8) uint8 {
	return uint8(max(min(int(a), int(b)), min(max(int(a), int(b)), int(c))))
}

// ErrorLevel shows how much the luminance changes when it is saved as a JPEG.
func ErrorLevel(m *raster.Image) *raster.Image { return brightened(errorLevel(m)) }

func errorLevel(m *raster.Image) raster.Bytes {
	out := raster.New[uint8](m.Y.W, m.Y.H)
	parallel.Ranges(out.H, errorLevelTile, func(top, bottom int) {
		for left := 0; left < out.W; left += errorLevelTile {
			tile := m.Y.Crop(image.Rect(left, top, min(left+errorLevelTile, out.W), bottom))
			decoded, _ := jpeg.Decode(bytes.NewReader(JPEG(raster.Gray(tile), errorLevelQuality)))
			saved := decoded.(*image.Gray)
			for y := range tile.H {
				to, after := out.Row(top + y)[left:], saved.Pix[y*saved.Stride:]
				for x, before := range tile.Row(y) {
					to[x] = distance(before, after[x])
				}
			}
		}
	})
	return out
}

// brightened scales faint levels in place, and returns them as a picture.
func brightened(levels raster.Bytes) *raster.Image {
	sum := 1
	for _, level := range levels.Pix {
		sum += int(level)
	}
	gain := min(meanLevel*float64(len(levels.Pix))/float64(sum), mostGain)
	var scaled [256]uint8
	for level := range scaled {
		scaled[level] = uint8(min(gain*float64(level), 255))
	}
	for i, level := range levels.Pix {
		levels.Pix[i] = scaled[level]
	}
	return grey(levels)
}

// Gradient shows the slope of the luminance: downwards as lighter, and to the right
// as orange rather than blue. Steep slopes are compressed, so gentle ones show.
func Gradient(m *raster.Image) *raster.Image {
	out := raster.NewImage(m.Y.W, m.Y.H)
	eachRow(m.Y, func(y int, above, row, below []uint8) {
		light, blue, red := out.Y.Row(y), out.Cb.Row(y), out.Cr.Row(y)
		for x := range row {
			dx := (float64(row[min(x+1, len(row)-1)]) - float64(row[max(x-1, 0)])) / 2
			dy := (float64(below[x]) - float64(above[x])) / 2
			scale := 110 / (math.Sqrt(dx*dx+dy*dy) + gentleSlope)
			light[x], blue[x], red[x] = uint8(128.5+dy*scale), uint8(128.5-dx*scale), uint8(128.5+dx*scale)
		}
	})
	return out
}

// eachRow visits the rows on all cores. At the border a row is its own neighbour.
func eachRow(p raster.Bytes, visit func(y int, above, row, below []uint8)) {
	parallel.Ranges(p.H, rowsAtOnce, func(from, to int) {
		for y := from; y < to; y++ {
			visit(y, p.Row(max(y-1, 0)), p.Row(y), p.Row(min(y+1, p.H-1)))
		}
	})
}
