package a64

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
)

func log2(n int) int { return bits.TrailingZeros(uint(n)) }

// At addresses the bytes that lie offset past the register's address.
func (r R) At(offset int) string { return fmt.Sprintf("%d(%v)", offset, r) }

// Plus addresses the sum of two registers. Go's assembler allows it for up to 8 bytes.
func (r R) Plus(index R) string { return fmt.Sprintf("(%v)(%v)", r, index) }

// Move names the instruction that loads or stores the first 4, 8 or 16 bytes of a
// vector. A load clears the rest.
func Move(size int) string { return map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}[size] }

func pair(a, b V) string { return fmt.Sprintf("(%v, %v)", a, b) }

// Load fills the vectors from consecutive memory, and returns them.
func Load(from R, offset int, vs ...V) []V {
	for rest := vs; len(rest) > 0; {
		if len(rest) >= 2 && offset%16 == 0 {
			Op("FLDPQ", pair(rest[0], rest[1]), from.At(offset))
			rest, offset = rest[2:], offset+32
		} else {
			Op("FMOVQ", rest[0], from.At(offset))
			rest, offset = rest[1:], offset+16
		}
	}
	return vs
}

// Loaded returns n new vectors from consecutive memory.
func Loaded(from R, offset, n int) []V { return Load(from, offset, NewVs(n)...) }

// Store writes the vectors to consecutive memory.
func Store(to R, offset int, vs ...V) {
	for ; len(vs) >= 2; vs, offset = vs[2:], offset+32 {
		Op("FSTPQ", to.At(offset), pair(vs[0], vs[1]))
	}
	if len(vs) == 1 {
		Op("FMOVQ", to.At(offset), vs[0])
	}
}

// Part returns a new vector with 4, 8 or 16 bytes from an address.
func Part(size int, address string) V {
	v := NewV()
	Op(Move(size), v, address)
	return v
}

// Lane names one lane of a vector for Op, as in Op("VMOV", r, v.Lane(S4, 3)).
func (v V) Lane(s Shape, i int) string { return fmt.Sprintf("V%d.%c[%d]", int(v), "BHSD"[s.size], i) }

// As names a whole vector for Op.
func (v V) As(s Shape) string { return fmt.Sprintf("V%d.%c%d", int(v), "BHSD"[s.size], s.lanes()) }

// List names vectors that follow each other for Op, as in Op("VLD3", List(B16, a, b, c), r.At(0)).
func List(s Shape, vs ...V) string {
	var names []string
	for _, v := range vs {
		names = append(names, v.As(s))
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// Replicated returns a new vector with the element at an address in every lane.
func Replicated(s Shape, from R, offset int) V {
	v := NewV()
	Scope(func() {
		if offset != 0 {
			from = Made("ADD", from, offset)
		}
		Op("VLD1R", List(s, v), from.At(0))
	})
	return v
}

// Splat returns a new vector with a register's value, or a number, in every lane.
func Splat(s Shape, value any) V {
	v := NewV()
	Scope(func() {
		if _, ok := value.(R); !ok {
			value = Copy(value)
		}
		Op("VDUP", v.As(s), value)
	})
	return v
}

// Float returns a new vector with a constant in every lane.
func Float(value float32) V { return Splat(S4, int(math.Float32bits(value))) }

// Constant returns a new vector whose lane i holds lane(i).
func Constant(s Shape, lane func(i int) int) V {
	var halves [2]uint64
	for i, width := 0, 8<<s.size; i < s.lanes(); i++ {
		halves[i*width/64] |= uint64(lane(i)) & (1<<width - 1) << (i * width % 64)
	}
	v := NewV()
	Op("VMOVQ", fmt.Sprintf("V%d", int(v)), fmt.Sprintf("$%#016x", halves[1]), fmt.Sprintf("$%#016x", halves[0]))
	return v
}

// Zeros returns n new vectors of zeros.
func Zeros(n int) []V {
	vs := NewVs(n)
	for _, v := range vs {
		Op("VMOVI", v.As(B16), 0)
	}
	return vs
}
