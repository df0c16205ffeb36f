package batch

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
)

// baseHeap is the heap's share of the 100 MB that the program may use on any image.
const baseHeap = 44 << 20

// SteerCollector lets the heap fill what the images at work may use before garbage
// is collected, and no more. That saves collections on small images and memory on
// large ones. It acts on the whole process until stop is called, unless the user
// has set GOGC or GOMEMLIMIT.
func (b *Budget) SteerCollector() (stop func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	b.mutex.Lock()
	b.steering = true
	b.mutex.Unlock()
	limit, percent := debug.SetMemoryLimit(-1), debug.SetGCPercent(-1)
	useHugePages(min(b.size, b.machine/4, defaultPerCore))
	b.account(0)
	return func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.steering = false
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}

// KeepPages lets a server's heap keep a part of the budget from the start. Within what
// one small image may use, pages would be given back and fetched again for each.
func (b *Budget) KeepPages() {
	const most = 256 << 20
	b.Expect(min(b.size/2, most))()
}

// Expect tells SteerCollector of memory that is needed besides that of the images
// at work, until done is called. It makes nothing wait.
func (b *Budget) Expect(bytes int64) (done func()) {
	b.account(bytes)
	return func() { b.account(-bytes) }
}

func (b *Budget) account(bytes int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.inUse += bytes
	// The limit follows the peak, since pages that are given back cost time to get again.
	b.peak = max(b.peak, b.inUse)
	if !b.steering {
		return
	}
	// The runtime overshoots a limit a little. And where much else is alive, such
	// as a list of millions of files, the limit must not make it collect without pause.
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	limit := max(baseHeap+b.peak*7/8, baseHeap/2+int64(live[0].Value.Uint64())*9/8)
	debug.SetMemoryLimit(limit)
}
