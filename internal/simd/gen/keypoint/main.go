// Command keypoint generates the kernels that find, describe and match keypoints.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

var constants = map[float32]Mem{}

func main() {
	ConstraintExpr("!purego")
	pool()
	extrema()
	polar()
	spread()
	byteDistances()
	below()
	Generate()
}

// arctangent is an odd polynomial for atan(x)/2π on [0, 1], good to 1e-4.
var arctangent = []float32{0.9953548 / (2 * math.Pi), -0.2886902 / (2 * math.Pi), 0.0793331 / (2 * math.Pi)}

var bins, sign Mem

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
	for _, c := range append([]float32{1e-20, 0.25, 0.5, 1, 8}, arctangent...) {
		constants[c] = vector(func(int) uint32 { return math.Float32bits(c) })
	}
	bins = vector(func(i int) uint32 { return math.Float32bits(float32(i)) })
	sign = vector(func(int) uint32 { return 1 << 31 })
}

const lessThan = 1

func extrema() {
	emit.Kernel("extremaAVX2", "func(marks []uint8, above, row, below []float32, floor float32)")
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
	emit.Kernel("polarAVX2", "func(length, turn, xs, ys []float32)")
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
		angle := emit.Loaded(constants[arctangent[2]])
		VFMADD213PS(constants[arctangent[1]], u, angle)
		VFMADD213PS(constants[arctangent[0]], u, angle)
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

func spread() {
	emit.Kernel("spreadAVX2", "func(dst, length, turn []float32)")
	dst, length, turn := emit.Base("dst"), emit.Base("length"), emit.Base("turn")
	centres, signs, one, eight, zero := emit.Loaded(bins), emit.Loaded(sign), emit.Loaded(constants[1]), emit.Loaded(constants[8]), YMM()
	VXORPS(zero, zero, zero)
	emit.Each(emit.Length("length"), 1, func(i Register) {
		distance, around, weight := YMM(), YMM(), YMM()
		VBROADCASTSS(Mem{Base: turn, Index: i, Scale: 4}, distance)
		VBROADCASTSS(Mem{Base: length, Index: i, Scale: 4}, weight)
		VFMSUB213PS(centres, eight, distance)
		VANDNPS(distance, signs, distance)
		VSUBPS(distance, eight, around)
		VMINPS(around, distance, distance)
		VSUBPS(distance, one, distance)
		VMAXPS(zero, distance, distance)
		VMULPS(weight, distance, distance)
		VMOVUPS(distance, Mem{Base: dst})
		ADDQ(Imm(32), dst)
	})
}

// byteDistances takes four rows at a time, which share one horizontal sum.
func byteDistances() {
	emit.Kernel("byteDistancesAVX2", "func(dst []int32, query, rows []uint8)")
	dst, query, rows := emit.Base("dst"), emit.Base("query"), emit.Base("rows")
	width, thrice := emit.Length("query"), GP64()
	LEAQ(Mem{Base: width, Index: width, Scale: 2}, thrice)
	emit.Each(emit.Length("dst"), 4, func(i Register) {
		sums, column := [4]VecVirtual{YMM(), YMM(), YMM(), YMM()}, GP64()
		for _, sum := range sums {
			VPXOR(sum, sum, sum)
		}
		XORQ(column, column)
		Label("column")
		q := emit.Loaded(Mem{Base: query, Index: column, Scale: 1})
		for r, row := range []Mem{
			{Base: rows}, {Base: rows, Index: width, Scale: 1}, {Base: rows, Index: width, Scale: 2}, {Base: rows, Index: thrice, Scale: 1},
		} {
			part := YMM()
			VPSADBW(row, q, part)
			VPADDD(part, sums[r], sums[r])
		}
		ADDQ(Imm(32), rows)
		ADDQ(Imm(32), column)
		CMPQ(column, width)
		JL(LabelRef("column"))
		ADDQ(thrice, rows)
		VSHUFPS(Imm(0x88), sums[1], sums[0], sums[0])
		VSHUFPS(Imm(0x88), sums[3], sums[2], sums[2])
		VPHADDD(sums[2], sums[0], sums[0])
		high := XMM()
		VEXTRACTI128(Imm(1), sums[0], high)
		VPADDD(sums[0].AsX(), high, high)
		VMOVDQU(high, Mem{Base: dst, Index: i, Scale: 4})
	})
}

func below() {
	emit.Kernel("belowAVX2", "func(values, bounds *[64]int32, n int, bound int32) uint64")
	values, bounds, i := emit.Argument("values"), emit.Argument("bounds"), emit.Argument("n")
	bound, marks := YMM(), GP64()
	VMOVD(Load(Param("bound"), GP32()), bound.AsX())
	VPBROADCASTD(bound.AsX(), bound)
	XORQ(marks, marks)
	Label("next")
	limit, bits := YMM(), GP64()
	VPMAXSD(Mem{Base: bounds, Index: i, Scale: 4, Disp: -32}, bound, limit)
	VPCMPGTD(Mem{Base: values, Index: i, Scale: 4, Disp: -32}, limit, limit)
	VMOVMSKPS(limit, bits.As32())
	SHLQ(Imm(8), marks)
	ORQ(bits, marks)
	SUBQ(Imm(8), i)
	JG(LabelRef("next"))
	Store(marks, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
