package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

func multiplyRows() {
	emit.Kernel("multiplyRowsAsm", "func(dst, src, factors *float32, dstRow, rows, cols int)")
	Doc("multiplyRowsAsm takes at least one row, and whole vectors of columns.")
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
	emit.Kernel("transpose8Asm", "func(dst, src *float32, dstRow, srcRow int)")
	Doc("transpose8Asm transposes a block of 8 × 8.")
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
