// Package atomicfile writes files that are either whole or not there.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const draftEnding = ".pentimento-draft"

// Write makes the file at path, and any folders above it, from what fill writes.
// After a failure or a crash, path holds what it held before.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, withoutDraft(err))
	}
	return nil
}

// WriteBytes is Write for content that is already at hand.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func write(path string, fill func(io.Writer) error) error {
	if isSpecial(path) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(fill(file), file.Close())
	}
	file, err := newDraft(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	buffer := bufio.NewWriter(file)
	if err = fill(buffer); err == nil {
		err = buffer.Flush()
	}
	if err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// isSpecial reports whether path is a device or a pipe, such as /dev/stdout, which a rename would replace.
func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

func newDraft(folder string) (*os.File, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	// Unlike os.CreateTemp, this leaves the permissions to the user's umask.
	return os.OpenFile(filepath.Join(folder, "."+rand.Text()+draftEnding), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// Prepare makes a folder and checks that files can be written to it, so that a job
// fails before its work and not after.
func Prepare(folder string) error {
	file, err := newDraft(folder)
	if err != nil {
		return fmt.Errorf("cannot write to the folder %s: %w", folder, withoutDraft(err))
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// PrepareFile is Prepare for the folder of a file that Write will be given.
func PrepareFile(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", path)
	}
	if isSpecial(path) {
		return nil
	}
	return Prepare(filepath.Dir(path))
}

// withoutDraft drops the name of a draft, which means nothing to the user.
func withoutDraft(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok && strings.HasSuffix(cause.Path, draftEnding) {
		return cause.Err
	}
	return err
}

// RemoveDrafts removes what killed processes have left unfinished in a folder,
// which no other process may be writing to.
func RemoveDrafts(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, ".") && strings.HasSuffix(name, draftEnding) {
			// One that stays is only clutter.
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
}
