package a64

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// Shape is how a vector is cut into lanes.
type Shape struct {
	// A lane has 1<<size bytes, and the vector 8<<full.
	size, full uint32
}

// The shapes, by Go's names. In an instruction that widens or narrows, the shape
// is that of the narrow operand: B8 means its lower half, and B16 its upper.
var (
	B8, H4          = Shape{0, 0}, Shape{1, 0}
	B16, H8, S4, D2 = Shape{0, 1}, Shape{1, 1}, Shape{2, 1}, Shape{3, 1}
)

func (s Shape) lanes() int    { return 8 << s.full >> s.size }
func (s Shape) bits() uint32  { return s.full<<30 | s.size<<22 }
func (s Shape) wide() Shape   { return Shape{s.size + 1, 1} }
func (s Shape) of(v V) string { return fmt.Sprintf("v%d.%d%c", int(v), s.lanes(), "bhsd"[s.size]) }
func (s Shape) half() string  { return []string{"", "2"}[s.full] }

func (s Shape) lane(v V, i int) string { return fmt.Sprintf("v%d.%c[%d]", int(v), "bhsd"[s.size], i) }

// word emits an instruction as a number, since Go's assembler knows few on
// vectors. The disassembler, which knows only ARMv8.0, must read it back as meant.
func word(code uint32, d, n, m V, name string, operands ...string) {
	code |= uint32(m)<<16 | uint32(n)<<5 | uint32(d)
	meant := name + " " + strings.Join(operands, ", ")
	read, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, code))
	if err != nil || arm64asm.GNUSyntax(read) != meant {
		panic(fmt.Sprintf("%#08x is %q, not %q (%v)", code, arm64asm.GNUSyntax(read), meant, err))
	}
	fmt.Fprintf(&kernel.text, "\tWORD $%#08x // %s\n", code, meant)
}

// Instructions on four floats.
var (
	FADD, FSUB, FMUL, FDIV = floats("fadd", 0x4e20d400), floats("fsub", 0x4ea0d400), floats("fmul", 0x6e20dc00), floats("fdiv", 0x6e20fc00)
	FMLA, FMLS             = floats("fmla", 0x4e20cc00), floats("fmls", 0x4ea0cc00)
	FMIN, FMAX             = floats("fmin", 0x4ea0f400), floats("fmax", 0x4e20f400)
	FMAXNM                 = floats("fmaxnm", 0x4e20c400)
	FADDP, FMAXP           = floats("faddp", 0x6e20d400), floats("fmaxp", 0x6e20f400)
	FCMGT, FCMGE           = floats("fcmgt", 0x6ea0e400), floats("fcmge", 0x6e20e400)

	FSQRT, FABS, FNEG = float("fsqrt", 0x6ea1f800), float("fabs", 0x4ea0f800), float("fneg", 0x6ea0f800)
	FRINTM, FRINTN    = float("frintm", 0x4e219800), float("frintn", 0x4e218800)
	FCVTZS, FCVTZU    = float("fcvtzs", 0x4ea1b800), float("fcvtzu", 0x6ea1b800)
	FCVTNS, SCVTF     = float("fcvtns", 0x4e21a800), float("scvtf", 0x4e21d800)

	// These take one lane of their last vector for all four.
	FMULLane, FMLALane = floatsByLane("fmul", 0x4f809000), floatsByLane("fmla", 0x4f801000)
)

func floats(name string, code uint32) func(d, a, b V) {
	return func(d, a, b V) { word(code, d, a, b, name, S4.of(d), S4.of(a), S4.of(b)) }
}

func float(name string, code uint32) func(d, a V) {
	return func(d, a V) { word(code, d, a, 0, name, S4.of(d), S4.of(a)) }
}

func floatsByLane(name string, code uint32) func(d, a, b V, i int) {
	return func(d, a, b V, i int) {
		word(code|uint32(i&1<<21|i>>1<<11), d, a, b, name, S4.of(d), S4.of(a), S4.lane(b, i))
	}
}

// Instructions on bits.
var (
	AND, BIC, ORR = bitwise("and", 0x4e201c00), bitwise("bic", 0x4e601c00), bitwise("orr", 0x4ea01c00)
	BSL, BIT      = bitwise("bsl", 0x6e601c00), bitwise("bit", 0x6ea01c00)
)

func bitwise(name string, code uint32) func(d, a, b V) {
	return func(d, a, b V) { word(code, d, a, b, name, B16.of(d), B16.of(a), B16.of(b)) }
}

// Copied returns a new vector with the value of v.
func Copied(v V) V {
	d := NewV()
	Op("VMOV", d.As(B16), v.As(B16))
	return d
}

// EXT sets d to a without its first bytes, followed by as many of b.
func EXT(d, a, b V, bytes int) { Op("VEXT", d.As(B16), a.As(B16), b.As(B16), bytes) }

// TBL sets each byte of d to the byte of the table that picks names.
func TBL(d, table, picks V) { Op("VTBL", d.As(B16), List(B16, table), picks.As(B16)) }

// Instructions on whole numbers, and those that shuffle lanes.
var (
	ADD, SUB, ADDP   = same("add", 0x0e208400), same("sub", 0x2e208400), same("addp", 0x0e20bc00)
	MLA, SQRDMULH    = same("mla", 0x0e209400), same("sqrdmulh", 0x2e20b400)
	SMIN, UMIN, UMAX = same("smin", 0x0e206c00), same("umin", 0x2e206c00), same("umax", 0x2e206400)
	UABD, URHADD     = same("uabd", 0x2e207400), same("urhadd", 0x2e201400)
	SQADD, SSHL      = same("sqadd", 0x0e200c00), same("sshl", 0x0e204400)
	CMEQ, CMGT, CMHI = same("cmeq", 0x2e208c00), same("cmgt", 0x0e203400), same("cmhi", 0x2e203400)
	ZIP1, ZIP2       = same("zip1", 0x0e003800), same("zip2", 0x0e007800)
	UZP1, UZP2       = same("uzp1", 0x0e001800), same("uzp2", 0x0e005800)

	SHL, USHR, SSHR = shift("shl", 0x0f005400, 1), shift("ushr", 0x2f000400, -1), shift("sshr", 0x0f000400, -1)
	ADDV, UMINV     = across("addv", 0x0e31b800), across("uminv", 0x2e31a800)

	UADDL, UABDL, UABAL = long("uaddl", 0x2e200000), long("uabdl", 0x2e207000), long("uabal", 0x2e205000)
	UMULL, UMLAL, UMLSL = long("umull", 0x2e20c000), long("umlal", 0x2e208000), long("umlsl", 0x2e20a000)
	UADDLP, UADALP      = longPairs("uaddlp", 0x2e202800), longPairs("uadalp", 0x2e206800)
	UXTL, SXTL          = extend("uxtl", 0x2f00a400), extend("sxtl", 0x0f00a400)
	UQXTN, SQXTUN       = narrow("uqxtn", 0x2e214800), narrow("sqxtun", 0x2e212800)
)

// ABS sets each lane of d to the magnitude of that of a.
func ABS(s Shape, d, a V) { word(0x0e20b800|s.bits(), d, a, 0, "abs", s.of(d), s.of(a)) }

func same(name string, code uint32) func(s Shape, d, a, b V) {
	return func(s Shape, d, a, b V) { word(code|s.bits(), d, a, b, name, s.of(d), s.of(a), s.of(b)) }
}

func long(name string, code uint32) func(s Shape, d, a, b V) {
	return func(s Shape, d, a, b V) {
		word(code|s.bits(), d, a, b, name+s.half(), s.wide().of(d), s.of(a), s.of(b))
	}
}

func longPairs(name string, code uint32) func(s Shape, d, a V) {
	return func(s Shape, d, a V) { word(code|s.bits(), d, a, 0, name, s.wide().of(d), s.of(a)) }
}

func narrow(name string, code uint32) func(s Shape, d, a V) {
	return func(s Shape, d, a V) { word(code|s.bits(), d, a, 0, name+s.half(), s.of(d), s.wide().of(a)) }
}

// shift counts up from the lane's width for a shift to the left, and down from twice it for one to the right.
func shift(name string, code uint32, way int) func(s Shape, d, a V, by int) {
	return func(s Shape, d, a V, by int) {
		field := 8<<s.size*(3-way)/2 + way*by
		word(code|s.full<<30|uint32(field)<<16, d, a, 0, name, s.of(d), s.of(a), fmt.Sprint("#", by))
	}
}

func extend(name string, code uint32) func(s Shape, d, a V) {
	return func(s Shape, d, a V) {
		word(code|s.full<<30|8<<s.size<<16, d, a, 0, name+s.half(), s.wide().of(d), s.of(a))
	}
}

// across leaves its result in the first lane, and clears the others.
func across(name string, code uint32) func(s Shape, d, a V) {
	return func(s Shape, d, a V) {
		word(code|s.bits(), d, a, 0, name, fmt.Sprintf("%c%d", "bhsd"[s.size], int(d)), s.of(a))
	}
}
