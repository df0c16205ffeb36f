package manifest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pentimento/pentimento/internal/batch"
)

var (
	listName = regexp.MustCompile(`(?i)^(manifest\.csv|groundtruth.*\.txt)$`)
	// notAClass matches hidden folders, what macOS adds to archives, and masks.
	notAClass = regexp.MustCompile(`(?i)^(\..*|__macosx|masks?|gt|ground[-_ ]?truth)$`)
	// maskSuffix ends the name of a mask, which is otherwise that of its image.
	maskSuffix = regexp.MustCompile(`(?i)[-_](mask|gt)$`)
)

// IsPartOf reports whether path is the manifest that Read would find in the folder.
func IsPartOf(path, folder string) bool {
	parent, err := os.Stat(filepath.Dir(path))
	wanted, _ := os.Stat(folder)
	return err == nil && os.SameFile(parent, wanted) && listName.MatchString(filepath.Base(path))
}

// readFolder reads the manifest in a folder or, without one, a folder for each class.
func readFolder(ctx context.Context, folder string, opts Options) ([]Row, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var lists, classes []string
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && info.IsDir() {
			if !notAClass.MatchString(entry.Name()) {
				classes = append(classes, entry.Name())
			}
		} else if listName.MatchString(entry.Name()) {
			lists = append(lists, entry.Name())
		}
	}
	switch {
	case len(lists) > 1:
		return nil, fmt.Errorf("it holds the manifests %q: name one of them", lists)
	case len(lists) == 1:
		return readFile(filepath.Join(folder, lists[0]), opts)
	case len(classes) == 0:
		return nil, errors.New("it holds no manifest.csv, no groundtruth*.txt, and no folder for each class, such as forged and untouched")
	}
	var rows []Row
	for _, class := range classes {
		inputs, _, err := batch.List(ctx, []string{filepath.Join(folder, class)}, batch.ListOptions{})
		if err != nil {
			return nil, err
		}
		forged, err := opts.isForged(class)
		if err != nil && len(inputs) > 0 {
			return nil, fmt.Errorf("a folder's name is its label: %w", err)
		}
		rows = append(rows, pairMasks(inputs, forged)...)
	}
	return rows, nil
}

// pairMasks returns a row for each file that is not the mask of one beside it.
func pairMasks(inputs []batch.Input, forged bool) []Row {
	stem := func(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
	stems, masks := map[string]bool{}, map[string]string{}
	for _, in := range inputs {
		stems[stem(in.Path)] = true
	}
	images := slices.DeleteFunc(inputs, func(in batch.Input) bool {
		owner := maskSuffix.ReplaceAllString(stem(in.Path), "")
		isMask := owner != stem(in.Path) && stems[owner]
		if isMask {
			masks[owner] = in.Path
		}
		return isMask
	})
	rows := make([]Row, len(images))
	for i, in := range images {
		rows[i] = Row{Image: in.Path, Mask: masks[stem(in.Path)], Forged: forged}
	}
	return rows
}
