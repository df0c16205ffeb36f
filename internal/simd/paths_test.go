package simd

import "testing"

// onEachPath runs check once on every path that this processor has.
func onEachPath(t *testing.T, check func(t *testing.T)) {
	t.Helper()
	hadAVX2 := useAVX2
	defer func() { useAVX2 = hadAVX2 }()
	if useAVX2 {
		t.Run("AVX2", check)
		useAVX2 = false
	}
	t.Run("plain Go", check)
}
