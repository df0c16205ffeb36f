package outlier

import (
	"errors"
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/subspace"
)

var errMisfit = errors.New("its parts do not fit together")

// try prepares a decoded model and judges one image with it. The sizes that memory
// is taken by are checked first, and any other parts that do not fit fail in the trial.
func (m *Model) try() (err error) {
	defer func() {
		if recover() != nil {
			err = errMisfit
		}
	}()
	if !m.state.inRange() {
		return errors.New("its settings are out of range")
	}
	c := m.state.Camera
	if !c.sound() || !m.state.Examiner.sound(c.Geometry) {
		return errMisfit
	}
	c.prepare()
	result, err := m.Judge(image.NewGray(image.Rect(0, 0, smallestSide, smallestSide)))
	if err == nil && (math.IsNaN(result.Score) || math.IsInf(result.Score, 0)) {
		return errors.New("it gives no score")
	}
	return err
}

func (s *state) inRange() bool {
	g, norms := s.Camera.Geometry, s.Calibration.Tests
	for _, n := range norms {
		if !(n.Spread > 0) || math.IsNaN(n.Usual) {
			return false
		}
	}
	return (g.Cell == 4 || g.Cell == 8) && min(g.Cols, g.Rows) >= blocks && max(g.Cols, g.Rows) <= longestSide &&
		g.size().X*g.size().Y <= 2*workingSide*workingSide &&
		s.Rate > 0 && s.Rate < 0.5 && s.Calibration.Images >= MinImages && s.Calibration.Images <= maxSample &&
		len(norms) >= int(speckleTest) && len(norms) <= int(tests)
}

func (c *camera) sound() bool {
	o, f := c.Outline, c.Framing
	outlined := o.W == 2*c.Geometry.Cols && o.H == 2*c.Geometry.Rows && len(o.Pix) == o.W*o.H
	framed := f == framing{} || f.Shape > 0 && f.Shape < math.MaxInt32 && (f.Radius == 0 || f.Radius >= 1 && f.Radius < longestSide)
	return (outlined || o.Empty()) && framed && (c.Method == Auto || c.Method == L12DPPCA) &&
		(c.Layout == Aligned || c.Layout == Posed || c.Layout == Unrelated) &&
		(c.Vocabulary == nil || c.Vocabulary.Mixture.Dim() == depth && c.Vocabulary.Mixture.Len() <= mixtureSize)
}

func (e *examiner) sound(g geometry) bool {
	if e.Paper != nil {
		return soundLaplace(e.Paper)
	}
	matrices := []simd.Matrix{e.Cells.Whitener, e.Cells.Means, e.Cells.Factors}
	if e.Clusters != nil {
		matrices = append(matrices, e.Clusters.Whiteners...)
	}
	if e.Spots != nil {
		matrices = append(matrices, e.Spots.Whitener)
	}
	if e.Whole != nil {
		matrices = append(matrices, e.Whole.Whitener, e.Whole.Fishers)
	}
	if e.Arrangements != nil {
		matrices = append(matrices, e.Arrangements.Explained)
	}
	for _, m := range matrices {
		if min(m.Rows, m.Cols) < 0 || max(m.Rows, m.Cols) > len(m.Data) || m.Rows*m.Cols != len(m.Data) ||
			len(m.Data) > 0 && (m.RowStep != m.Cols || m.ColStep != 1) {
			return false
		}
	}
	for _, z := range e.Memory.Zones {
		if z.Box.Empty() || !z.Box.In(image.Rect(0, 0, g.Cols, g.Rows)) {
			return false
		}
	}
	return e.LowRank == nil || soundLaplace(e.LowRank.Model)
}

func soundLaplace(m *subspace.Laplace) bool {
	return m.Validate() == nil && max(m.Left.Rows, m.Right.Rows) <= paperRank
}
