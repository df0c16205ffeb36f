// Package neon writes the kernels for arm64, a file for each family. They take their
// signatures and their contracts from the kernels of the same name for amd64, and
// keep the order of their sums where that costs nothing.
package neon

import "maps"

// Kernels returns the body of each kernel, by its name without the suffix Asm.
func Kernels() map[string]func() {
	all := map[string]func(){}
	for _, family := range []map[string]func(){corners, dct, directions, filter, fit, idct, keypoint, match, matrix, nearest, pixels, pointwise, residual, table} {
		maps.Copy(all, family)
	}
	return all
}
