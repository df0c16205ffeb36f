//go:build unix

package simd

import (
	"math"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// yard hands out seeded slices that touch a forbidden page, and remembers their values.
type yard struct {
	*rand.Rand
	t *testing.T
	// atEnd says which end of each slice touches its page.
	atEnd bool
	lots  *[][]byte
	reads []func() []float64
}

// lotSize is the room for one slice, with a forbidden page on either side.
const lotSize = 1 << 18

func (y *yard) lot() []byte {
	if len(*y.lots) == len(y.reads) {
		page := os.Getpagesize()
		all, err := unix.Mmap(-1, 0, lotSize+2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
		for _, at := range []int{0, page + lotSize} {
			if err == nil {
				err = unix.Mprotect(all[at:at+page], unix.PROT_NONE)
			}
		}
		if err != nil {
			y.t.Fatal(err)
		}
		y.t.Cleanup(func() { _ = unix.Munmap(all) })
		*y.lots = append(*y.lots, all[page:][:lotSize])
	}
	return (*y.lots)[len(y.reads)]
}

// fenced returns n whole numbers from low to high.
func fenced[T uint8 | int16 | uint16 | int32 | uint32 | float32](y *yard, n, low, high int) []T {
	lot := y.lot()
	room := unsafe.Slice((*T)(unsafe.Pointer(&lot[0])), lotSize/unsafe.Sizeof(T(0)))
	values := room[:n:n]
	if y.atEnd {
		values = room[len(room)-n:]
	}
	for i := range values {
		values[i] = T(low + y.IntN(high-low+1))
	}
	y.reads = append(y.reads, func() (all []float64) {
		for _, v := range values {
			all = append(all, float64(v))
		}
		return all
	})
	return values
}

// recast views a slice as one of arrays or of wider numbers.
func recast[To, From any](values []From) []To {
	count := uintptr(len(values)) * unsafe.Sizeof(*new(From)) / unsafe.Sizeof(*new(To))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), count)
}

func (y *yard) floats(n int) []float32    { return fenced[float32](y, n, -20, 20) }
func (y *yard) positives(n int) []float32 { return fenced[float32](y, n, 1, 99) }
func (y *yard) bytes(n int) []uint8       { return fenced[uint8](y, n, 0, 255) }
func (y *yard) matrix(rows, cols int) Matrix {
	return AsMatrix(y.floats(rows*cols), rows, cols)
}

func (y *yard) shorts(n int) []int16 { return fenced[int16](y, n, -2000, 2000) }

// one returns a value of seeded floats, such as an array.
func one[T any](y *yard) *T { return &recast[T](y.floats(int(unsafe.Sizeof(*new(T)) / 4)))[0] }

// note keeps numbers that a kernel returned, so that they are compared too.
func note[T ~int | ~int32 | ~float32](y *yard, values ...T) {
	for i, slots := 0, y.floats(len(values)); i < len(values); i++ {
		slots[i] = float32(values[i])
	}
}

// either returns a matrix that is transposed half of the time.
func (y *yard) either(rows, cols int) Matrix {
	if y.IntN(2) == 0 {
		return y.matrix(cols, rows).T()
	}
	return y.matrix(rows, cols)
}

func TestKernelsStayInTheirSlicesAndAgreeWithTheirTwins(t *testing.T) {
	for name, call := range fencedCalls {
		t.Run(name, func(t *testing.T) {
			debug.SetPanicOnFault(true)
			var lots [][]byte
			run := func(n int, atEnd bool) (values []float64) {
				y := yard{Rand: rand.New(rand.NewPCG(uint64(n), 1)), t: t, atEnd: atEnd, lots: &lots}
				call(&y, n)
				for _, read := range y.reads {
					values = append(values, read()...)
				}
				return values
			}
			for n := 1; n < 300; n += 1 + n/70*28 {
				var want []float64
				plainly(func() { want = run(n, true) })
				for _, atEnd := range []bool{false, true} {
					for i, got := range run(n, atEnd) {
						if !(math.Abs(got-want[i]) <= max(roundings[name], 1e-4)) {
							t.Fatalf("size %d: value %d of all slices is %v, and %v in plain Go", n, i, got, want[i])
						}
					}
				}
			}
		})
	}
}
