package svm

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Solution is a machine that was trained on a kernel matrix.
type Solution struct {
	// Coefficients has c_i = y_i α_i for each sample. Those not 0 mark the support vectors.
	Coefficients []float64
	Bias         float64
	// Objective is the value that was minimised.
	Objective float64
	// Converged is false if training stopped at MaxIterations.
	Converged bool
}

// Decision returns Σ c_i k_i + Bias, where k is the kernel between a sample and
// each of the training samples.
func (s *Solution) Decision(k []float32) float64 {
	sum := s.Bias
	for i, c := range s.Coefficients {
		sum += c * float64(k[i])
	}
	return sum
}

// Solve trains on a symmetric kernel matrix, given as its rows. The matrix need not
// be positive semi-definite; the result is then a local minimum.
func Solve(matrix [][]float32, labels []bool, opts Options) (*Solution, error) {
	diagonal := make([]float32, len(matrix))
	for i, row := range matrix {
		if len(row) != len(matrix) || slices.ContainsFunc(row, func(v float32) bool { return !finite(float64(v)) }) {
			return nil, fmt.Errorf("svm: row %d of the kernel matrix must have %d finite values", i, len(matrix))
		}
		diagonal[i] = row[i]
	}
	return solve(func(i int) []float32 { return matrix[i] }, diagonal, labels, opts)
}

const (
	// minCurvature replaces a curvature that is not positive, which sends the step to a bound.
	minCurvature = 1e-12
	// shrinkEvery is the number of steps between looks for variables that can rest.
	shrinkEvery = 200
)

// variable is one sample's part of the problem.
type variable struct {
	// slope is y − Σ c_j K_ij: how fast the objective falls as the coefficient rises.
	slope float64
	// rise and fall are 0 if the coefficient can move that way, and −Inf if it cannot.
	// Adding them spares the inner loops a branch that no processor can predict.
	rise, fall float64
	diagonal   float32
	sample     int32
}

// solver keeps the variables that are not resting at a bound together at the front.
type solver struct {
	// row returns a row of the kernel matrix, which outlasts the next call.
	row          func(sample int) []float32
	variables    []variable
	active       int
	coefficients []float64
	// limits has y C for each sample. A coefficient lies between that and 0.
	limits []float64
	// synced has the coefficients, and syncedSlopes the slopes, when all were last active.
	synced, syncedSlopes []float64
}

func solve(row func(int) []float32, diagonal []float32, labels []bool, opts Options) (*Solution, error) {
	n := len(diagonal)
	costs, err := opts.costs(labels, n)
	if err != nil {
		return nil, err
	}
	s := solver{row: row, active: n, coefficients: make([]float64, n), limits: costs, synced: make([]float64, n)}
	for i, label := range labels {
		s.limits[i] *= sign(label)
		s.syncedSlopes = append(s.syncedSlopes, sign(label))
		s.variables = append(s.variables, variable{slope: sign(label), diagonal: diagonal[i], sample: int32(i)})
		s.setCoefficient(&s.variables[i], 0)
	}
	converged := s.optimise(cmp.Or(opts.Tolerance, 1e-3), cmp.Or(opts.MaxIterations, 10_000_000))
	return s.solution(converged), nil
}

func (s *solver) optimise(tolerance float64, maxSteps int) (converged bool) {
	rising, wokenEarly := s.steepest(), false
	for step := 1; step <= maxSteps; step++ {
		falling, violation := s.partner(rising)
		switch {
		case violation < tolerance && s.active == len(s.variables):
			return true
		case violation < tolerance || violation < 10*tolerance && !wokenEarly:
			// Waking early too corrects the shrinking before the slow, final steps.
			s.wake()
			wokenEarly, rising = true, s.steepest()
			if _, violation = s.partner(rising); violation >= tolerance {
				rising = s.shrink()
			}
		default:
			if rising = s.move(rising, falling); step%shrinkEvery == 0 {
				rising = s.shrink()
			}
		}
	}
	s.wake()
	return false
}

// room returns how far a variable's coefficient can rise and fall.
func (s *solver) room(v *variable) (up, down float64) {
	c, limit := s.coefficients[v.sample], s.limits[v.sample]
	return max(limit, 0) - c, c - min(limit, 0)
}

func (s *solver) setCoefficient(v *variable, c float64) {
	limit := s.limits[v.sample]
	// Rounding must not leave a coefficient a hair from its bound.
	if share := c / limit; share > 1-1e-14 {
		c = limit
	} else if share < 1e-14 {
		c = 0
	}
	s.coefficients[v.sample], v.rise, v.fall = c, 0, 0
	if up, down := s.room(v); up == 0 {
		v.rise = math.Inf(-1)
	} else if down == 0 {
		v.fall = math.Inf(-1)
	}
}

// steepest returns the active variable whose rise gains most.
func (s *solver) steepest() int {
	best, highest := 0, math.Inf(-1)
	for i, v := range s.variables[:s.active] {
		if v.slope+v.rise > highest {
			best, highest = i, v.slope
		}
	}
	return best
}

// partner returns the variable whose fall, with the given one's rise, gains most,
// and the largest violation of the optimality conditions.
func (s *solver) partner(rising int) (falling int, violation float64) {
	first := s.variables[rising]
	row, top, variables := s.row(int(first.sample)), first.slope+first.rise, s.variables[:s.active]
	var gain float64
	for i := range variables {
		v := &variables[i]
		difference := top - v.slope + v.fall
		if difference > violation {
			violation = difference
		}
		curvature := float64(first.diagonal + v.diagonal - 2*row[v.sample])
		if curvature < minCurvature {
			curvature = minCurvature
		}
		if square := difference * math.Abs(difference); square > gain*curvature {
			falling, gain = i, square/curvature
		}
	}
	return falling, violation
}

// move takes the best step for a pair, and returns the next variable to rise.
func (s *solver) move(rising, falling int) (next int) {
	a, b := &s.variables[rising], &s.variables[falling]
	rowA, rowB := s.row(int(a.sample)), s.row(int(b.sample))
	up, _ := s.room(a)
	_, down := s.room(b)
	step := min((a.slope-b.slope)/max(float64(a.diagonal+b.diagonal-2*rowA[b.sample]), minCurvature), up, down)
	s.setCoefficient(a, s.coefficients[a.sample]+step)
	s.setCoefficient(b, s.coefficients[b.sample]-step)
	highest, variables := math.Inf(-1), s.variables[:s.active]
	for i := range variables {
		v := &variables[i]
		v.slope -= step * (float64(rowA[v.sample]) - float64(rowB[v.sample]))
		if v.slope+v.rise > highest {
			next, highest = i, v.slope
		}
	}
	return next
}

// extremes returns the highest slope that can rise and the lowest that can fall.
func (s *solver) extremes() (highest, lowest float64) {
	highest, lowest = math.Inf(-1), math.Inf(1)
	for _, v := range s.variables[:s.active] {
		highest, lowest = max(highest, v.slope+v.rise), min(lowest, v.slope-v.fall)
	}
	return highest, lowest
}

// shrink rests the variables at a bound that no partner could move, and returns
// the next variable to rise.
func (s *solver) shrink() int {
	if highest, lowest := s.extremes(); highest > lowest {
		kept := 0
		for i, v := range s.variables[:s.active] {
			if v.slope+v.rise >= lowest || v.slope-v.fall <= highest {
				s.variables[i], s.variables[kept] = s.variables[kept], v
				kept++
			}
		}
		s.active = kept
	}
	return s.steepest()
}

// wake makes every variable active, catching up with the steps that resting ones missed.
func (s *solver) wake() {
	resting := s.variables[s.active:]
	for j, c := range s.coefficients {
		if change := c - s.synced[j]; change != 0 && len(resting) > 0 {
			for i, k := range s.row(j) {
				s.syncedSlopes[i] -= change * float64(k)
			}
		}
	}
	for _, v := range s.variables[:s.active] {
		s.syncedSlopes[v.sample] = v.slope
	}
	for i := range resting {
		resting[i].slope = s.syncedSlopes[resting[i].sample]
	}
	copy(s.synced, s.coefficients)
	s.active = len(s.variables)
}

func (s *solver) solution(converged bool) *Solution {
	solution := &Solution{Coefficients: s.coefficients, Converged: converged}
	var free float64
	for _, v := range s.variables {
		solution.Objective -= s.coefficients[v.sample] * (v.slope + math.Copysign(1, s.limits[v.sample])) / 2
		if v.rise == 0 && v.fall == 0 {
			solution.Bias += v.slope
			free++
		}
	}
	if free > 0 {
		solution.Bias /= free
	} else {
		highest, lowest := s.extremes()
		solution.Bias = (highest + lowest) / 2
	}
	return solution
}
