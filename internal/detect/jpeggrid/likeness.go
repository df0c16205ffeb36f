package jpeggrid

import (
	"image"
	"math"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// A tone curve, a sharpening or a noise filter takes the lattice from all blocks
// that are bright, dark, detailed or smooth enough. Each is a trait with grades,
// and a block is compared with those that have each trait at least as strongly.
const (
	bright = iota
	dark
	contrasty
	smooth
	traits
	grades = 16
)

// look is a block's grade in each trait.
type look [traits]uint8

func (m *blockMap) lookOf(x, y int) look {
	low, high := m.levels(x, y)
	contrast := uint8(min(2*math.Sqrt(float64(high-low)), grades-1))
	// Only the flattest blocks count as smooth, or a smooth fill would have no equals.
	return look{bright: high / grades, dark: (255 - low) / grades, contrasty: contrast, smooth: 5 - min(contrast, 5)}
}

// levels returns the darkest and the brightest level of a block.
func (m *blockMap) levels(x, y int) (low, high uint8) {
	box, least, most := m.pixels(image.Rect(x, y, x+1, y+1)), int32(255), int32(0)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for _, level := range m.picture.Y.Row(y)[box.Min.X:box.Max.X] {
			least, most = min(least, int32(level)), max(most, int32(level))
		}
	}
	return uint8(least), uint8(most)
}

// tally counts the blocks that are on and off the lattice, by trait and grade.
type tally struct {
	on, off         int
	onLike, offLike [traits][grades]int
}

func (t *tally) add(m *blockMap, x, y, weight int) {
	total, like := &t.off, &t.offLike
	switch odds := m.odds.Pix[y*m.odds.W+x]; {
	case odds < -decided:
		total, like = &t.on, &t.onLike
	case odds <= decided:
		return
	}
	*total += weight
	for trait, grade := range m.lookOf(x, y) {
		like[trait][grade] += weight
	}
}

// rarities returns minus the log of the rate of off blocks from each grade up.
func (t *tally) rarities() (nats [traits][grades]float64) {
	for trait := range traits {
		on, off := 0, 0
		for grade := grades - 1; grade >= 0; grade-- {
			on, off = on+t.onLike[trait][grade], off+t.offLike[trait][grade]
			nats[trait][grade] = math.Log(float64(on+off+1) / float64(off+1))
		}
	}
	return nats
}

// renewed returns the share of the region's off blocks that have small coefficients
// where the lattice has none. New pixels bring them. A vignette or a local change
// of brightness only scales the old coefficients, and leaves the zeros as they were.
func (m *blockMap) renewed(region raster.Region) float64 {
	var spectrum [1]simd.Spectrum
	// A later compression on the same grid that is over a third as heavy leaves few such coefficients.
	off, renewed, enough, heavy := 0, 0, 3, 0
	for _, c := range m.lattice.combs {
		if c.step > 0 && c.step < 3*c.snap && !c.onlyZero {
			heavy++
		} else if c.step > 0 && !c.onlyZero {
			heavy--
		}
	}
	if heavy > 0 {
		enough = 1
	}
	for x, y := range region.Points() {
		if m.odds.Pix[y*m.odds.W+x] <= decided {
			continue
		}
		at, luma := m.pixels(image.Rect(x, y, x+1, y+1)).Min, m.picture.Y
		simd.Spectra(spectrum[:], luma.Pix[at.Y*luma.W+at.X:], luma.W, 0)
		small := 0
		for k, c := range &m.lattice.combs {
			if c.isSmall(int(spectrum[0][k])) {
				small++
			}
		}
		if off++; small >= enough {
			renewed++
		}
	}
	return float64(renewed) / float64(max(off, 1))
}

// isSmall reports whether v is too large for a zero, and too small for a dimmed first tooth.
func (c *comb) isSmall(v int) bool {
	if c.snap > 1 {
		v = snapped(v, c.snap)
		return v > 0 && v <= max(c.step/2, c.snap) && c.step-v > c.snap/2+unit/2
	}
	return v <= c.step/2 && float64(v) > min(3*c.noise, 0.3*float64(c.step))
}
