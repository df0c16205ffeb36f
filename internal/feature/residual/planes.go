package residual

import "slices"

// plane numbers a tile's 16-bit planes. They lie one after another in one
// slice, so a filter's taps may come from several.
type plane int

const (
	luma plane = iota
	blue
	red
	ones
	// Differences of the pixels.
	lumaXX
	lumaYY
	lumaXY
	lumaLaplace
	lumaLeast
	lumaLeastOfTwo
	blueXX
	redXX
	blueLaplace
	redLaplace
	chromaXY
	// Smoothed planes, 16 times as large as the pixels: soft over 3 × 3, softer over 7 × 7.
	lumaSoft
	lumaSofter
	lumaSoftLaplace
	lumaSoftLeast
	blueSoft
	redSoft
	spareA
	spareB
	planeCount
)

// tap weighs the sample of a plane that lies (dx, dy) away.
type tap struct {
	plane  plane
	dx, dy int
	weight int16
}

type taps []tap

func (p plane) tap(dx, dy int, weight int16) tap { return tap{p, dx, dy, weight} }

func (p plane) itself() taps { return taps{p.tap(0, 0, 1)} }

func (p plane) slope(dx, dy int) taps { return taps{p.tap(dx, dy, 1), p.tap(0, 0, -1)} }

func (p plane) centredSlope(dx, dy int) taps { return taps{p.tap(dx, dy, 1), p.tap(-dx, -dy, -1)} }

func (p plane) curve(dx, dy int) taps {
	return taps{p.tap(-dx, -dy, 1), p.tap(0, 0, -2), p.tap(dx, dy, 1)}
}

func (p plane) binomial(dx, dy int) taps {
	return taps{p.tap(-dx, -dy, 1), p.tap(0, 0, 2), p.tap(dx, dy, 1)}
}

func (p plane) twist(sign int16) taps {
	return taps{p.tap(0, 0, sign), p.tap(1, 0, -sign), p.tap(0, 1, -sign), p.tap(1, 1, sign)}
}

func (p plane) laplace(d int) taps {
	return taps{p.tap(-d, 0, 1), p.tap(d, 0, 1), p.tap(0, -d, 1), p.tap(0, d, 1), p.tap(0, 0, -4)}
}

// comb passes what repeats every 2, 4 or 8 pixels, as an upsampling network's pattern does.
func (p plane) comb() taps {
	return taps{p.tap(-4, -4, 1), p.tap(4, -4, 1), p.tap(-4, 4, 1), p.tap(4, 4, 1)}
}

// step derives one plane: by a filter, or else as the lesser magnitude of two planes.
type step struct {
	dst     plane
	taps    taps
	shift   int
	leastOf []plane
}

// orDiagonals turns the lesser curvature of src across and down into that along the
// straightest of four directions, which an edge or a streak does not raise and noise does.
func orDiagonals(dst, leastOfTwo, src plane, d int) []step {
	return []step{
		{dst: spareA, taps: src.curve(d, d)},
		{dst: dst, leastOf: []plane{leastOfTwo, spareA}},
		{dst: spareA, taps: src.curve(d, -d)},
		{dst: dst, leastOf: []plane{dst, spareA}},
	}
}

func smooth(dst, src plane, d, shift int) []step {
	return []step{{dst: spareA, taps: src.binomial(d, 0), shift: shift}, {dst: dst, taps: spareA.binomial(0, d), shift: shift}}
}

// steps says how each plane is made. A bank runs only those that its filters need.
var steps = slices.Concat(
	[]step{
		{dst: lumaXX, taps: luma.curve(1, 0)},
		{dst: lumaYY, taps: luma.curve(0, 1)},
		{dst: lumaXY, taps: luma.twist(1)},
		{dst: lumaLaplace, taps: append(lumaXX.itself(), lumaYY.itself()...)},
		{dst: blueXX, taps: blue.curve(1, 0)},
		{dst: redXX, taps: red.curve(1, 0)},
		{dst: blueLaplace, taps: blue.laplace(1)},
		{dst: redLaplace, taps: red.laplace(1)},
		{dst: chromaXY, taps: append(blue.twist(1), red.twist(-1)...)},
		{dst: lumaLeastOfTwo, leastOf: []plane{lumaXX, lumaYY}},
	},
	orDiagonals(lumaLeast, lumaLeastOfTwo, luma, 1),
	smooth(lumaSoft, luma, 1, 0),
	smooth(lumaSofter, lumaSoft, 2, 2),
	smooth(blueSoft, blue, 1, 0),
	smooth(redSoft, red, 1, 0),
	[]step{
		{dst: spareA, taps: lumaSoft.curve(2, 0)},
		{dst: spareB, taps: lumaSoft.curve(0, 2)},
		{dst: spareB, leastOf: []plane{spareA, spareB}},
	},
	orDiagonals(lumaSoftLeast, spareB, lumaSoft, 2),
	[]step{{dst: lumaSoftLaplace, taps: lumaSoft.laplace(2), shift: 2}},
)
