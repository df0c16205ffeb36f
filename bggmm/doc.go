// Package bggmm fits and evaluates bounded generalised Gaussian mixtures, with
// the generalised Gaussian and the Gaussian mixture as special cases, and turns
// sets of samples into Fisher vectors.
//
// # The model
//
// A component is a product of one [Marginal] for each dimension. On [a, b],
//
//	α    = σ sqrt(Γ(1/λ) / Γ(3/λ))
//	f(x) = λ / (2 α Γ(1/λ)) exp(−z^λ),    z = |x − μ| / α
//	F(x) = 1/2 + sign(x − μ)/2 P(1/λ, z^λ)
//	ψ(x) = f(x) / Z,                      Z = F(b) − F(a)
//
// where P is the regularised lower incomplete gamma function. Z is exact, where
// Alharbi et al. (Applied Computing and Informatics 20, 2024) sample it.
//
// # Two forms
//
// A [Mixture] evaluates the formulas above in float64, a sample at a time. Its
// [Table] rounds each value to one of 256 or more levels and looks the logarithms
// up, so a sample costs one vector addition for each dimension. [Fit] works on the
// table: the E-step adds responsibilities into a histogram of the same shape, and
// the M-step reads only that. The M-step is one step of Fisher scoring on
// (μ, log σ, log λ), shortened until the expected log-likelihood does not fall, so
// the likelihood of the rounded samples never falls either.
//
// # Degenerate cases
//
//   - A constant dimension gets the same fixed marginal in every component, and
//     zeros in Fisher vectors.
//   - σ stays above half a level, and λ within [MinShape, MaxShape].
//   - A component that no sample belongs to is dropped.
//   - Outside its bounds a Mixture has density 0. Responsibilities, and everything
//     that a Table computes, treat such a value as the nearest one within them.
//   - Fit refuses NaN, infinities, samples outside bounds that were given, and
//     fewer distinct samples than components.
package bggmm
