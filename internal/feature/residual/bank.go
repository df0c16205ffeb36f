package residual

import "github.com/pentimento/pentimento/internal/simd"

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

// start is the index of the plane's first sample. A margin before the first plane
// and after the last lets filters run over whole planes.
func (p plane) start() int { return margin + int(p)*tileSpan*tileSpan }

type taps []simd.Tap

// tap weighs the sample that lies (dx, dy) away.
func (p plane) tap(dx, dy int, weight int16) simd.Tap {
	return simd.Tap{Offset: int32(p.start() + dy*tileSpan + dx), Weight: weight}
}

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
	leastOf [2]plane
}

// leastCurve is the curvature along the straightest of four directions, which an
// edge or a streak does not raise and noise does.
func leastCurve(dst, src plane, d int) []step {
	return []step{
		{dst: spareA, taps: src.curve(d, 0)},
		{dst: spareB, taps: src.curve(0, d)},
		{dst: dst, leastOf: [2]plane{spareA, spareB}},
		{dst: spareA, taps: src.curve(d, d)},
		{dst: dst, leastOf: [2]plane{dst, spareA}},
		{dst: spareA, taps: src.curve(d, -d)},
		{dst: dst, leastOf: [2]plane{dst, spareA}},
	}
}

func smooth(dst, src plane, d, shift int) []step {
	return []step{{dst: spareA, taps: src.binomial(d, 0), shift: shift}, {dst: dst, taps: spareA.binomial(0, d), shift: shift}}
}

var steps = [][]step{
	{
		{dst: lumaXX, taps: luma.curve(1, 0)},
		{dst: lumaYY, taps: luma.curve(0, 1)},
		{dst: lumaXY, taps: luma.twist(1)},
		{dst: lumaLaplace, taps: append(lumaXX.itself(), lumaYY.itself()...)},
		{dst: blueXX, taps: blue.curve(1, 0)},
		{dst: redXX, taps: red.curve(1, 0)},
		{dst: blueLaplace, taps: blue.laplace(1)},
		{dst: redLaplace, taps: red.laplace(1)},
		{dst: chromaXY, taps: append(blue.twist(1), red.twist(-1)...)},
	},
	leastCurve(lumaLeast, luma, 1),
	smooth(lumaSoft, luma, 1, 0),
	smooth(lumaSofter, lumaSoft, 2, 2),
	smooth(blueSoft, blue, 1, 0),
	smooth(redSoft, red, 1, 0),
	leastCurve(lumaSoftLeast, lumaSoft, 2),
	{{dst: lumaSoftLaplace, taps: lumaSoft.laplace(2), shift: 2}},
}

// Filter names one of the filters whose response a descriptor sums up.
type Filter int

// The filters that mean something on their own. The others follow them.
const (
	// Brightness is the luminance itself.
	Brightness Filter = iota
	// Grain is the finest detail that follows no edge.
	Grain
	// Shapes is the contrast of the luminance over about ten pixels.
	Shapes
	// Colours is the contrast of the blue difference over about five.
	Colours
)

// filter has the taps and the tight cap, which is about the response to the
// rounding of pixels to whole levels.
type filter struct {
	taps  taps
	tight int
}

// looseOverTight puts the loose cap above a camera's noise and below most edges.
const looseOverTight = 5

var bank = [...]filter{
	Brightness: {luma.itself(), 6},
	Grain:      {lumaLeast.itself(), 1},
	Shapes:     {lumaSofter.laplace(4), 16},
	Colours:    {blueSoft.laplace(2), 12},

	{taps{ones.tap(0, 0, 255), luma.tap(0, 0, -1)}, 4},
	{luma.slope(1, 0), 1},
	{luma.slope(0, 1), 1},
	{lumaXX.itself(), 1},
	{lumaYY.itself(), 1},
	{luma.curve(1, 1), 1},
	{luma.curve(1, -1), 1},
	{lumaXY.itself(), 1},
	{lumaLaplace.itself(), 2},
	{lumaXX.curve(0, 1), 2},
	{lumaXX.curve(1, 0), 3},
	{lumaYY.curve(0, 1), 3},
	{lumaXY.comb(), 2},
	{lumaLaplace.comb(), 4},

	{lumaSoft.curve(2, 0), 8},
	{lumaSoft.curve(0, 2), 8},
	{lumaSoftLeast.itself(), 3},
	{lumaSoft.laplace(1), 8},
	{lumaSoftLaplace.laplace(2), 12},
	{lumaSofter.centredSlope(2, 0), 16},
	{lumaSofter.centredSlope(0, 2), 16},

	{redSoft.laplace(2), 12},
	{blueLaplace.itself(), 1},
	{redLaplace.itself(), 1},
	{append(blueLaplace.itself(), redLaplace.itself()...), 2},
	{blueXX.curve(0, 1), 2},
	{redXX.curve(0, 1), 2},
	{chromaXY.itself(), 1},
	{chromaXY.comb(), 2},
	{append(blueSoft.laplace(1), redSoft.laplace(1)...), 8},
}
