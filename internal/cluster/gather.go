package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pentimento/pentimento/internal/batch"
)

// gathering is the state of a run at its submitter.
type gathering struct {
	*Submitter
	inputs []batch.Input
	// The inputs before emitted are done, and those from submitted on not begun.
	// Each of the others is either open or held.
	emitted, submitted int
	open               map[int]assembly
	held               map[int][]byte
	heldBytes          int
	// waitingFor is what the user was last told, so as to say it once.
	waitingFor string
}

// ScanAll is the batch.Engine of a run on a queue. Call it once.
func (s *Submitter) ScanAll(ctx context.Context, inputs []batch.Input, emit func(int, batch.Outcome) error) error {
	g := &gathering{Submitter: s, inputs: inputs, open: map[int]assembly{}, held: map[int][]byte{}}
	silence := time.NewTimer(s.queue.beat())
	defer silence.Stop()
	for {
		if err := g.emitReady(emit); err != nil || g.emitted == len(inputs) {
			return err
		}
		if g.submitMore(); len(g.open) == 0 {
			continue
		}
		silence.Reset(s.queue.beat())
		select {
		case piece := <-s.pieces:
			g.receive(piece)
		case <-silence.C:
			if s.conn.IsClosed() {
				return fmt.Errorf("the queue's server closed the connection: %w", s.conn.LastError())
			}
			g.investigate(ctx)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (g *gathering) submitMore() {
	for ; g.submitted < min(len(g.inputs), g.emitted+mostAhead) && len(g.open) < mostOpen && g.heldBytes < mostHeldBytes; g.submitted++ {
		if in := g.inputs[g.submitted]; in.Err != nil {
			content, _ := json.Marshal(batch.Failed(in, in.Err))
			g.hold(g.submitted, content)
		} else {
			g.open[g.submitted] = assembly{}
			g.publish(g.submitted, in)
		}
	}
}

func (g *gathering) receive(piece jetstream.Msg) {
	// If this is lost, the piece comes again and is ignored.
	_ = piece.Ack()
	g.waitingFor = ""
	if l, ok := readLabel(piece.Headers()); ok && g.open[l.job] != nil {
		if whole := g.open[l.job].add(l, piece.Data()); whole != nil {
			delete(g.open, l.job)
			g.hold(l.job, whole)
		}
	}
}

func (g *gathering) hold(index int, content []byte) {
	g.held[index] = content
	g.heldBytes += len(content)
}

func (g *gathering) emitReady(emit func(int, batch.Outcome) error) error {
	for ; g.held[g.emitted] != nil; g.emitted++ {
		content := g.held[g.emitted]
		delete(g.held, g.emitted)
		g.heldBytes -= len(content)
		var outcome batch.Outcome
		if err := json.Unmarshal(content, &outcome); err != nil {
			outcome = batch.Failed(g.inputs[g.emitted], fmt.Errorf("the worker's answer cannot be read: %w", err))
		}
		if err := emit(g.emitted, outcome); err != nil {
			return err
		}
	}
	return nil
}

// investigate finds out why nothing comes, and submits again what the server lost.
func (g *gathering) investigate(ctx context.Context) {
	var reason string
	switch drained, err := g.isDrained(ctx); {
	case err != nil && ctx.Err() == nil:
		reason = "Waiting for the queue's server: " + err.Error()
	case drained:
		reason = "The queue no longer holds the open jobs; submitting them again."
		for _, index := range slices.Sorted(maps.Keys(g.open)) {
			g.publish(index, g.inputs[index])
		}
	case g.conn.IsConnected() && time.Since(time.Unix(0, g.lastHello.Load())) > g.queue.patience:
		reason = "Waiting for workers. Start some with: pentimento worker --queue " + g.queue.hosts() + " --root FOLDER"
	}
	if reason != "" && reason != g.waitingFor {
		g.waitingFor = reason
		g.queue.Notify(reason)
	}
}
