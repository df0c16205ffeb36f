// Package simd holds the only assembly: general kernels on slices, chosen at run
// time. Each has a plain Go twin that it is tested against and that serves other
// processors.
//
// A family of kernels NAME has its API and twins in NAME.go, its generator in
// gen/NAME, and the generated NAME_amd64.s and NAME_amd64.go. The build tag
// purego, or GODEBUG=cpu.avx2=off, selects the twins.
package simd

//go:generate go -C gen run ./all
