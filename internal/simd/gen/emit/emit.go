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
	v := YMM()
	VBROADCASTSS(argument.Addr, v)
	return v
}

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
