package simd

import "golang.org/x/sys/cpu"

// These are variables so that tests can run each path on one machine.
var (
	useAVX2   = hasAssembly && cpu.X86.HasAVX2 && cpu.X86.HasFMA
	useAVX512 = useAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL
)

// Path names the widest instructions in use, for benchmarks and version reports.
func Path() string {
	switch {
	case useAVX512:
		return "AVX-512"
	case useAVX2:
		return "AVX2"
	}
	return "plain Go"
}
