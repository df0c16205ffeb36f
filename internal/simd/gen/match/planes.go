package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

// dominoes makes four at a time, from eight pixels of each row.
func dominoes() {
	picks := GLOBL("dominoPicks", RODATA|NOPTR)
	for i := range 32 {
		DATA(i, U8(i/8+i%4+i%8/4*8))
	}
	emit.Kernel("dominoesAsm", "func(dst *uint64, upper, lower *uint8, n int)")
	dst, upper, lower := emit.Argument("dst"), emit.Argument("upper"), emit.Argument("lower")
	emit.Each(emit.Argument("n"), 4, func(i Register) {
		a, b := YMM(), YMM()
		VPBROADCASTQ(Mem{Base: upper, Index: i, Scale: 1}, a)
		VPBROADCASTQ(Mem{Base: lower, Index: i, Scale: 1}, b)
		VPBLENDD(Imm(0b11001100), b, a, a)
		VPSHUFB(picks, a, a)
		VMOVDQU(a, Mem{Base: dst, Index: i, Scale: 8})
	})
}

func meansAndGrain() {
	emit.Kernel("meansAndGrainAsm", "func(means, grain, above, row, below *uint8, n int)")
	means, grain, above, row, below := emit.Argument("means"), emit.Argument("grain"), emit.Argument("above"), emit.Argument("row"), emit.Argument("below")
	const inBothHalves, third = 0x10001, 1<<15/3 + 1
	two, thirds, middle := emit.Filled(2*inBothHalves), emit.Filled(third*inBothHalves), emit.Filled(128*inBothHalves)
	emit.Each(emit.Argument("n"), 16, func(i Register) {
		load := func(from Register, dx int) VecVirtual {
			v := YMM()
			VPMOVZXBW(Mem{Base: from, Index: i, Scale: 1, Disp: dx}, v)
			return v
		}
		store := func(to Register, v VecVirtual) {
			upper := XMM()
			VEXTRACTI128(Imm(1), v, upper)
			VPACKUSWB(upper, v.AsX(), upper)
			VMOVDQU(upper, Mem{Base: to, Index: i, Scale: 1})
		}
		own, four := load(row, 0), load(row, 1)
		for _, v := range []VecVirtual{own, load(below, 0), load(below, 1)} {
			VPADDW(v, four, four)
		}
		excess := YMM()
		VPSLLW(Imm(3), own, excess)
		VPADDW(own, excess, excess)
		for _, v := range []VecVirtual{four, load(above, -1), load(above, 0), load(above, 1), load(row, -1), load(below, -1)} {
			VPSUBW(v, excess, excess)
		}
		VPMULHRSW(thirds, excess, excess)
		VPADDW(middle, excess, excess)
		store(grain, excess)

		VPADDW(two, four, four)
		VPSRLW(Imm(2), four, four)
		store(means, four)
	})
}
