package batch

import (
	"crypto/sha256"
	"encoding/base32"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

const (
	// tagLength makes a tag of 60 bits: a million inputs that all have the same
	// name collide in one run of two million.
	tagLength = 12
	// longestStem, in bytes, leaves room for the rest within a file system's 255.
	longestStem = 120
)

var outputName = regexp.MustCompile(`-[a-z2-7]{12}(\.[a-z]+)+$`)

// OutputName returns a name for a file made from the input at path, such as
// "beach-k3v7qx2mfa6d.png" for the ending ".png". It is safe on every system and
// depends on no other input. Inputs that differ in path or variant get different names.
func OutputName(path, ending string, variant ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(append([]string{path}, variant...), "\x00")))
	tag := strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:tagLength])
	name, place, inDocument := strings.Cut(filepath.Base(path), "#page=")
	if name = strings.TrimSuffix(name, filepath.Ext(name)); inDocument {
		name += "-page" + strings.Replace(place, "&image=", "-image", 1)
	}
	var stem strings.Builder
	for _, r := range name {
		if !unicode.In(r, unicode.L, unicode.M, unicode.N) && (r != '-' || stem.Len() == 0) {
			r = '_'
		}
		if stem.WriteRune(r); stem.Len() >= longestStem {
			break
		}
	}
	return stem.String() + "-" + tag + ending
}

// isOutputName knows earlier outputs in a folder that is both read and written.
func isOutputName(name string) bool { return outputName.MatchString(name) }
