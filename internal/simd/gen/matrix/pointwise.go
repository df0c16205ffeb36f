package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachVector emits a kernel that runs body on every whole vector of the named
// slices. The first one gives the length.
func eachVector(slices []string, body func(at []Mem)) {
	Pragma("noescape")
	var pointers []reg.Register
	var at []Mem
	for _, name := range slices {
		p := Load(Param(name).Base(), GP64())
		pointers, at = append(pointers, p), append(at, Mem{Base: p})
	}
	sweep(Load(Param(slices[0]).Len(), GP64()), 8, pointers, func() { body(at) })
	VZEROUPPER()
	RET()
}

// spread broadcasts from memory, as Load's MOVSS would stall among YMM instructions.
func spread(name string) reg.VecVirtual {
	parameter, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := YMM()
	VBROADCASTSS(parameter.Addr, v)
	return v
}

func loaded(from Mem) reg.VecVirtual {
	v := YMM()
	VMOVUPS(from, v)
	return v
}

func pointwise() {
	TEXT("addProductsAVX2", NOSPLIT, "func(dst, a, b []float32)")
	eachVector([]string{"dst", "a", "b"}, func(at []Mem) {
		sum := loaded(at[0])
		VFMADD231PS(at[2], loaded(at[1]), sum)
		VMOVUPS(sum, at[0])
	})

	TEXT("affineAVX2", NOSPLIT, "func(dst, src []float32, gain, bias float32)")
	gain, bias := spread("gain"), spread("bias")
	eachVector([]string{"dst", "src"}, func(at []Mem) {
		v := loaded(at[1])
		VFMADD213PS(bias, gain, v)
		VMOVUPS(v, at[0])
	})

	TEXT("rootsAVX2", NOSPLIT, "func(dst, src []float32, offset float32)")
	offset := spread("offset")
	eachVector([]string{"dst", "src"}, func(at []Mem) {
		v := YMM()
		VADDPS(at[1], offset, v)
		VSQRTPS(v, v)
		VMOVUPS(v, at[0])
	})

	TEXT("inverseRootsAVX2", NOSPLIT, "func(dst, src []float32, one float32)")
	one := spread("one")
	eachVector([]string{"dst", "src"}, func(at []Mem) {
		v := YMM()
		VSQRTPS(at[1], v)
		VDIVPS(v, one, v)
		VMOVUPS(v, at[0])
	})

	TEXT("keepLeastAVX2", NOSPLIT, "func(dst, src []float32)")
	eachVector([]string{"dst", "src"}, func(at []Mem) {
		v := loaded(at[0])
		VMINPS(at[1], v, v)
		VMOVUPS(v, at[0])
	})

	TEXT("addRectifiedAVX2", NOSPLIT, "func(above, below, a, b []float32, weight float32)")
	weight := spread("weight")
	eachVector([]string{"above", "below", "a", "b"}, func(at []Mem) {
		a, b, top := loaded(at[2]), loaded(at[3]), YMM()
		VMAXPS(a, b, top)
		for i, other := range []reg.VecVirtual{b, a} {
			VSUBPS(other, top, other)
			VFMADD213PS(at[i], weight, other)
			VMOVUPS(other, at[i])
		}
	})
}

func multiplyRows() {
	TEXT("multiplyRowsAVX2", NOSPLIT, "func(dst, src, factors *float32, dstRow, rows, cols int)")
	Doc("multiplyRowsAVX2 takes at least one row, and whole vectors of columns.")
	Pragma("noescape")
	dst, src, factors := argument("dst"), argument("src"), argument("factors")
	dstRow, rows, width, at := bytesOf("dstRow"), argument("rows"), bytesOf("cols"), GP64()
	Label("row")
	XORQ(at, at)
	Label("vector")
	v := loaded(Mem{Base: src, Index: at, Scale: 1})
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
	TEXT("transpose8AVX2", NOSPLIT, "func(dst, src *float32, dstRow, srcRow int)")
	Doc("transpose8AVX2 transposes a block of 8 × 8.")
	Pragma("noescape")
	dst, src, dstRow, srcRow := argument("dst"), argument("src"), bytesOf("dstRow"), bytesOf("srcRow")
	var rows, next [8]reg.VecVirtual
	for i := range rows {
		rows[i] = loaded(Mem{Base: src})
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
