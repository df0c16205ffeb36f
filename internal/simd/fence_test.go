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
func fenced[T uint8 | int8 | int16 | uint16 | int32 | uint32 | float32](y *yard, n, low, high int) []T {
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

// either returns a matrix that is transposed half of the time.
func (y *yard) either(rows, cols int) Matrix {
	if y.IntN(2) == 0 {
		return y.matrix(cols, rows).T()
	}
	return y.matrix(rows, cols)
}

// fencedCalls use each kernel at a size n of 1 or more. What they return, they leave in a slice.
var fencedCalls = map[string]func(y *yard, n int){
	"Mul":          func(y *yard, n int) { Mul(y.matrix(n%17, n), y.either(n%17, n%5), y.either(n%5, n)) },
	"MulAdd":       func(y *yard, n int) { MulAdd(y.matrix(n, n%19), y.either(n, 9), y.either(9, n%19)) },
	"CopyFrom":     func(y *yard, n int) { y.matrix(n, n%21).CopyFrom(y.either(n, n%21)) },
	"AddOuter":     func(y *yard, n int) { AddOuter(y.floats(n*(n%18)), y.floats(n), y.floats(n%18)) },
	"MultiplyRows": func(y *yard, n int) { MultiplyRows(y.matrix(3, n), y.floats(3*n), y.floats(n)) },
	"Dot":          func(y *yard, n int) { y.floats(1)[0] = Dot(y.floats(n), y.floats(n)) },
	"Sum":          func(y *yard, n int) { y.floats(1)[0] = Sum(y.floats(n)) },
	"Axpy":         func(y *yard, n int) { Axpy(y.floats(n), 3, y.floats(n)) },

	"Subtract":     func(y *yard, n int) { Subtract(y.floats(n), y.floats(n), y.floats(n)) },
	"Multiply":     func(y *yard, n int) { Multiply(y.floats(n), y.floats(n), y.floats(n)) },
	"AddProducts":  func(y *yard, n int) { AddProducts(y.floats(n), y.floats(n), y.floats(n)) },
	"Affine":       func(y *yard, n int) { Affine(y.floats(n), y.floats(n), 2, 3) },
	"Roots":        func(y *yard, n int) { Roots(y.floats(n), y.floats(n), 20) },
	"InverseRoots": func(y *yard, n int) { InverseRoots(y.floats(n), y.positives(n)) },
	"KeepLeast":    func(y *yard, n int) { KeepLeast(y.floats(n), y.floats(n)) },
	"Clamp":        func(y *yard, n int) { Clamp(y.floats(n), y.floats(n), -3, 7) },
	"Gate":         func(y *yard, n int) { Gate(y.floats(n), y.floats(n)) },
	"AddRectified": func(y *yard, n int) { AddRectified(y.floats(n), y.floats(n), y.floats(n), y.floats(n), 2) },

	"Convolve": func(y *yard, n int) { Convolve(y.floats(n), y.floats(n+n%7*3), 3, y.floats(1+n%7)) },
	"Widen":    func(y *yard, n int) { Widen(y.floats(n), y.bytes(n)) },
	"Narrow":   func(y *yard, n int) { Narrow(y.bytes(n), y.floats(n), 9.25, 100) },
	"Evens":    func(y *yard, n int) { Evens(y.floats(n), y.floats(2*n-n%2)) },
	"Sample": func(y *yard, n int) {
		Sample(y.floats(5*n), y.floats(7*5), 7, 5, y.floats(5*n), y.floats(5*n), &[6]float32{0.25, 0.125, 3, -0.125, 0.25, 2})
	},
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
						if !(math.Abs(got-want[i]) <= 1e-4) {
							t.Fatalf("size %d: value %d of all slices is %v, and %v in plain Go", n, i, got, want[i])
						}
					}
				}
			}
		})
	}
}
