package batch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pentimento/pentimento/internal/imagefile"
)

// opened is a file that is ready to be read. Its size is 0 if unknown, as for a pipe.
type opened struct {
	io.ReadCloser
	size int64
}

func (in Input) open(ctx context.Context, limit int64) (opened, error) {
	switch {
	case in.Err != nil:
		return opened{}, in.Err
	case IsS3(in.Path):
		return openS3(ctx, in.Path, limit)
	}
	return openedFile(os.Open(in.Path))
}

func openedFile(file *os.File, err error) (opened, error) {
	if err != nil {
		return opened{}, plain(err)
	}
	info, err := file.Stat()
	if err != nil {
		return opened{}, errors.Join(plain(err), file.Close())
	}
	return opened{file, info.Size()}, nil
}

// Read returns the file's content. Its errors do not repeat the path.
func (in Input) Read(ctx context.Context) ([]byte, error) {
	file, err := in.open(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.readAll()
}

func (in Input) sniff(ctx context.Context) ([]byte, error) {
	file, err := in.open(ctx, imagefile.SniffLength)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, imagefile.SniffLength))
}

func (file opened) readAll() ([]byte, error) {
	if err := imagefile.CheckSize(file.size); err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, file.size+bytes.MinRead))
	n, err := content.ReadFrom(io.LimitReader(file, imagefile.MaxBytes+1))
	if err != nil {
		return nil, plain(err)
	}
	return content.Bytes(), imagefile.CheckSize(n)
}

// plain words an error of the file system without the path, which its record has.
func plain(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot be read: %w", err)
}

// Absolute returns a path that means the same from any working folder.
func Absolute(path string) string {
	if IsS3(path) {
		return path
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// key stands for a file in the maps that have an entry for each of millions.
type key [16]byte

func keyOf(path string) key {
	sum := sha256.Sum256([]byte(Absolute(path)))
	return key(sum[:])
}
