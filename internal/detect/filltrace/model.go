package filltrace

import (
	_ "embed"
	"sync"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/detect"
)

// Kind is a family of fills. Each has its own score and scale, because the smooth
// ones can be told far more surely.
type Kind int

// The kinds of fill.
const (
	// Smooth fills spread the colours of the hole's edge inwards, or blur what is there.
	Smooth Kind = iota
	// Textured fills invent detail, as neural networks do.
	Textured

	kinds = cellnet.Outputs
)

// Model is everything that was learned. It never changes, and is safe for concurrent use.
type Model struct {
	// scout reads brief descriptors everywhere, and examiner full ones where the scout
	// has a hunch. A model of format 1 has no scout, and examines everything.
	scout, examiner *reader
	rules           [kinds]rule
	scales          [kinds]detect.Scale
}

// builtInFile is made by tools/fills/rebuild.sh. docs/fill-trace.md names its data.
//
//go:embed builtin.model
var builtInFile []byte

var builtIn = sync.OnceValue(func() *Model {
	m, err := Decode(builtInFile)
	if err != nil {
		panic(err)
	}
	return m
})
