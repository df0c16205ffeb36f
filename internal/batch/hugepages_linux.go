package batch

import (
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// useHugePages asks for pages of 2 MB in the next so many bytes of the heap, which
// saves nine in ten page faults. Many systems give them only on request, and Go makes
// none. The request outlives the block that it is made for, which is never touched.
func useHugePages(bytes int64) {
	// Under ulimit -v or -d, even a block that is never touched counts.
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		if limit := new(unix.Rlimit); unix.Getrlimit(resource, limit) != nil || limit.Cur != unix.RLIM_INFINITY {
			return
		}
	}
	// A kernel without huge pages refuses, and nothing is lost.
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE)
	debug.FreeOSMemory()
}
