package outlier

import (
	"image"

	"github.com/pentimento/pentimento/internal/raster"
)

// largestBlank finds the largest rectangle of blocks that all have one level, as
// a file that was cut short or a painted bar leaves.
func largestBlank(p raster.Bytes) (largest image.Rectangle) {
	const side = 8
	cols := p.W / side
	levels, heights := make([]int, cols), make([]int, cols)
	for row := range p.H / side {
		for col := range cols {
			switch level := flatLevel(p, col*side, row*side, side); {
			case level < 0:
				levels[col], heights[col] = level, 0
			case level == levels[col]:
				heights[col]++
			default:
				levels[col], heights[col] = level, 1
			}
			height := heights[col]
			for left := col; left >= 0 && levels[left] == levels[col] && height > 0; left-- {
				height = min(height, heights[left])
				if box := image.Rect(left*side, (row+1-height)*side, (col+1)*side, (row+1)*side); box.Dx()*box.Dy() > largest.Dx()*largest.Dy() {
					largest = box
				}
			}
		}
	}
	return largest
}

// flatLevel returns the level of a block in which nothing varies, and otherwise -1.
func flatLevel(p raster.Bytes, left, top, side int) int {
	level := p.Row(top)[left]
	for y := top; y < top+side; y++ {
		for _, v := range p.Row(y)[left : left+side] {
			if v != level {
				return -1
			}
		}
	}
	return int(level)
}

// paintedBox grows a blank rectangle to its edges. It returns an empty one unless those
// are straight and clear, as a painted box has them and a white ground or a glare does not.
func paintedBox(p raster.Bytes, blank image.Rectangle) image.Rectangle {
	// Compression and resizing disturb the margin of a box by up to ripple levels.
	const margin, ripple, faint = 3, 16, 4
	if blank.Empty() {
		return blank
	}
	level := int(p.Row(blank.Min.Y)[blank.Min.X])
	// alike returns the share of the pixels that box gains which are near the level.
	alike := func(box, grown image.Rectangle, near int) float64 {
		count, all := 0, 0
		for y := grown.Min.Y; y < grown.Max.Y; y++ {
			for x := grown.Min.X; x < grown.Max.X; x++ {
				if image.Pt(x, y).In(box) {
					x = box.Max.X - 1
					continue
				}
				all++
				if v := int(p.Row(y)[x]); max(v-level, level-v) <= near {
					count++
				}
			}
		}
		return float64(count) / float64(max(all, 1))
	}
	box, inner := blank, 0
	for side := range 4 {
		for {
			grown := box
			*[]*int{&grown.Min.X, &grown.Min.Y, &grown.Max.X, &grown.Max.Y}[side] += side/2*2 - 1
			if !grown.In(p.Bounds()) {
				break
			}
			if alike(box, grown, ripple) < 0.9 {
				inner++
				break
			}
			box = grown
		}
	}
	// A band across the whole picture is a margin or a sky.
	if inner < 3 || alike(box, box.Inset(-margin).Intersect(p.Bounds()), faint) > 0.05 {
		return image.Rectangle{}
	}
	return box
}
