package cluster

import (
	"fmt"
	"slices"

	"github.com/nats-io/nats.go"
)

// A server limits a message to 1 MB by default. Outcomes with overlays and settings
// with a model are larger, and travel in pieces that this header labels.
const pieceHeader = "Pentimento-Piece"

// label says that a piece is the number-th of count, of the whole that belongs to a job.
type label struct {
	job, number, count int
	// attempt keeps apart the pieces of workers that did the same job.
	attempt string
}

// cut returns the messages that carry content, which is not empty.
func cut(conn *nats.Conn, subject string, content []byte, job int, attempt string) []*nats.Msg {
	pieces := slices.Collect(slices.Chunk(content, max(int(conn.MaxPayload())-headroom, headroom)))
	messages := make([]*nats.Msg, len(pieces))
	for i, piece := range pieces {
		text := fmt.Sprint(job, i, len(pieces), " ", attempt)
		messages[i] = &nats.Msg{Subject: subject, Data: piece, Header: nats.Header{pieceHeader: {text}}}
	}
	return messages
}

func readLabel(header nats.Header) (l label, ok bool) {
	_, err := fmt.Sscan(header.Get(pieceHeader), &l.job, &l.number, &l.count, &l.attempt)
	return l, err == nil && 0 <= l.number && l.number < l.count
}

// assembly holds the pieces of one job's outcome, by attempt and number.
type assembly map[string]map[int][]byte

// add returns the whole once an attempt's last piece has come, in whatever order.
func (a assembly) add(l label, piece []byte) (whole []byte) {
	if a[l.attempt] == nil {
		a[l.attempt] = map[int][]byte{}
	}
	pieces := a[l.attempt]
	if pieces[l.number] = piece; len(pieces) < l.count {
		return nil
	}
	for number := range l.count {
		whole = append(whole, pieces[number]...)
	}
	return whole
}
