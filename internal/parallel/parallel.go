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

// For calls body(i) for each i in [0, n), in no fixed order. A core that falls idle
// joins in at the next i. A panic in body is raised again in the caller.
func For(n int, body func(i int)) {
	cores := runtime.GOMAXPROCS(0)
	// Most loops run while every core is busy, and then need nothing shared.
	for i := range n {
		if i+1 < n && hasIdle(cores) {
			l := &loop{body: body, end: int64(n), cores: cores}
			l.next.Store(int64(i))
			l.run()
			return
		}
		body(i)
	}
}

// hasIdle counts the caller as busy, whether or not it has said so.
func hasIdle(cores int) bool { return max(int(busy.Load()), 1) < cores }

// loop is the state that the goroutines of one For share.
type loop struct {
	body    func(i int)
	next    atomic.Int64
	end     int64
	cores   int
	helpers sync.WaitGroup
	failure atomic.Pointer[any]
}

func (l *loop) run() {
	l.work()
	// While this goroutine only waits, the loops within its helpers may have its core.
	busy.Add(-1)
	l.helpers.Wait()
	busy.Add(1)
	if cause := l.failure.Load(); cause != nil {
		panic(*cause)
	}
}

func (l *loop) work() {
	defer func() {
		if cause := recover(); cause != nil {
			l.failure.CompareAndSwap(nil, &cause)
			l.next.Store(l.end)
		}
	}()
	for i := l.next.Add(1) - 1; i < l.end; i = l.next.Add(1) - 1 {
		// Each helper brings in the next.
		if i+1 < l.end && hasIdle(l.cores) {
			release := Occupy()
			l.helpers.Go(func() {
				defer release()
				l.work()
			})
		}
		l.body(int(i))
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
