// Package emit holds the steps that the generators share.
package emit

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Kernel begins a function that keeps none of its arguments.
func Kernel(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

// Argument loads an integer or a pointer.
func Argument(name string) Register { return Load(Param(name), GP64()) }

// Base loads the address of a slice's first element.
func Base(name string) Register { return Load(Param(name).Base(), GP64()) }

// Length loads the length of a slice.
func Length(name string) Register { return Load(Param(name).Len(), GP64()) }

// Broadcast fills a vector with a float argument. It reads from memory, because
// avo's Load is an SSE instruction, which stalls among AVX ones.
func Broadcast(name string) VecVirtual {
	argument, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return Replicated(argument.Addr)
}

// Replicated returns a vector with the 32 bits at an address in every lane.
func Replicated(from Mem) VecVirtual {
	v := YMM()
	VBROADCASTSS(from, v)
	return v
}

// Splat returns a vector with the 32 bits of a register in every lane.
func Splat(from Register) VecVirtual {
	v := YMM()
	VMOVD(from, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

// Filled returns a vector with the given bits in every lane.
func Filled(bits uint32) VecVirtual {
	r := GP32()
	MOVL(U32(bits), r)
	return Splat(r)
}

// Zero returns a vector of zeros.
func Zero() VecVirtual {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

// Zeros returns n vectors of zeros.
func Zeros(n int) (all []VecVirtual) {
	for range n {
		all = append(all, Zero())
	}
	return all
}

// Pointer loads a pointer, and addresses what it points to.
func Pointer(name string) Mem { return Mem{Base: Argument(name)} }

// At addresses element i of a slice whose elements have size bytes.
func At(slice, i Register, size uint8) Mem { return Mem{Base: slice, Index: i, Scale: size} }

// Loaded returns a vector of the eight floats in memory.
func Loaded(from Mem) VecVirtual {
	v := YMM()
	VMOVUPS(from, v)
	return v
}

// Each runs body for i = 0, step, ... below n, and returns from the kernel.
func Each(n Register, step uint64, body func(i Register)) {
	i := GP64()
	XORQ(i, i)
	Label("next")
	CMPQ(i, n)
	JGE(LabelRef("done"))
	body(i)
	ADDQ(Imm(step), i)
	JMP(LabelRef("next"))
	Label("done")
	VZEROUPPER()
	RET()
}
