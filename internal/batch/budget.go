package batch

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sync/semaphore"

	"github.com/pentimento/pentimento/internal/imagefile"
)

const (
	// bytesPerPixel is what a scan may use beyond the program's own memory.
	bytesPerPixel = 30
	// defaultPerCore lets each core work on a photo of 17 MP. Larger ones share cores.
	defaultPerCore = 512 << 20
	// avifBytesPerPixel is more, since that decoder's memory is copied each time that it grows.
	avifBytesPerPixel = 60
)

// Budget makes images wait until there is memory for them. One that needs more
// than the whole budget waits until it is alone.
type Budget struct {
	size, machine int64
	// A task takes from files first and from pixels second, so none waits in a circle.
	files, pixels *semaphore.Weighted
	// cores has an element for each image that a Scanner is at work on.
	cores chan struct{}

	mutex       sync.Mutex
	inUse, peak int64
	steering    bool
}

// NewBudget returns a budget of so many bytes. For 0 it has 512 MiB for each core,
// but at most half of what the machine or its container has.
func NewBudget(bytes int64) *Budget {
	machine := machineMemory()
	if bytes <= 0 {
		bytes = min(int64(runtime.GOMAXPROCS(0))*defaultPerCore, machine/2)
	}
	return &Budget{
		size: bytes, machine: machine, cores: make(chan struct{}, runtime.GOMAXPROCS(0)),
		files: semaphore.NewWeighted(bytes / 4), pixels: semaphore.NewWeighted(bytes),
	}
}

func machineMemory() int64 {
	least := uint64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil && limit > 0 {
			least = min(least, limit)
		}
	}
	return int64(least)
}

// Reserve waits until an image with this header may be decoded and worked on.
func (b *Budget) Reserve(ctx context.Context, header imagefile.Header) (release func(), err error) {
	need := int64(header.Pixels()) * bytesPerPixel
	if header.Format == imagefile.AVIF {
		need = int64(header.Pixels()) * avifBytesPerPixel
	}
	// Such an image would end the whole run, and every attempt to resume it.
	if need > b.machine {
		return nil, fmt.Errorf("%w: %d × %d px needs up to %d MB of memory, and this machine has %d MB",
			imagefile.ErrTooLarge, header.Width, header.Height, need/1e6, b.machine/1e6)
	}
	if err := b.pixels.Acquire(ctx, min(need, b.size)); err != nil {
		return nil, err
	}
	b.account(need)
	return func() {
		b.account(-need)
		b.pixels.Release(min(need, b.size))
	}, nil
}

// ReserveFile waits until a file of this size may be held in memory. Call it
// before Reserve, never after.
func (b *Budget) ReserveFile(ctx context.Context, size int64) (release func(), err error) {
	share := min(size, b.size/4)
	if err := b.files.Acquire(ctx, share); err != nil {
		return nil, err
	}
	b.account(size)
	return func() {
		b.account(-size)
		b.files.Release(share)
	}, nil
}
