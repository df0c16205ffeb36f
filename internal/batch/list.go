package batch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pentimento/pentimento/internal/document"
	"github.com/pentimento/pentimento/internal/imagefile"
)

// sniffers is how many files of unknown kind are looked into at once. They wait
// on disks and networks, not on cores.
const sniffers = 16

// Input is one file to work on.
type Input struct {
	// Path is as it was given, followed by the way down from a folder.
	Path string
	// Named says that the file itself was given, and not a folder that holds it.
	Named bool
	// ETag stands for the content of an S3 object.
	ETag string
	// Err says why the file, or a folder of this name, cannot be read.
	Err error
}

// ListOptions adjusts List. Its zero value lists images.
type ListOptions struct {
	// Documents lists PDFs too.
	Documents bool
	// Outputs are the folders that this run writes to, which are left out. Empty
	// names do not count.
	Outputs []string
}

// List returns the files that paths name, each once, in a fixed order. A folder or
// an s3:// prefix is read recursively, and what is no image there, by content or
// by extension, is only counted. It fails only when ctx ends.
func List(ctx context.Context, paths []string, options ListOptions) (inputs []Input, skipped int, err error) {
	l := &lister{options: options, seen: map[key]int{}, folders: map[string]bool{}}
	for _, folder := range options.Outputs {
		if folder != "" {
			l.outputs = append(l.outputs, realPath(folder))
		}
	}
	for _, path := range paths {
		if IsS3(path) {
			l.addS3(ctx, path)
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
			l.add(Input{Path: path, Named: true, Err: plain(err)})
		case info.IsDir():
			l.addFolder(ctx, path)
		default:
			l.add(Input{Path: path, Named: true})
		}
	}
	l.dropOthers(ctx)
	return l.inputs, l.skipped, ctx.Err()
}

type lister struct {
	options ListOptions
	outputs []string
	inputs  []Input
	skipped int
	// seen gives each file's place in inputs.
	seen map[key]int
	// folders holds the real paths of those already read, so links cannot loop.
	folders map[string]bool
}

func (l *lister) add(in Input) {
	k := keyOf(in.Path)
	if at, ok := l.seen[k]; ok {
		l.inputs[at].Named = l.inputs[at].Named || in.Named
		return
	}
	l.seen[k] = len(l.inputs)
	l.inputs = append(l.inputs, in)
}

// addFolder reads linked folders last, so a folder that is also there under its
// own name is listed under that.
func (l *lister) addFolder(ctx context.Context, root string) {
	top := realPath(root)
	for links := l.readFolder(ctx, root, top); len(links) > 0; links = links[1:] {
		// A link to a folder above the root, as ".." is, would take in much that was not asked for.
		if resolved := realPath(links[0]); !slices.Contains(l.outputs, resolved) && !isWithin(resolved, top) {
			links = append(links, l.readFolder(ctx, links[0], resolved)...)
		}
	}
}

// readFolder adds what is in a folder, and returns the links to other folders.
func (l *lister) readFolder(ctx context.Context, folder, resolved string) (links []string) {
	if l.folders[resolved] || ctx.Err() != nil {
		return nil
	}
	l.folders[resolved] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		l.add(Input{Path: folder, Err: plain(err)})
	}
	isOutput := slices.Contains(l.outputs, resolved)
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		path := joinAsGiven(folder, name)
		if kind&fs.ModeSymlink != 0 {
			if target, err := os.Stat(path); err != nil {
				// Reading a broken link will say so, if it is named like an image.
				kind = 0
			} else if kind = target.Mode().Type(); kind.IsDir() {
				links = append(links, path)
				continue
			}
		}
		switch within := filepath.Join(resolved, name); {
		case kind.IsDir() && !slices.Contains(l.outputs, within):
			links = append(links, l.readFolder(ctx, path, within)...)
		case kind.IsDir(), isOutput && isOutputName(name):
		case kind&^fs.ModeIrregular == 0:
			// Windows calls a file irregular that OneDrive has yet to fetch.
			l.add(Input{Path: path})
		default:
			l.skipped++
		}
	}
	return links
}

// Wanted reports whether a file in a folder counts as an image, or with documents
// also as a PDF, by its name or its first imagefile.SniffLength bytes.
func Wanted(path string, start []byte, documents bool) bool {
	return hasKnownExtension(path, documents) || imagefile.Recognise(start) != "" || documents && document.IsPDF(start)
}

func hasKnownExtension(path string, documents bool) bool {
	// macOS leaves files named ._photo.jpg, which hold only attributes, on shared disks.
	return !strings.HasPrefix(filepath.Base(path), "._") &&
		(imagefile.HasImageExtension(path) || documents && strings.EqualFold(filepath.Ext(path), ".pdf"))
}

// dropOthers removes the files that are no images. One that cannot be read might
// be, and stays to be reported.
func (l *lister) dropOthers(ctx context.Context) {
	other := make([]bool, len(l.inputs))
	var group errgroup.Group
	group.SetLimit(sniffers)
	for i, in := range l.inputs {
		if in.Named || in.Err != nil || hasKnownExtension(in.Path, l.options.Documents) || ctx.Err() != nil {
			continue
		}
		group.Go(func() error {
			if start, err := in.sniff(ctx); err != nil {
				other[i] = !IsS3(in.Path) && !errors.Is(err, fs.ErrPermission)
			} else {
				other[i] = !Wanted(in.Path, start, l.options.Documents)
			}
			return nil
		})
	}
	_ = group.Wait()
	kept := l.inputs[:0]
	for i, in := range l.inputs {
		if other[i] {
			l.skipped++
		} else {
			kept = append(kept, in)
		}
	}
	l.inputs = kept
}

// ReadPaths returns the paths in a list with one on each line, or with NUL between
// them as from find -print0.
func ReadPaths(r io.Reader) ([]string, error) {
	data, err := io.ReadAll(r)
	if imagefile.Recognise(data) != "" || document.IsPDF(data) {
		return nil, errors.New("standard input holds an image or a PDF, where - stands for a list of paths; give the file's name instead")
	}
	list := strings.TrimPrefix(string(data), "\ufeff")
	if strings.Contains(list, "\x00") {
		return strings.FieldsFunc(list, func(c rune) bool { return c == 0 }), err
	}
	return strings.FieldsFunc(list, func(c rune) bool { return c == '\n' || c == '\r' }), err
}

// joinAsGiven is filepath.Join without the cleaning, which would change what the
// user typed, and what "link/.." means.
func joinAsGiven(folder, name string) string {
	if os.IsPathSeparator(folder[len(folder)-1]) {
		return folder + name
	}
	return folder + string(filepath.Separator) + name
}

// realPath returns the absolute path without links, as far as that can be found.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(Absolute(path)); err == nil {
		return resolved
	}
	return Absolute(path)
}
