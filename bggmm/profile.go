package bggmm

import (
	"math"
	"sync"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/simd"
)

// profile evaluates one marginal at all the levels of an axis at once.
type profile struct {
	curve curve
	axis  axis
	// from and to bound the levels within the support. The slices below cover those.
	from, to int
	offset   []float32 // x − μ, in levels
	logZ     []float32
	power    []float32 // z^λ
	// mass is the probability of each level, and scores are those for (μ/σ, log σ, log λ).
	mass   []float32
	scores [3][]float32
	spare  []float32

	memory [8][maxLevels]float32
}

var profiles = sync.Pool{New: func() any { return new(profile) }}

var levelNumbers = vek32.Range(0, maxLevels)

const (
	// maxLogPower caps z^λ at about 1e6, where a density is long since 0, so that sums stay finite.
	maxLogPower = 14
	// minZ stands for 0, which has no logarithm.
	minZ = 1e-20
)

// set works out z^λ.
func (p *profile) set(c curve, a axis) {
	p.curve, p.axis = c, a
	p.from, p.to = a.covered(c.Support)
	for i, slice := range [...]*[]float32{&p.offset, &p.logZ, &p.power, &p.mass, &p.scores[0], &p.scores[1], &p.scores[2], &p.spare} {
		*slice = p.memory[i][:p.to-p.from]
	}
	vek32.SubNumber_Into(p.offset, levelNumbers[p.from:p.to], float32((c.Mean-a.Origin)/a.Step))
	vek32.Abs_Into(p.logZ, p.offset)
	vek32.MulNumber_Inplace(p.logZ, float32(a.Step/c.alpha))
	simd.Clamp(p.logZ, p.logZ, minZ, math.MaxFloat32)
	vek32.Log_Inplace(p.logZ)
	vek32.MulNumber_Into(p.power, p.logZ, float32(c.Shape))
	simd.Clamp(p.power, p.power, -2*maxLogPower, maxLogPower)
	vek32.Exp_Inplace(p.power)
}

// setMass works out the probability of each level.
func (p *profile) setMass() {
	simd.Clamp(p.mass, p.power, 0, negligiblePower)
	vek32.Neg_Inplace(p.mass)
	vek32.Exp_Inplace(p.mass)
	vek32.SubNumber_Inplace(p.mass, float32(math.Exp(-negligiblePower)))
	simd.Clamp(p.mass, p.mass, 0, 1)
	vek32.MulNumber_Inplace(p.mass, 1/max(vek32.Sum(p.mass), 1e-30))
}

// cuspWidth, in levels, rounds off the pole that the score for μ has at x = μ when λ < 1.
const cuspWidth = 0.05

// setScores works out the scores, and the probabilities that information needs.
func (p *profile) setScores() {
	p.setMass()
	offset, slope := p.curve.scoreOffsets()
	mean, scale, shape := p.scores[0], p.scores[1], p.scores[2]
	vek32.MulNumber_Into(scale, p.power, float32(p.curve.Shape))

	vek32.Mul_Into(p.spare, p.offset, p.offset)
	vek32.AddNumber_Inplace(p.spare, cuspWidth*cuspWidth)
	vek32.Div_Into(mean, p.offset, p.spare)
	vek32.Mul_Inplace(mean, scale)
	vek32.MulNumber_Inplace(mean, float32(p.curve.Scale/p.axis.Step))
	vek32.AddNumber_Inplace(mean, float32(offset[0]*p.curve.Scale))

	vek32.Neg_Into(shape, p.logZ)
	vek32.AddNumber_Inplace(shape, float32(slope))
	vek32.Mul_Inplace(shape, scale)
	vek32.AddNumber_Inplace(shape, float32(offset[2]))

	vek32.AddNumber_Inplace(scale, float32(offset[1]))
}

// information returns Fisher's information matrix for the scores.
func (p *profile) information() (matrix [3][3]float64) {
	for i, score := range p.scores {
		vek32.Mul_Into(p.spare, p.mass, score)
		for j := range i + 1 {
			matrix[i][j] = float64(vek32.Dot(p.spare, p.scores[j]))
			matrix[j][i] = matrix[i][j]
		}
	}
	return matrix
}

// expect returns the mean of values, when the axis's levels have the given shares.
func (p *profile) expect(values, shares []float32) float64 {
	return float64(vek32.Dot(values, shares[p.from:p.to]))
}

// meanLogDensity returns the mean of log ψ, when the axis's levels have the given shares.
func (p *profile) meanLogDensity(shares []float32) float64 {
	return p.curve.logPeak - p.expect(p.power, shares)
}
