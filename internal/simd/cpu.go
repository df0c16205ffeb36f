package simd

import "golang.org/x/sys/cpu"

// useAVX2 is a variable so that tests can run each path on one machine.
var useAVX2 = hasAssembly && cpu.X86.HasAVX2 && cpu.X86.HasFMA

// wholeVectors returns how many of n floats the assembly takes.
func wholeVectors(n int) int {
	if useAVX2 {
		return n &^ 7
	}
	return 0
}
