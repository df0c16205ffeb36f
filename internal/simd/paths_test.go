package simd

import "testing"

// onEachPath runs check once on every path that this processor has.
func onEachPath(t *testing.T, check func(t *testing.T)) {
	t.Helper()
	hadAVX2, hadAVX512 := useAVX2, useAVX512
	defer func() { useAVX2, useAVX512 = hadAVX2, hadAVX512 }()
	if useAVX512 {
		t.Run(Path(), check)
		useAVX512 = false
	}
	if useAVX2 {
		t.Run(Path(), check)
		useAVX2 = false
	}
	t.Run(Path(), check)
}
