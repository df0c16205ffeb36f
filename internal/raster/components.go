package raster

import (
	"bytes"
	"image"
)

// Components returns the mask's connected areas of at least minArea pixels, from
// the top. Pixels that touch at a corner are connected.
func Components(mask Bytes, minArea int) []Region {
	var regions []Region
	for _, b := range blobs(mask, 1) {
		if b.area >= minArea {
			region := Region{Box: b.box, Mask: New[uint8](b.box.Dx(), b.box.Dy())}
			b.draw(region.Mask, b.box.Min)
			regions = append(regions, region)
		}
	}
	return regions
}

// run is a stretch of marked pixels in one row.
type run struct{ y, from, to, parent int32 }

type blob struct {
	runs []run
	box  image.Rectangle
	area int
}

func (b blob) draw(dst Bytes, origin image.Point) {
	for _, r := range b.runs {
		row := dst.Row(int(r.y) - origin.Y)[int(r.from)-origin.X : int(r.to)-origin.X]
		for x := range row {
			row[x] = 255
		}
	}
}

// blobs joins the runs of neighbouring rows that overlap, or come within reach of it.
func blobs(mask Bytes, reach int32) []blob {
	var runs []run
	root := func(i int32) int32 {
		for runs[i].parent != i {
			runs[i].parent = runs[runs[i].parent].parent
			i = runs[i].parent
		}
		return i
	}
	above := 0
	for y := range mask.H {
		first := len(runs)
		runs = appendRuns(runs, mask.Row(y), y)
		for i := first; i < len(runs); i++ {
			for above < first && runs[above].to+reach <= runs[i].from {
				above++
			}
			for j := above; j < first && runs[j].from < runs[i].to+reach; j++ {
				a, b := root(int32(i)), root(int32(j))
				runs[max(a, b)].parent = min(a, b)
			}
		}
		above = first
	}
	var found []blob
	blobOf := make([]int32, len(runs))
	for i, r := range runs {
		if first := root(int32(i)); int(first) < i {
			blobOf[i] = blobOf[first]
		} else {
			blobOf[i], found = int32(len(found)), append(found, blob{})
		}
		b := &found[blobOf[i]]
		b.runs, b.area = append(b.runs, r), b.area+int(r.to-r.from)
		b.box = b.box.Union(image.Rect(int(r.from), int(r.y), int(r.to), int(r.y)+1))
	}
	return found
}

func appendRuns(runs []run, row []uint8, y int) []run {
	for x := 0; x < len(row); x++ {
		if row[x] == 0 {
			continue
		}
		length := bytes.IndexByte(row[x:], 0)
		if length < 0 {
			length = len(row) - x
		}
		runs = append(runs, run{int32(y), int32(x), int32(x + length), int32(len(runs))})
		x += length
	}
	return runs
}
