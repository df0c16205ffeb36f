// Package a64 writes Go assembly for arm64, as avo does for amd64. Operands come
// in the order of Arm's manual, with the destination first. A mistake panics.
package a64

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
)

// R is a general register, and V a vector register.
type (
	R int
	V int
)

func (r R) String() string { return fmt.Sprintf("R%d", int(r)) }

// Times returns the register as an operand that is scaled by a power of two.
func (r R) Times(factor int) string { return fmt.Sprintf("%v<<%d", r, log2(factor)) }

// String gives the name by which Go's loads and stores know the register.
func (v V) String() string { return fmt.Sprintf("F%d", int(v)) }

// kernel is the one that is being written.
var kernel struct {
	text              strings.Builder
	signature         *gotypes.Signature
	general, vectors  int
	labels, frameSize int
}

// Assemble returns the text of a kernel, given a signature such as "func(x []float32)".
func Assemble(name, signature string, body func()) string {
	parsed, err := gotypes.ParseSignature(signature)
	if err != nil {
		panic(err)
	}
	kernel.text.Reset()
	kernel.signature, kernel.labels, kernel.frameSize = parsed, 0, 0
	Scope(body)
	Op("RET")
	flags := "NOSPLIT, "
	if kernel.frameSize > 0 {
		flags = ""
	}
	return fmt.Sprintf("\n// func %s%s\nTEXT ·%[1]s(SB), %[3]s$%d-%d\n%s",
		name, strings.TrimPrefix(signature, "func"), flags, kernel.frameSize, parsed.Bytes(), &kernel.text)
}

// Scope runs body, and then frees the registers that it took. Loops and branches do so too.
func Scope(body func()) {
	general, vectors := kernel.general, kernel.vectors
	body()
	kernel.general, kernel.vectors = general, vectors
}

// NewR takes a general register. R18 is the operating system's, and those from R27 on are Go's.
func NewR() R {
	if kernel.general == 18 {
		kernel.general++
	}
	if kernel.general++; kernel.general > 27 {
		panic("out of general registers")
	}
	return R(kernel.general - 1)
}

// NewV takes a vector register.
func NewV() V { return NewVs(1)[0] }

// NewVs takes n vector registers that follow each other.
func NewVs(n int) (vs []V) {
	for range n {
		vs = append(vs, V(kernel.vectors))
		kernel.vectors++
	}
	if kernel.vectors > 32 {
		panic("out of vector registers")
	}
	return vs
}

// Op emits an instruction that Go's assembler knows. An int is an immediate operand.
func Op(name string, operands ...any) {
	var words []string
	for _, operand := range slices.Backward(operands) {
		if n, ok := operand.(int); ok {
			operand = fmt.Sprint("$", n)
		}
		words = append(words, fmt.Sprint(operand))
	}
	fmt.Fprintf(&kernel.text, "\t%s\n", strings.TrimSpace(name+" "+strings.Join(words, ", ")))
}

// Made returns a new register with the result of an instruction.
func Made(name string, sources ...any) R {
	r := NewR()
	Op(name, append([]any{r}, sources...)...)
	return r
}

// Copy returns a new register with a number, or with the value of another register.
func Copy(value any) R { return Made("MOVD", value) }

// Advance adds a number or a register to each of the registers.
func Advance(by any, registers ...R) {
	for _, r := range registers {
		Op("ADD", r, r, by)
	}
}

// Local returns the address of size bytes on the stack.
func Local(size int) R {
	kernel.frameSize += size
	return Copy(fmt.Sprintf("$local-%d(SP)", kernel.frameSize))
}

func resolve(c gotypes.Component) (address string, size int) {
	b, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr.Asm(), int(gotypes.Sizes.Sizeof(b.Type))
}

func parameter(name string) gotypes.Component { return kernel.signature.Params().Lookup(name) }

func fetch(c gotypes.Component) R {
	address, size := resolve(c)
	return Made(map[int]string{1: "MOVBU", 2: "MOVHU", 4: "MOVWU", 8: "MOVD"}[size], address)
}

// Argument loads a pointer, or an integer without extending its sign.
func Argument(name string) R { return fetch(parameter(name)) }

// Scaled loads a count of elements as a count of bytes.
func Scaled(name string, size int) R {
	r := Argument(name)
	Op("LSL", r, r, log2(size))
	return r
}

// Base loads the address of a slice's first element.
func Base(name string) R { return fetch(parameter(name).Base()) }

// Length loads the length of a slice.
func Length(name string) R { return fetch(parameter(name).Len()) }

// Broadcast fills a vector with an argument of 32 bits.
func Broadcast(name string) V {
	v := NewV()
	address, _ := resolve(parameter(name))
	Op("FMOVS", v, address)
	Op("VDUP", v.As(S4), v.Lane(S4, 0))
	return v
}

// Result is where the kernel's result goes.
func Result() string {
	address, _ := resolve(kernel.signature.Results().At(0))
	return address
}
