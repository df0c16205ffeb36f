package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pentimento/pentimento/internal/batch"
)

const (
	// mostOpen is how many jobs are in the queue at once: enough for 2,000 cores.
	mostOpen = 4096
	// mostAhead and mostHeldBytes bound the outcomes that wait for an earlier one,
	// as they do while a dead worker's job is being handed to another.
	mostAhead     = 4 * mostOpen
	mostHeldBytes = 256 << 20
	// leftoverAge is when the server drops what a killed submitter left behind.
	leftoverAge = 24 * time.Hour
)

// Submitter hands the files of one run to workers.
type Submitter struct {
	queue   *Queue
	conn    *nats.Conn
	js      jetstream.JetStream
	run     string
	storage jetstream.StorageType
	// stopServer is nil unless the server is in this process.
	stopServer func()

	jobs      jetstream.Stream
	results   jetstream.Consumer
	consuming jetstream.ConsumeContext
	pieces    chan jetstream.Msg
	closed    chan struct{}
	// lastHello is when a worker was last heard of, in Unix nanoseconds.
	lastHello atomic.Int64
}

// Submit connects and sets the queue up. With embed, it first starts a server at the URL.
func (q *Queue) Submit(ctx context.Context, settings batch.Settings, embed bool) (_ *Submitter, err error) {
	s := &Submitter{queue: q, run: rand.Text(), pieces: make(chan jetstream.Msg), closed: make(chan struct{})}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if embed {
		// Nothing in this server outlasts the run, so it needs no disk.
		s.storage = jetstream.MemoryStorage
		if s.stopServer, err = q.startServer(); err != nil {
			return nil, err
		}
	}
	if s.conn, err = q.connect("pentimento scan"); errors.Is(err, nats.ErrNoServers) {
		return nil, fmt.Errorf("%w; if no server runs there, add --embed-server", err)
	} else if err != nil {
		return nil, err
	}
	s.js, err = jetstream.New(s.conn, jetstream.WithPublishAsyncMaxPending(2*mostOpen), jetstream.WithPublishAsyncTimeout(q.patience))
	if err == nil {
		err = s.answerWorkers(settings)
	}
	if err == nil {
		err = s.setUp(ctx)
	}
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) {
		return nil, fmt.Errorf("the server at %s has no JetStream; start it with --jetstream", q.hosts())
	} else if err != nil {
		return nil, fmt.Errorf("cannot set up the queue: %w", err)
	}
	return s, nil
}

// Close withdraws the jobs that are left.
func (s *Submitter) Close() {
	close(s.closed)
	if s.consuming != nil {
		s.consuming.Stop()
		// What cannot be removed now, workers drop or the server lets expire.
		ctx, cancel := context.WithTimeout(context.Background(), s.queue.beat())
		defer cancel()
		_ = s.jobs.Purge(ctx, jetstream.WithPurgeSubject(s.queue.jobSubject(s.run)))
		_ = s.js.DeleteConsumer(ctx, resultStream, s.run)
	}
	if s.conn != nil {
		s.conn.Close()
	}
	if s.stopServer != nil {
		s.stopServer()
	}
}

func (s *Submitter) answerWorkers(settings batch.Settings) error {
	q := s.queue
	content, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	pieces := cut(s.conn, "", content, 0, s.run)
	// A worker asks again if an answer is lost.
	for subject, answer := range map[string]nats.MsgHandler{
		q.helloSubject(): func(m *nats.Msg) {
			s.lastHello.Store(time.Now().UnixNano())
			_ = m.Respond(nil)
		},
		versionSubject: func(m *nats.Msg) {
			if theirs := string(m.Data); theirs != q.version {
				q.Notify(fmt.Sprintf("Refused a worker of version %.40s: this scan is of version %s.", theirs, q.version))
			}
			_ = m.Respond([]byte(q.version))
		},
		settingsSubject(s.run): func(m *nats.Msg) {
			s.lastHello.Store(time.Now().UnixNano())
			// A request without a number only asks whether the run is still on.
			if n, err := strconv.Atoi(string(m.Data)); err == nil && 0 <= n && n < len(pieces) {
				_ = m.RespondMsg(pieces[n])
			} else {
				_ = m.Respond(nil)
			}
		},
	} {
		if _, err := s.conn.Subscribe(subject, answer); err != nil {
			return err
		}
	}
	return nil
}

// setUp makes the streams and consumers that are missing, and starts to receive.
func (s *Submitter) setUp(ctx context.Context) error {
	jobs, err := s.stream(ctx, jobStream, "pentimento.jobs.>", jetstream.WorkQueuePolicy)
	if err != nil {
		return err
	}
	_, err = jobs.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: s.queue.consumerName(), FilterSubject: s.queue.jobSubject("*"), AckWait: s.queue.patience, MaxAckPending: -1,
	})
	if err != nil {
		return err
	}
	// With this policy, outcomes go when their run's consumer goes.
	results, err := s.stream(ctx, resultStream, resultSubject("*"), jetstream.InterestPolicy)
	if err != nil {
		return err
	}
	consumer, err := results.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: s.run, FilterSubject: resultSubject(s.run), AckWait: s.queue.patience, InactiveThreshold: 40 * s.queue.patience,
	})
	if err != nil {
		return err
	}
	consuming, err := consumer.Consume(func(m jetstream.Msg) {
		select {
		case s.pieces <- m:
		case <-s.closed:
		}
	}, jetstream.PullMaxMessages(32))
	if err != nil {
		return err
	}
	if s.consuming != nil {
		s.consuming.Stop()
	}
	s.jobs, s.results, s.consuming = jobs, consumer, consuming
	return nil
}

// stream leaves one that exists as it is, since its owner may have given it replicas.
func (s *Submitter) stream(ctx context.Context, name, subjects string, retention jetstream.RetentionPolicy) (jetstream.Stream, error) {
	stream, err := s.js.Stream(ctx, name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	return s.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: name, Subjects: []string{subjects}, Retention: retention, Storage: s.storage, MaxAge: leftoverAge,
	})
}

// publish does not wait for the server's word: a job that it lost is found by isDrained.
func (s *Submitter) publish(index int, in batch.Input) {
	content, _ := json.Marshal(job{s.run, index, []byte(batch.Absolute(in.Path)), in.Named, in.ETag})
	_, _ = s.js.PublishAsync(s.queue.jobSubject(s.run), content)
}

// isDrained reports whether the server holds no job and no outcome of this run. It
// sets the queue up again on a server that has come back without its store.
func (s *Submitter) isDrained(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, s.queue.patience)
	defer cancel()
	if !s.conn.IsConnected() || s.js.PublishAsyncPending() > 0 {
		return false, nil
	}
	// Jobs come first: a worker stores its outcome before its job is removed.
	jobs, jobsErr := s.jobs.Info(ctx, jetstream.WithSubjectFilter(s.queue.jobSubject(s.run)))
	results, resultsErr := s.results.Info(ctx)
	_, workersErr := s.jobs.Consumer(ctx, s.queue.consumerName())
	if errors.Join(jobsErr, resultsErr, workersErr) != nil {
		return false, s.setUp(ctx)
	}
	return len(jobs.State.Subjects) == 0 && results.NumPending == 0 && results.NumAckPending == 0, nil
}
