package cluster

import (
	"bytes"
	"testing"

	"github.com/nats-io/nats.go"
)

// Pieces with any labels do not spoil the whole of another attempt.
func FuzzPieces(f *testing.F) {
	f.Add("0 0 1 other", "0 1 2 other", []byte("outcome"))
	f.Add("0 5 9000000000000 other", "0 -1 0 other", []byte{0})
	f.Fuzz(func(t *testing.T, first, second string, content []byte) {
		pieces, own := assembly{}, label{count: 2, attempt: "has a space, as no parsed one can"}
		pieces.add(own, content)
		for _, text := range []string{first, second} {
			if l, ok := readLabel(nats.Header{pieceHeader: {text}}); ok {
				pieces.add(l, []byte("stray"))
			}
		}
		own.number = 1
		if whole := pieces.add(own, []byte("end")); !bytes.Equal(whole, append(bytes.Clone(content), "end"...)) {
			t.Errorf("got %q", whole)
		}
	})
}
