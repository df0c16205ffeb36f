package outlier

import (
	"slices"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// The thumb of a near copy differs from its original's by less than copyLevels, as a
// root mean square, and by less than copyShare of what two pictures usually do.
const copyLevels, copyShare = 1.5, 0.25

// withoutNearCopies leaves out pictures that repeat an earlier one but for compression
// or size. They would make good images with a copy look better than those without.
// It keeps all if too few would be left.
func withoutNearCopies(pictures []*picture) []*picture {
	const pixels = paperSide * paperSide
	n := len(pictures)
	thumbs, usual := simd.NewMatrix(n, pixels), make([]float32, pixels)
	parallel.For(n, func(k int) { copy(thumbs.Row(k), paperThumb(pictures[k]).Pix) })
	// Without their mean, the products lose little to rounding.
	for k := range n {
		simd.Axpy(usual, 1/float32(n), thumbs.Row(k))
	}
	for k := range n {
		simd.Axpy(thumbs.Row(k), -1, usual)
	}
	products := dense.Product(thumbs, thumbs.T())
	apart := func(i, j int) float32 { return (products.At(i, i) + products.At(j, j) - 2*products.At(i, j)) / pixels }
	squares := make([]float32, n)
	for k := range n {
		squares[k] = apart(k, (k+1)%n)
	}
	limit := min(copyLevels*copyLevels, copyShare*copyShare*dense.Quantile(squares, 0.5))
	var kept []int
	var originals []*picture
	for k, p := range pictures {
		if !slices.ContainsFunc(kept, func(other int) bool { return apart(k, other) < limit }) {
			kept, originals = append(kept, k), append(originals, p)
		}
	}
	if len(originals) < MinImages {
		return pictures
	}
	return originals
}
