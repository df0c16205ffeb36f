// Command keypoint generates the kernels that find and describe keypoints.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

var constants = map[float32]Mem{}

func main() {
	ConstraintExpr("!purego")
	pool()
	extrema()
	polar()
	Generate()
}

var sign Mem

func pool() {
	table := GLOBL("keypointConstants", RODATA|NOPTR)
	offset := 0
	vector := func(lane func(i int) uint32) Mem {
		start := table.Offset(offset)
		for i := range 8 {
			DATA(offset, U32(lane(i)))
			offset += 4
		}
		return start
	}
	for _, c := range append([]float32{1e-20, 0.25, 0.5, 1}, spec.Arctangent...) {
		constants[c] = vector(func(int) uint32 { return math.Float32bits(c) })
	}
	sign = vector(func(int) uint32 { return 1 << 31 })
}

const lessThan = 1

func extrema() {
	emit.Kernel("extremaAsm", "func(marks []uint8, above, row, below []float32, floor float32)")
	marks, above, row, below := emit.Base("marks"), emit.Base("above"), emit.Base("row"), emit.Base("below")
	floor, ceiling := YMM(), YMM()
	VBROADCASTSS(Load(Param("floor"), XMM()), floor)
	VXORPS(sign, floor, ceiling)
	emit.Each(emit.Length("marks"), 1, func(i Register) {
		high, low := YMM(), YMM()
		VMOVAPS(floor, high)
		VMOVAPS(ceiling, low)
		for _, r := range []Register{above, row, below} {
			for dx := range 3 {
				if r != row || dx != 1 {
					v := emit.Loaded(Mem{Base: r, Disp: 4 * dx})
					VMAXPS(v, high, high)
					VMINPS(v, low, low)
				}
			}
		}
		centre, bits := emit.Loaded(Mem{Base: row, Disp: 4}), GP32()
		VCMPPS(Imm(lessThan), centre, high, high)
		VCMPPS(Imm(lessThan), low, centre, low)
		VORPS(low, high, high)
		VMOVMSKPS(high, bits)
		MOVB(bits.As8(), Mem{Base: marks, Index: i, Scale: 1})
		for _, r := range []Register{above, row, below} {
			ADDQ(Imm(32), r)
		}
	})
}

func polar() {
	emit.Kernel("polarAsm", "func(length, turn, xs, ys []float32)")
	length, turn, xs, ys := emit.Base("length"), emit.Base("turn"), emit.Base("xs"), emit.Base("ys")
	signs := emit.Loaded(sign)
	emit.Each(emit.Length("length"), 8, func(i Register) {
		at := func(r Register) Mem { return Mem{Base: r, Index: i, Scale: 4} }
		x, y, ax, ay, t, u := emit.Loaded(at(xs)), emit.Loaded(at(ys)), YMM(), YMM(), YMM(), YMM()
		VMULPS(x, x, t)
		VFMADD231PS(y, y, t)
		VSQRTPS(t, t)
		VMOVUPS(t, at(length))
		VANDNPS(x, signs, ax)
		VANDNPS(y, signs, ay)
		VMINPS(ax, ay, t)
		VMAXPS(ax, ay, u)
		VADDPS(constants[1e-20], u, u)
		VDIVPS(u, t, t)
		VMULPS(t, t, u)
		angle := emit.Loaded(constants[spec.Arctangent[2]])
		VFMADD213PS(constants[spec.Arctangent[1]], u, angle)
		VFMADD213PS(constants[spec.Arctangent[0]], u, angle)
		VMULPS(t, angle, angle)
		reflect := func(about float32, where VecVirtual) {
			other := emit.Loaded(constants[about])
			VSUBPS(angle, other, other)
			VBLENDVPS(where, other, angle, angle)
		}
		VCMPPS(Imm(lessThan), ay, ax, t)
		reflect(0.25, t)
		reflect(0.5, x)
		reflect(1, y)
		VMOVUPS(angle, at(turn))
	})
}
