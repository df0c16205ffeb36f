//go:build purego

package simd

const allowAssembly = false
