package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var errOutsideRoots = errors.New("cannot be read: it is not under a --root of the worker")

// Roots are the folders and S3 prefixes that a worker may read.
type Roots struct {
	// folders holds each folder as it was given and without links, both absolute.
	folders  [][2]string
	prefixes []string
}

// NewRoots checks that the folders among paths exist.
func NewRoots(paths []string) (*Roots, error) {
	r := &Roots{}
	for _, path := range paths {
		if IsS3(path) {
			if bucket, _ := splitS3(path); bucket == "" {
				return nil, fmt.Errorf("the root %s names no bucket", path)
			}
			r.prefixes = append(r.prefixes, strings.TrimSuffix(path, "/")+"/")
			continue
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("the root %q is not a folder", path)
		}
		r.folders = append(r.folders, [2]string{Absolute(path), realPath(path)})
	}
	return r, nil
}

// open opens a file that lies under a root both by its name and where its links
// lead. With no Roots it opens any file.
func (r *Roots) open(ctx context.Context, in Input) (opened, error) {
	if r == nil || in.Err != nil {
		return in.open(ctx, 0)
	}
	if IsS3(in.Path) {
		within := slices.ContainsFunc(r.prefixes, func(prefix string) bool { return strings.HasPrefix(in.Path, prefix) })
		// Some servers and proxies resolve ".." in a key.
		if !within || slices.Contains(strings.Split(in.Path, "/"), "..") {
			return opened{}, errOutsideRoots
		}
		return in.open(ctx, 0)
	}
	// The name is checked first, so that no error tells what exists elsewhere.
	if !slices.ContainsFunc(r.folders, func(f [2]string) bool { return isWithin(f[0], in.Path) || isWithin(f[1], in.Path) }) {
		return opened{}, errOutsideRoots
	}
	resolved, err := filepath.EvalSymlinks(in.Path)
	if err != nil {
		return opened{}, plain(err)
	}
	for _, folder := range r.folders {
		if !isWithin(folder[1], resolved) {
			continue
		}
		// To open a pipe would hold the worker for ever.
		if info, err := os.Stat(resolved); err == nil && !info.Mode().IsRegular() {
			return opened{}, errors.New("cannot be read: it is not a regular file")
		}
		// OpenInRoot holds even if a link is changed after the check.
		way, _ := filepath.Rel(folder[1], resolved)
		return openedFile(os.OpenInRoot(folder[1], way))
	}
	return opened{}, errOutsideRoots
}

// isWithin reports whether a path is a folder or lies below it, going by the names.
func isWithin(folder, path string) bool {
	way, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(way)
}
