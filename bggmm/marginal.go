package bggmm

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// The range within which Fit keeps λ. At 1/2 the score for μ has infinite
// variance, and above 8 the density is as good as uniform.
const (
	MinShape = 0.7
	MaxShape = 8
)

// Interval is the values from Low to High, both included.
type Interval struct{ Low, High float64 }

// Unbounded is the whole line.
func Unbounded() Interval { return Interval{math.Inf(-1), math.Inf(1)} }

func (v Interval) contains(x float64) bool { return v.Low <= x && x <= v.High }

func (v Interval) clamp(x float64) float64 { return min(max(x, v.Low), v.High) }

// Marginal is a generalised Gaussian distribution cut off outside an interval.
type Marginal struct {
	// Mean (μ) and Scale (σ) are the mean and standard deviation before the cut.
	Mean, Scale float64
	// Shape (λ) is 1 for Laplace's distribution and 2 for Gauss's.
	Shape   float64
	Support Interval
}

// LogDensity returns log ψ(x), which is −Inf outside the support.
func (m Marginal) LogDensity(x float64) float64 { return m.prepare().logDensity(x) }

// Scores returns the derivatives of log ψ(x) by μ, σ and λ.
func (m Marginal) Scores(x float64) (mean, scale, shape float64) {
	c := m.prepare()
	offset, slope := c.scoreOffsets()
	if z := math.Abs(x-m.Mean) / c.alpha; z > 0 {
		power := math.Pow(z, m.Shape)
		mean = m.Shape * power / (x - m.Mean)
		scale = m.Shape * power
		shape = m.Shape * power * (slope - math.Log(z))
	}
	return mean + offset[0], (scale + offset[1]) / m.Scale, (shape + offset[2]) / m.Shape
}

// curve is a marginal with the constants of its density worked out.
type curve struct {
	Marginal
	alpha   float64 // α
	mass    float64 // Z
	logPeak float64 // log ψ(μ)
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

func (m Marginal) prepare() curve {
	first := logGamma(1 / m.Shape)
	c := curve{Marginal: m, alpha: m.Scale * math.Exp((first-logGamma(3/m.Shape))/2)}
	c.mass = (c.signedMass(m.Support.High) - c.signedMass(m.Support.Low)) / 2
	c.logPeak = math.Log(m.Shape/(2*c.alpha*c.mass)) - first
	return c
}

// power returns z^λ.
func (c curve) power(x float64) float64 {
	return math.Exp(c.Shape * math.Log(math.Abs(x-c.Mean)/c.alpha))
}

// negligiblePower is the z^λ beyond which a tail is lost in a float64.
const negligiblePower = 40

// signedMass returns 2 F(x) − 1.
func (c curve) signedMass(x float64) float64 {
	mass := 1.0
	if power := c.power(x); power < negligiblePower {
		mass = mathext.GammaIncReg(1/c.Shape, power)
	}
	return math.Copysign(mass, x-c.Mean)
}

func (c curve) logDensity(x float64) float64 {
	if !c.Support.contains(x) {
		return math.Inf(-1)
	}
	return c.logPeak - c.power(x)
}

// scoreOffsets returns the parts of the scores for (μ, log σ, log λ) that do not
// depend on x. The rest is λ z^λ times 1/(x − μ), 1 and (slope − log z).
func (c curve) scoreOffsets() (offset [3]float64, slope float64) {
	first, third := mathext.Digamma(1/c.Shape), mathext.Digamma(3/c.Shape)
	offset = [3]float64{0, -1, 1 + 3*(first-third)/(2*c.Shape)}
	if c.mass < 1 {
		for i, bound := range [2]float64{c.Support.Low, c.Support.High} {
			if !math.IsInf(bound, 0) {
				flow := float64(2*i-1) * math.Exp(c.logDensity(bound))
				offset[0] += flow
				offset[1] += flow * (bound - c.Mean)
			}
		}
		// P has no closed derivative by its first argument. This difference is good to 1e-9.
		const h = 1e-5
		above, below := c.Marginal, c.Marginal
		above.Shape *= 1 + h
		below.Shape *= 1 - h
		offset[2] -= (above.prepare().mass - below.prepare().mass) / (2 * h * c.mass)
	}
	return offset, (3*third - first) / (2 * c.Shape)
}

// minMassToReject is the Z below which inverting F is cheaper than redrawing.
const minMassToReject = 0.05

func (c curve) sample(random *rand.Rand) float64 {
	if c.mass < minMassToReject {
		signed := c.signedMass(c.Support.Low) + 2*c.mass*random.Float64()
		z := math.Pow(mathext.GammaIncRegInv(1/c.Shape, min(math.Abs(signed), 1)), 1/c.Shape)
		return c.Support.clamp(c.Mean + math.Copysign(c.alpha*z, signed))
	}
	// f is a mixture of uniform densities whose half-widths, to the power λ, follow a gamma law.
	gamma := distuv.Gamma{Alpha: 1 + 1/c.Shape, Beta: 1, Src: random}
	for {
		halfWidth := c.alpha * math.Exp(math.Log(gamma.Rand())/c.Shape)
		if x := c.Mean + halfWidth*(2*random.Float64()-1); c.Support.contains(x) {
			return x
		}
	}
}
