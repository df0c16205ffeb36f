package filltrace

import (
	"image"

	"github.com/pentimento/pentimento/internal/feature/residual"
	"github.com/pentimento/pentimento/internal/raster"
)

// Sample is an image to learn from, reduced to about two bytes a pixel.
type Sample struct {
	picture *picture
	group   string
	size    image.Rectangle
	hole    raster.Region
	// brief is for the scout, and full for the examiner.
	brief, full lesson
}

// lesson is a view with the right answers.
type lesson struct {
	view
	kind Kind
	// truth is 255 times the share of each cell that was filled, and filled lists
	// the cells in which that is a half or more.
	truth     raster.Bytes
	filled    []image.Point
	untouched bool
}

// NewSample describes an image of the scene that group names; without a name it is
// a scene of its own. mask is as large as the image and nonzero where a fill of
// that kind is, or empty for an untouched image.
func NewSample(img *raster.Image, group string, mask raster.Bytes, kind Kind) *Sample {
	s := &Sample{picture: newPicture(img, raster.Bytes{}), group: group, size: img.Bounds()}
	if !mask.Empty() {
		s.hole = raster.Region{Box: mask.Bounds(), Mask: mask}.Trim()
	}
	s.brief = newLesson(s.picture.brief, coverage(mask, residual.Brief), kind)
	s.full = newLesson(newView(s.picture.keepDescriptors(), raster.Bytes{}), coverage(mask, residual.Full), kind)
	return s
}

func newLesson(v view, truth raster.Bytes, kind Kind) lesson {
	l := lesson{view: v, kind: kind, truth: truth, untouched: true}
	if truth.Empty() {
		l.truth = raster.New[uint8](v.cells.W, v.cells.H)
	}
	for i, share := range truth.Pix {
		if l.untouched = l.untouched && share == 0; share >= 128 {
			l.filled = append(l.filled, image.Pt(i%truth.W, i/truth.W))
		}
	}
	return l
}

func (s *Sample) untouched() bool { return s.hole.Box.Empty() }
