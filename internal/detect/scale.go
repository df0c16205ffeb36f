package detect

import "github.com/pentimento/pentimento/internal/raster"

// Scale puts a detector's own measure of evidence on the common scale. Its fields
// are the rising measures at which a finding is Faint, Weak and Strong.
type Scale struct{ Faint, Weak, Strong float64 }

// Score is straight between the three points, and approaches 1 beyond the last.
func (s Scale) Score(measure float64) float64 {
	switch {
	case measure >= s.Strong:
		excess := (measure - s.Strong) / (s.Strong - s.Weak)
		return Strong + (1-Strong)*excess/(excess+1)
	case measure >= s.Weak:
		return Weak + (Strong-Weak)*(measure-s.Weak)/(s.Strong-s.Weak)
	}
	return max(0, Faint+(Weak-Faint)*(measure-s.Faint)/(s.Weak-s.Faint))
}

// Allowed returns the region without the pixels that are ignored.
func (s *Subject) Allowed(r raster.Region) raster.Region {
	if s.Ignore.Empty() {
		return r
	}
	return r.Without(raster.Region{Box: s.Ignore.Bounds(), Mask: s.Ignore})
}
