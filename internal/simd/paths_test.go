package simd

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// plainly runs work without the assembly.
func plainly(work func()) {
	hadAVX2, hadAsm := useAVX2, useAsm
	defer func() { useAVX2, useAsm = hadAVX2, hadAsm }()
	useAVX2, useAsm = false, false
	work()
}

// onEachPath runs check once on every path that this processor has.
func onEachPath(t *testing.T, check func(t *testing.T)) {
	t.Helper()
	if useAsm {
		t.Run("assembly", check)
	}
	plainly(func() { t.Run("plain Go", check) })
}

// On arm64 a kernel that only amd64 has would panic, and wholeVectors alone does not keep it out.
func TestEveryCallerOfAnAVX2KernelAsksForAVX2(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	kernel := regexp.MustCompile(`(?m)^\t[^/\n]*\b[a-z]\w*AVX2\b`)
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for function := range strings.SplitSeq(string(source), "\nfunc ") {
			if kernel.MatchString(function) && !strings.Contains(function, "useAVX2") {
				name, _, _ := strings.Cut(function, "\n")
				t.Errorf("%s: %s does not test useAVX2", file, name)
			}
		}
	}
}
