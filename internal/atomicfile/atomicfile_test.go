package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteLeavesWhatWasThere(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	path, full := filepath.Join(folder, "model"), errors.New("disk full")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return full
	})
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(folder); !errors.Is(err, full) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, files %v", err, content, entries)
	}
}

func TestRemoveDraftsSparesOtherFiles(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{".hidden", ".left" + draftEnding} {
		if err := WriteBytes(filepath.Join(folder, name), nil); err != nil {
			t.Fatal(err)
		}
	}
	RemoveDrafts(folder)
	if entries, _ := os.ReadDir(folder); len(entries) != 1 || entries[0].Name() != ".hidden" {
		t.Errorf("left %v", entries)
	}
}

func TestPrepareFileTakesAPipeAndRefusesAFolder(t *testing.T) {
	if err := PrepareFile(t.TempDir()); err == nil {
		t.Error("a folder passed for a file")
	}
	// No file can be made beside this one, not even by root.
	const stream = "/dev/fd/2"
	if !isSpecial(stream) {
		t.Skip("standard error is no device or pipe here")
	}
	if err := PrepareFile(stream); err != nil {
		t.Error(err)
	}
}
