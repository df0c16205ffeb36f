package clone

import (
	"math"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// fit says how one end of a pair, B, follows from the other, A:
// B(transform(p)) ≈ gain·A(p) + offset.
type fit struct {
	transform    raster.Affine
	gain, offset float64
}

func (f fit) inverse() fit { return fit{f.transform.Inverse(), 1 / f.gain, -f.offset / f.gain} }

// plausible reports whether a forger could have made the fit. It is false for NaN.
func (f fit) plausible() bool {
	most, least := stretches(f.transform)
	return most <= maxScale && least >= 1/maxScale && most <= maxScale*least && f.gain > 0.55 && f.gain < 1/0.55
}

// levelAtB returns the level at which B is about as smooth as A is at the given one.
func (f fit) levelAtB(level int) int {
	if math.Abs(f.transform.Det()) > 2 {
		return level + 1
	}
	return level
}

const (
	// A patch is a cell with a rim for its gradients; all its rows but two are used.
	patchSide, patchUsed = cellSide + 2, (cellSide + 2) * cellSide
	// mostPatches bounds the cost of aligning a large area.
	mostPatches = 24
	mostSamples = mostPatches * patchUsed
	// The unknowns are six for the transform, then gain and offset.
	unknowns = 8
	// The slopes in x, y, gain and offset are these rows of the terms.
	acrossRow, downRow, gainRow, offsetRow = 2, 5, 6, 7
)

var patchGrid = raster.Grid(patchSide, patchSide).Padded()

// patchInside is 1 where a used sample has a gradient, and 0 in the rim.
var patchInside = func() (inside [patchUsed]float32) {
	for i := range inside {
		if column := i % patchSide; column > 0 && column <= cellSide {
			inside[i] = 1
		}
	}
	return inside
}()

// aligner refines a fit to a fraction of a pixel by Gauss-Newton steps on patches of A
// (Lucas and Kanade, 1981), with Cauchy weights so that pixels outside the copy do not pull.
type aligner struct {
	// terms holds a row of slopes for each unknown, and then the residual.
	terms                 [(unknowns + 1) * mostSamples]float32
	x, y, weight, squares [mostSamples]float32
	n                     int
	centre                point
	mean                  float32
}

func (al *aligner) row(i int) []float32 { return al.terms[i*mostSamples:][:al.n] }

// prepare samples A around the centres, spread evenly over them if they are many.
func (al *aligner) prepare(s *scene, level int, centres []point) {
	count, step := min(len(centres), mostPatches), float32(int(1)<<level)
	al.n, al.centre = count*patchUsed, centres[len(centres)/2]
	a, inside := al.row(gainRow), al.row(offsetRow)
	var patch [patchSide*patchSide + 4]float32
	for c, p := range spread(centres, count) {
		from, to := c*patchUsed, (c+1)*patchUsed
		s.sample(patch[:], level, patchGrid, around(p, level))
		copy(a[from:to], patch[patchSide:])
		copy(inside[from:to], patchInside[:])
		simd.Subtract(al.row(acrossRow)[from:to], patch[patchSide+1:], patch[patchSide-1:])
		simd.Subtract(al.row(downRow)[from:to], patch[2*patchSide:], patch[:])
		simd.Affine(al.x[from:to], patchGrid.X[patchSide:], 1, float32(p.x-al.centre.x)/step)
		simd.Affine(al.y[from:to], patchGrid.Y[patchSide:], 1, float32(p.y-al.centre.y)/step)
	}
	al.mean = simd.Dot(a, inside) / float32(count*cellSide*cellSide)
	simd.Affine(a, a, 1, -al.mean)
	for _, axis := range []int{acrossRow, downRow} {
		simd.Multiply(al.row(axis-2), al.row(axis), al.x[:])
		simd.Multiply(al.row(axis-1), al.row(axis), al.y[:])
	}
}

// measure sets the residual to B less its prediction from A, and returns the mean of
// its squares under the current weights.
func (al *aligner) measure(s *scene, level int, f fit) float64 {
	residual := al.row(unknowns)
	s.sample(residual, f.levelAtB(level), raster.Points{X: al.x[:], Y: al.y[:]}, around(al.centre, level).Then(f.transform))
	simd.Axpy(residual, -float32(f.gain), al.row(gainRow))
	simd.Affine(residual, residual, 1, -float32(f.offset+f.gain*float64(al.mean)))
	simd.Multiply(al.squares[:al.n], residual, residual)
	return float64(simd.Dot(al.squares[:al.n], al.weight[:al.n]) / simd.Sum(al.weight[:al.n]))
}

// align returns the refined fit, and false if it has left what is plausible.
func (al *aligner) align(s *scene, level int, centres []point, f fit, steps int) (fit, bool) {
	al.prepare(s, level, centres)
	copy(al.weight[:], al.row(offsetRow))
	for range steps {
		variance := al.measure(s, level, f)
		al.reweigh(variance)
		change := al.solve(f)
		// The slopes are differences over two samples, of A rather than of B.
		k := -2 / f.gain
		move := raster.Affine{1 + k*change[0], k * change[1], k * change[2], k * change[3], 1 + k*change[4], k * change[5]}
		frame := around(al.centre, level)
		f = fit{frame.Inverse().Then(move).Then(frame).Then(f.transform), f.gain + change[6], f.offset + change[7] - change[6]*float64(al.mean)}
		if !f.plausible() {
			return f, false
		}
		if math.Abs(change[2])+math.Abs(change[5])+16*(math.Abs(change[0])+math.Abs(change[1])+math.Abs(change[3])+math.Abs(change[4])) < 0.02 {
			break
		}
	}
	return f, true
}

func (al *aligner) reweigh(variance float64) {
	w, width := al.weight[:al.n], float32(3*variance+0.02)
	simd.Affine(w, al.squares[:], 1, width)
	simd.InverseRoots(w, w)
	simd.Multiply(w, w, w)
	simd.Multiply(w, w, al.row(offsetRow))
}

// stiffness is the inverse variance of a step in each unknown. It holds still what the
// patches cannot show, such as a slide along an edge.
var stiffness = [unknowns]float64{3000, 3000, 8, 3000, 3000, 8, 400, 0.01}

func (al *aligner) solve(f fit) [unknowns]float64 {
	var system [unknowns + 1][unknowns + 1]float64
	for i := 0; i < unknowns; i += 3 {
		for j := i; j < unknowns; j += 3 {
			for k, sum := range simd.WeightedProducts(al.terms[i*mostSamples:], al.terms[j*mostSamples:], al.weight[:al.n], mostSamples) {
				system[i+k/3][j+k%3] = float64(sum)
			}
		}
	}
	for i, stiff := range stiffness {
		system[i][i] += stiff
	}
	system[gainRow][unknowns] += stiffness[gainRow] * (1 - f.gain)
	// The matrix is symmetric and positive definite, so its upper half is eliminated without pivoting.
	for i := range unknowns {
		for j := i + 1; j < unknowns; j++ {
			factor := system[i][j] / system[i][i]
			for k := j; k <= unknowns; k++ {
				system[j][k] -= factor * system[i][k]
			}
		}
	}
	var change [unknowns]float64
	for i := unknowns - 1; i >= 0; i-- {
		change[i] = system[i][unknowns]
		for j := i + 1; j < unknowns; j++ {
			change[i] -= system[i][j] * change[j]
		}
		change[i] /= system[i][i]
	}
	return change
}

// simplify returns the fit as a move by whole pixels, perhaps flipped or turned by right
// angles, if that explains the patches last aligned about as well. Most copies are such.
func (al *aligner) simplify(s *scene, level int, f fit) (fit, bool) {
	simple := f
	for _, i := range []int{0, 1, 3, 4} {
		simple.transform[i] = math.Round(f.transform[i])
	}
	if most, least := stretches(simple.transform); most != 1 || least != 1 {
		return f, false
	}
	want, got := al.centre.through(f.transform), al.centre.through(simple.transform)
	simple.transform[2], simple.transform[5] = math.Round(simple.transform[2]+want.x-got.x), math.Round(simple.transform[5]+want.y-got.y)
	limit := 1.1*al.measure(s, level, f) + 0.002
	if untouched := (fit{simple.transform, 1, 0}); al.measure(s, level, untouched) <= limit {
		return untouched, true
	}
	if al.measure(s, level, simple) <= limit {
		return simple, true
	}
	return f, false
}
