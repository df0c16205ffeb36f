// Package examples holds a few public-domain photos, forged and untouched, to try a scan on.
package examples

import "embed"

// Files holds the photos. README.md in this folder credits them and says what was done to each.
//
//go:embed *.jpg
var Files embed.FS
