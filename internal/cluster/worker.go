package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pentimento/pentimento/internal/batch"
)

type worker struct {
	queue *Queue
	conn  *nats.Conn
	js    jetstream.JetStream
	roots *batch.Roots
	runs  *runs
	// slots has an element for each job in hand.
	slots chan struct{}
	jobs  sync.WaitGroup
}

// Work does jobs on files under the roots until ctx ends, and then finishes those
// in hand. It waits for a server that is not there yet.
func (q *Queue) Work(ctx context.Context, roots *batch.Roots, budget *batch.Budget) error {
	conn, err := q.connect("pentimento worker")
	if isUnreachable(err) {
		q.Notify(fmt.Sprintf("Waiting for the server (%v).", err))
	}
	for isUnreachable(err) {
		if !pause(ctx, q.beat()/4) {
			return nil
		}
		conn, err = q.connect("pentimento worker")
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	w := &worker{queue: q, conn: conn, roots: roots, runs: newRuns(q, conn, budget), slots: make(chan struct{}, batch.Readers())}
	if w.js, err = jetstream.New(conn); err != nil {
		return err
	}
	q.Notify("Ready for jobs from " + q.hosts() + ".")

	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(w.greet(working)) }()
	for w.takeJobs(working); pause(working, q.beat()/10); {
		w.takeJobs(working)
	}
	w.jobs.Wait()
	if ctx.Err() == nil {
		return context.Cause(working)
	}
	// Acknowledgements that do not get through only make another worker repeat a job.
	_ = conn.FlushTimeout(q.beat())
	return nil
}

// isUnreachable tells a server that may yet come from one that refuses this client.
func isUnreachable(err error) bool {
	// An alert from the server's TLS is an operation's error too.
	failed, ofNetwork := errors.AsType[*net.OpError](err)
	return ofNetwork && failed.Op != "remote error" || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF)
}

// greet tells submitters that this worker is there, until one refuses it.
func (w *worker) greet(ctx context.Context) error {
	q := w.queue
	for ok := true; ok; ok = pause(ctx, q.beat()) {
		if w.conn.IsClosed() {
			return fmt.Errorf("the queue's server closed the connection: %w", w.conn.LastError())
		}
		if _, err := w.conn.Request(q.helloSubject(), nil, q.beat()); !errors.Is(err, nats.ErrNoResponders) {
			continue
		}
		if reply, err := w.conn.Request(versionSubject, []byte(q.version), q.beat()); err == nil && string(reply.Data) != q.version {
			return fmt.Errorf("refused: this worker is of version %s, and the scan on the queue of version %q", q.version, reply.Data)
		}
	}
	return nil
}

// takeJobs returns when ctx ends, or when the consumer is not there: before the
// first scan, or while the server restarts.
func (w *worker) takeJobs(ctx context.Context) {
	lookup, cancel := context.WithTimeout(ctx, w.queue.beat())
	defer cancel()
	consumer, err := w.js.Consumer(lookup, jobStream, w.queue.consumerName())
	if err != nil {
		return
	}
	// One at a time, because a job that is merely held counts as tried if this worker dies.
	messages, err := consumer.Messages(jetstream.PullMaxMessages(1), jetstream.PullExpiry(max(w.queue.beat(), time.Second)))
	if err != nil {
		return
	}
	defer messages.Stop()
	for {
		w.slots <- struct{}{}
		message, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			<-w.slots
			return
		}
		deliveries := 1
		if metadata, err := message.Metadata(); err == nil {
			deliveries = int(metadata.NumDelivered)
		}
		release := w.hold(message)
		do := func() {
			w.do(message, deliveries)
			release()
			<-w.slots
		}
		if deliveries == 1 {
			w.jobs.Go(do)
			continue
		}
		// This may be the file that killed a worker. It is done alone, so that no
		// other file shares the blame a second time.
		w.jobs.Wait()
		do()
	}
}

// hold tells the server that a job is in hand, until release is called.
func (w *worker) hold(message jetstream.Msg) (release func()) {
	ctx, release := context.WithCancel(context.Background())
	go func() {
		for pause(ctx, w.queue.beat()) {
			_ = message.InProgress()
		}
	}()
	return release
}

// do leaves the job to be delivered again unless its outcome is stored.
func (w *worker) do(message jetstream.Msg, deliveries int) {
	var j job
	if err := json.Unmarshal(message.Data(), &j); err != nil {
		_ = message.Term()
		return
	}
	in := batch.Input{Path: string(j.Path), Named: j.Named, ETag: j.ETag}
	var outcome batch.Outcome
	switch scanner, err := w.runs.scanner(j.Run); {
	case errors.Is(err, errNoSubmitter):
		// A submitter that was only cut off finds the job missing and submits it again.
		_ = message.Term()
		return
	case err != nil:
		outcome = batch.Failed(in, err)
	case deliveries > tries:
		w.queue.Notify("Gave up on " + in.Path + ".")
		outcome = batch.Failed(in, fmt.Errorf("given up: %d workers died or lost touch while scanning this file", tries))
	default:
		outcome = scanner.Scan(context.Background(), in, w.roots)
	}
	if err := w.store(j, in, outcome); err != nil {
		w.queue.Notify(fmt.Sprintf("Could not hand in %s, which will be scanned again: %v", in.Path, err))
		return
	}
	_ = message.Ack()
}

func (w *worker) store(j job, in batch.Input, outcome batch.Outcome) error {
	content, err := json.Marshal(outcome)
	if err != nil {
		content, _ = json.Marshal(batch.Failed(in, err))
	}
	// The server may be restarting, and the work is worth a few attempts.
	const attempts = 4
	for _, piece := range cut(w.conn, resultSubject(j.Run), content, j.Index, rand.Text()) {
		for attempt := 1; ; attempt++ {
			ctx, cancel := context.WithTimeout(context.Background(), 2*w.queue.beat())
			_, err := w.js.PublishMsg(ctx, piece)
			if cancel(); err == nil {
				break
			} else if attempt == attempts {
				return err
			}
		}
	}
	return nil
}

// pause waits, and reports whether ctx is still going.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
