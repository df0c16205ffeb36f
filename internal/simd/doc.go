// Package simd holds the only assembly: general kernels on slices, for AVX2 on amd64
// and for NEON on arm64. Each has a plain Go twin that it is tested against and that
// serves other processors. The build tag purego selects the twins, and so does
// GODEBUG=cpu.avx2=off on amd64.
//
// A family of kernels NAME has its API and twins in NAME.go, and its generators in
// gen/NAME for amd64 and in gen/neon/NAME.go for arm64. They write NAME_amd64.*,
// NAME_arm64.* and NAME_other.go.
//
// A new kernel can begin on amd64 alone: end its name in AVX2, and call it if useAVX2.
// Once gen/neon has it too, end its name in Asm, and call it if useAsm.
package simd

//go:generate go -C gen run ./all
