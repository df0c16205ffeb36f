package raster

import "math"

// Affine maps (x, y) to (m[0]·x + m[1]·y + m[2], m[3]·x + m[4]·y + m[5]).
// Pixel centres have whole coordinates.
type Affine [6]float64

// Shift returns the map that moves a point by (dx, dy).
func Shift(dx, dy float64) Affine { return Affine{1, 0, dx, 0, 1, dy} }

// Scale returns the map that stretches the axes; a negative factor mirrors.
func Scale(sx, sy float64) Affine { return Affine{sx, 0, 0, 0, sy, 0} }

// Rotation returns the map that turns clockwise on the screen by an angle in radians.
func Rotation(angle float64) Affine {
	sin, cos := math.Sincos(angle)
	return Affine{cos, -sin, 0, sin, cos, 0}
}

// Apply maps one point.
func (m Affine) Apply(x, y float64) (float64, float64) {
	return m[0]*x + m[1]*y + m[2], m[3]*x + m[4]*y + m[5]
}

// Then returns the map that applies m first and next after it.
func (m Affine) Then(next Affine) Affine {
	x, y := next.Apply(m[2], m[5])
	return Affine{
		next[0]*m[0] + next[1]*m[3], next[0]*m[1] + next[1]*m[4], x,
		next[3]*m[0] + next[4]*m[3], next[3]*m[1] + next[4]*m[4], y,
	}
}

// Det returns the factor by which m changes areas, negative if it mirrors.
func (m Affine) Det() float64 { return m[0]*m[4] - m[1]*m[3] }

// Inverse returns the map that undoes m, whose Det must not be zero.
func (m Affine) Inverse() Affine {
	d := m.Det()
	return Shift(-m[2], -m[5]).Then(Affine{m[4] / d, -m[1] / d, 0, -m[3] / d, m[0] / d, 0})
}
