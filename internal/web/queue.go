package web

import (
	"context"
	"net/http"
	"sync"
)

var (
	errFull     = problem(http.StatusTooManyRequests, "The server is busy. Try again in a moment.")
	errStopping = problem(http.StatusServiceUnavailable, "The server is stopping.")
)

// queue bounds the requests that are uploading, waiting or at work.
type queue struct {
	places   chan struct{}
	stopping chan struct{}
	close    func()
}

// lane bounds the requests of one kind that are at work.
type lane chan struct{}

func newQueue(size int) *queue {
	q := &queue{places: make(chan struct{}, size), stopping: make(chan struct{})}
	q.close = sync.OnceFunc(func() { close(q.stopping) })
	return q
}

func (q *queue) isClosed() bool {
	select {
	case <-q.stopping:
		return true
	default:
		return false
	}
}

// join takes a place at once, or fails.
func (q *queue) join() (leave func(), err error) {
	if q.isClosed() {
		return nil, errStopping
	}
	select {
	case q.places <- struct{}{}:
		return func() { <-q.places }, nil
	default:
		return nil, errFull
	}
}

// await waits for a turn in a lane, first come first served.
func (q *queue) await(ctx context.Context, l lane) (done func(), err error) {
	select {
	case l <- struct{}{}:
		return func() { <-l }, nil
	case <-q.stopping:
		return nil, errStopping
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
