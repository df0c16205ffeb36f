// Package subspace learns low-rank models of equally sized matrices, such as
// aligned grey images, in spite of outliers among them.
//
// Its main model is L1-2DPPCA (Ju, Sun, Gao, Hu and Yin, "Image outlier detection
// and feature extraction via L1-norm-based 2D probabilistic PCA", IEEE
// Transactions on Image Processing 24(12), 2015):
//
//	X = M + L Z Rᵀ + E,   Z ~ N(0, 1),   E ~ Laplace(σ)
//
// A Laplace error is a Gaussian one whose precision ρβ, with ρ = 1/σ², has its own
// β at every pixel. Variational EM fits q(Z), a matrix normal with mean B, row
// covariance T and column covariance S, together with q(β) and q(ρ). A pixel that
// the model cannot explain gets a small β, and with it little say in the fit.
//
// The paper finds B from a system of rc equations that costs O(mn(rc)²) to set
// up. Here two steps of conjugate gradients, preconditioned by T and S and started
// from the last B, cost O(mn·max(r, c)), and no step lowers the evidence bound.
//
// The paper's rivals (PCA, GLRAM, L1-2DPCA, L1-B2DPCA and L1-PPCA) stand behind
// the same [Model] interface. Results do not depend on the number of threads.
package subspace
