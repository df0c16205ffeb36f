package simd

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// These are variables so that tests can run each path on one machine.
var (
	// useAVX2 admits the kernels whose names end in AVX2, which only amd64 has.
	useAVX2 = allowAssembly && runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasFMA
	// useAsm admits those whose names end in Asm, which arm64 has too. Go itself needs NEON there.
	useAsm = useAVX2 || allowAssembly && runtime.GOARCH == "arm64"
)

// wholeVectors returns how many of n floats the assembly takes: eight at a time on either processor.
func wholeVectors(n int) int {
	if useAsm {
		return n &^ 7
	}
	return 0
}
