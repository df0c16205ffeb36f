package residual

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

// Full describes each cell by 34 filters.
var Full = newBank(1, []filter{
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
})

// Brief describes each 2 × 2 cells by the mean levels of 12 filters, for a quarter of Full's work.
var Brief = newBank(2, []filter{
	Brightness: {luma.itself(), 6},
	Grain:      {lumaLeastOfTwo.itself(), 1},
	Shapes:     {lumaSoft.laplace(4), 16},
	Colours:    {blue.laplace(3), 2},

	{lumaXX.itself(), 1},
	{lumaYY.itself(), 1},
	{lumaXY.itself(), 1},
	{lumaXX.curve(0, 1), 2},
	{lumaXY.comb(), 2},
	{lumaSoft.laplace(1), 8},
	{red.laplace(1), 1},
	{append(blue.twist(1), red.twist(-1)...), 1},
})
