// Package parallel spreads loops over the cores that are idle, so that one image
// uses every core and a folder of images does not oversubscribe them.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// busy counts the goroutines of this process that are doing heavy work.
var busy atomic.Int32

// Occupy counts the calling goroutine as busy until release is called. Jobs that
// run side by side call it, which keeps their inner loops on their own core.
func Occupy() (release func()) {
	busy.Add(1)
	return func() { busy.Add(-1) }
}

// For calls body(i) for each i in [0, n), in no fixed order. A panic in body is
// raised again in the caller.
func For(n int, body func(i int)) {
	var (
		next    atomic.Int64
		helpers sync.WaitGroup
		failure atomic.Pointer[any]
	)
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.CompareAndSwap(nil, &cause)
				next.Store(int64(n))
			}
		}()
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			body(int(i))
		}
	}
	idle := runtime.GOMAXPROCS(0) - max(int(busy.Load()), 1)
	for range min(idle, n-1) {
		release := Occupy()
		helpers.Go(func() {
			defer release()
			work()
		})
	}
	work()
	helpers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// Ranges cuts [0, n) into pieces of the given size and calls body on each. The
// pieces do not depend on the number of cores, so neither do sums over them.
func Ranges(n, size int, body func(from, to int)) {
	For((n+size-1)/size, func(i int) { body(i*size, min(n, (i+1)*size)) })
}

// Do runs the tasks side by side and waits for all of them.
func Do(tasks ...func()) {
	For(len(tasks), func(i int) { tasks[i]() })
}
