package batch

import (
	"context"
	"runtime"
	"sync"
)

// leadPerWorker is how far the work may run ahead of a slow file's result.
const leadPerWorker = 64

// Ordered calls work(ctx, i) for each i in [0, n) on all cores, and emit with the
// results in order, from the calling goroutine. It stops at emit's first error or
// when ctx ends, and emits nothing after that. Heavy parts of work should be
// wrapped in parallel.Occupy.
func Ordered[T any](ctx context.Context, n int, work func(ctx context.Context, i int) T, emit func(i int, result T) error) error {
	return ordered(ctx, n, runtime.GOMAXPROCS(0), work, emit)
}

func ordered[T any](ctx context.Context, n, workers int, work func(context.Context, int) T, emit func(int, T) error) error {
	type task struct {
		index  int
		result chan T
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	todo, begun := make(chan task), make(chan task, workers*leadPerWorker)
	running.Go(func() {
		defer close(todo)
		for i := range n {
			t := task{i, make(chan T, 1)}
			for _, queue := range []chan task{begun, todo} {
				select {
				case queue <- t:
				case <-ctx.Done():
					return
				}
			}
		}
	})
	for range min(workers, n) {
		running.Go(func() {
			for t := range todo {
				t.result <- work(ctx, t.index)
			}
		})
	}
	for range n {
		t, err := receive(ctx, begun)
		if err != nil {
			return err
		}
		result, err := receive(ctx, t.result)
		if err != nil {
			return err
		}
		if err := emit(t.index, result); err != nil {
			return err
		}
	}
	return nil
}

// receive fails once ctx has ended, even if a value is there: work that was cut
// short may have made it.
func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value, ctx.Err()
}
