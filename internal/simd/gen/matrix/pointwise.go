package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

// eachVector emits a kernel that runs body on every whole vector of the named
// slices. The first one gives the length.
func eachVector(slices []string, body func(at []Mem)) {
	Pragma("noescape")
	var pointers []reg.Register
	var at []Mem
	for _, name := range slices {
		p := emit.Base(name)
		pointers, at = append(pointers, p), append(at, Mem{Base: p})
	}
	sweep(emit.Length(slices[0]), 8, pointers, func() { body(at) })
	VZEROUPPER()
	RET()
}

func pointwise() {
	TEXT("addProductsAVX2", NOSPLIT, "func(dst, a, b []float32)")
	eachVector([]string{"dst", "a", "b"}, func(at []Mem) {
		sum := emit.Loaded(at[0])
		VFMADD231PS(at[2], emit.Loaded(at[1]), sum)
		VMOVUPS(sum, at[0])
	})

	TEXT("affineAVX2", NOSPLIT, "func(dst, src []float32, gain, bias float32)")
	gain, bias := emit.Broadcast("gain"), emit.Broadcast("bias")
	eachVector([]string{"dst", "src"}, func(at []Mem) {
		v := emit.Loaded(at[1])
		VFMADD213PS(bias, gain, v)
		VMOVUPS(v, at[0])
	})

	TEXT("rootsAVX2", NOSPLIT, "func(dst, src []float32, offset float32)")
	offset := emit.Broadcast("offset")
	eachVector([]string{"dst", "src"}, func(at []Mem) {
		v := YMM()
		VADDPS(at[1], offset, v)
		VSQRTPS(v, v)
		VMOVUPS(v, at[0])
	})

	TEXT("inverseRootsAVX2", NOSPLIT, "func(dst, src []float32, one float32)")
	one := emit.Broadcast("one")
	eachVector([]string{"dst", "src"}, func(at []Mem) {
		v := YMM()
		VSQRTPS(at[1], v)
		VDIVPS(v, one, v)
		VMOVUPS(v, at[0])
	})

	TEXT("keepLeastAVX2", NOSPLIT, "func(dst, src []float32)")
	eachVector([]string{"dst", "src"}, func(at []Mem) {
		v := emit.Loaded(at[0])
		VMINPS(at[1], v, v)
		VMOVUPS(v, at[0])
	})

	TEXT("addRectifiedAVX2", NOSPLIT, "func(above, below, a, b []float32, weight float32)")
	weight := emit.Broadcast("weight")
	eachVector([]string{"above", "below", "a", "b"}, func(at []Mem) {
		a, b, top := emit.Loaded(at[2]), emit.Loaded(at[3]), YMM()
		VMAXPS(a, b, top)
		for i, other := range []reg.VecVirtual{b, a} {
			VSUBPS(other, top, other)
			VFMADD213PS(at[i], weight, other)
			VMOVUPS(other, at[i])
		}
	})
}

func multiplyRows() {
	emit.Kernel("multiplyRowsAVX2", "func(dst, src, factors *float32, dstRow, rows, cols int)")
	Doc("multiplyRowsAVX2 takes at least one row, and whole vectors of columns.")
	dst, src, factors := emit.Argument("dst"), emit.Argument("src"), emit.Argument("factors")
	dstRow, rows, width, at := bytesOf("dstRow"), emit.Argument("rows"), bytesOf("cols"), GP64()
	Label("row")
	XORQ(at, at)
	Label("vector")
	v := emit.Loaded(Mem{Base: src, Index: at, Scale: 1})
	VMULPS(Mem{Base: factors, Index: at, Scale: 1}, v, v)
	VMOVUPS(v, Mem{Base: dst, Index: at, Scale: 1})
	ADDQ(Imm(32), at)
	CMPQ(at, width)
	JL(LabelRef("vector"))
	ADDQ(width, src)
	ADDQ(dstRow, dst)
	DECQ(rows)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}

func transpose() {
	emit.Kernel("transpose8AVX2", "func(dst, src *float32, dstRow, srcRow int)")
	Doc("transpose8AVX2 transposes a block of 8 × 8.")
	dst, src, dstRow, srcRow := emit.Argument("dst"), emit.Argument("src"), bytesOf("dstRow"), bytesOf("srcRow")
	var rows, next [8]reg.VecVirtual
	for i := range rows {
		rows[i] = emit.Loaded(Mem{Base: src})
		ADDQ(srcRow, src)
	}
	// Two rounds of interleaving transpose each 4 × 4 quarter.
	for range 2 {
		for half := 0; half < 8; half += 4 {
			for i := range 2 {
				low, high := YMM(), YMM()
				VUNPCKLPS(rows[half+i+2], rows[half+i], low)
				VUNPCKHPS(rows[half+i+2], rows[half+i], high)
				next[half+2*i], next[half+2*i+1] = low, high
			}
		}
		rows = next
	}
	for _, halves := range []uint64{0x20, 0x31} {
		for i := range 4 {
			v := YMM()
			VPERM2F128(Imm(halves), rows[i+4], rows[i], v)
			VMOVUPS(v, Mem{Base: dst})
			ADDQ(dstRow, dst)
		}
	}
	VZEROUPPER()
	RET()
}
