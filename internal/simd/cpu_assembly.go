//go:build !purego

package simd

const allowAssembly = true
