package raster

// ToFloats returns the same levels as floats.
func ToFloats(p Bytes) Floats {
	out := New[float32](p.W, p.H)
	for i, v := range p.Pix {
		out.Pix[i] = float32(v)
	}
	return out
}
