// Package manifest reads lists of labelled images: a CSV file as people and
// spreadsheets save it, a list of names and labels as the MICC sets have, or a
// folder with one folder for each class.
package manifest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Row is one labelled image.
type Row struct {
	// Image and Mask are paths that can be opened. Mask is empty if there is none.
	Image, Mask string
	Forged      bool
	// MaskCoversBoth says that the mask marks the source of a copy as well as its target.
	MaskCoversBoth bool
	// Group is the same for the images of one scene, and empty if that is not known.
	Group string
	// Set names a part of the data, and Method how a forgery was made. Both may be empty.
	Set, Method string
}

// Options says how to read a manifest. The zero value is usable.
type Options struct {
	// Sets keeps only the rows of these sets.
	Sets []string
	// Forged is the label of the forged class. Every other label is then untouched.
	// Without it, labels must be words of known meaning.
	Forged string
}

// Read returns the rows of a manifest or a folder in their order, each once. There
// is at least one. That the files can be opened is left for the caller to find out.
func Read(ctx context.Context, path string, opts Options) ([]Row, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	var rows []Row
	if info.IsDir() {
		rows, err = readFolder(ctx, path, opts)
	} else {
		rows, err = readFile(path, opts)
	}
	if err == nil {
		rows, err = sift(rows, opts)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

// sift checks the rows as a whole, and drops repeats and unwanted sets.
func sift(rows []Row, opts Options) ([]Row, error) {
	if len(rows) == 0 {
		return nil, errors.New("no images are listed")
	}
	if opts.Forged != "" && !slices.ContainsFunc(rows, func(r Row) bool { return r.Forged }) {
		return nil, fmt.Errorf("no image has the label %q", opts.Forged)
	}
	var kept []Row
	sets, groups, labels, seen := spellings{}, spellings{}, map[string]bool{}, map[Row]bool{}
	for _, row := range rows {
		if forged, listed := labels[row.Image]; listed && forged != row.Forged {
			return nil, fmt.Errorf("%q is listed both as forged and as untouched", row.Image)
		}
		row.Set, row.Group = sets.first(row.Set), groups.first(row.Group)
		wanted := len(opts.Sets) == 0 || slices.ContainsFunc(opts.Sets, func(set string) bool { return fold(set) == fold(row.Set) })
		if wanted && !seen[row] {
			kept = append(kept, row)
		}
		labels[row.Image], seen[row] = row.Forged, true
	}
	for _, set := range opts.Sets {
		if _, known := sets[fold(set)]; !known {
			return nil, fmt.Errorf("there is no set %q: the sets are %q", set, Sets(rows))
		}
	}
	return kept, nil
}

// Sets returns the names of the rows' sets, in the order of their first rows.
func Sets(rows []Row) []string {
	var names []string
	seen := map[string]bool{}
	for _, row := range rows {
		if !seen[row.Set] {
			names, seen[row.Set] = append(names, row.Set), true
		}
	}
	return names
}

// Distinct returns the first row of each image, which may be listed in several sets.
func Distinct(rows []Row) []Row {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		repeated := seen[row.Image]
		seen[row.Image] = true
		return repeated
	})
}

// spellings makes one name of those that differ only in letter case, spacing, a full
// stop, or how their characters are composed.
type spellings map[string]string

func (s spellings) first(name string) string {
	if _, known := s[fold(name)]; !known {
		s[fold(name)] = name
	}
	return s[fold(name)]
}

func fold(text string) string {
	return strings.TrimSuffix(strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(text)), " ")), ".")
}
