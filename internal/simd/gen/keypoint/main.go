// Command keypoint generates the kernels that find, describe and match keypoints.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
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

func base(name string) Register { return Load(Param(name).Base(), GP64()) }

func load(m Mem) VecVirtual {
	v := YMM()
	VMOVUPS(m, v)
	return v
}

// loop runs body for i = 0, step, ... below the length of a parameter, and returns.
func loop(over string, step uint64, body func(i Register)) {
	n, i := Load(Param(over).Len(), GP64()), GP64()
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

const lessThan = 1

func extrema() {
	TEXT("extremaAVX2", NOSPLIT, "func(marks []uint8, above, row, below []float32, floor float32)")
	Pragma("noescape")
	marks, above, row, below := base("marks"), base("above"), base("row"), base("below")
	floor, ceiling := YMM(), YMM()
	VBROADCASTSS(Load(Param("floor"), XMM()), floor)
	VXORPS(sign, floor, ceiling)
	loop("marks", 1, func(i Register) {
		high, low := YMM(), YMM()
		VMOVAPS(floor, high)
		VMOVAPS(ceiling, low)
		for _, r := range []Register{above, row, below} {
			for dx := range 3 {
				if r != row || dx != 1 {
					v := load(Mem{Base: r, Disp: 4 * dx})
					VMAXPS(v, high, high)
					VMINPS(v, low, low)
				}
			}
		}
		centre, bits := load(Mem{Base: row, Disp: 4}), GP32()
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
	TEXT("polarAVX2", NOSPLIT, "func(length, turn, xs, ys []float32)")
	Pragma("noescape")
	length, turn, xs, ys := base("length"), base("turn"), base("xs"), base("ys")
	signs := load(sign)
	loop("length", 8, func(i Register) {
		at := func(r Register) Mem { return Mem{Base: r, Index: i, Scale: 4} }
		x, y, ax, ay, t, u := load(at(xs)), load(at(ys)), YMM(), YMM(), YMM(), YMM()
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
		angle := load(constants[arctangent[2]])
		VFMADD213PS(constants[arctangent[1]], u, angle)
		VFMADD213PS(constants[arctangent[0]], u, angle)
		VMULPS(t, angle, angle)
		reflect := func(about float32, where VecVirtual) {
			other := load(constants[about])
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
	TEXT("spreadAVX2", NOSPLIT, "func(dst, length, turn []float32)")
	Pragma("noescape")
	dst, length, turn := base("dst"), base("length"), base("turn")
	centres, signs, one, eight, zero := load(bins), load(sign), load(constants[1]), load(constants[8]), YMM()
	VXORPS(zero, zero, zero)
	loop("length", 1, func(i Register) {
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
	TEXT("byteDistancesAVX2", NOSPLIT, "func(dst []int32, query, rows []uint8)")
	Pragma("noescape")
	dst, query, rows := base("dst"), base("query"), base("rows")
	width, thrice := Load(Param("query").Len(), GP64()), GP64()
	LEAQ(Mem{Base: width, Index: width, Scale: 2}, thrice)
	loop("dst", 4, func(i Register) {
		sums, column := [4]VecVirtual{YMM(), YMM(), YMM(), YMM()}, GP64()
		for _, sum := range sums {
			VPXOR(sum, sum, sum)
		}
		XORQ(column, column)
		Label("column")
		q := load(Mem{Base: query, Index: column, Scale: 1})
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
	TEXT("belowAVX2", NOSPLIT, "func(values, bounds *[64]int32, n int, bound int32) uint64")
	Pragma("noescape")
	values, bounds, i := Load(Param("values"), GP64()), Load(Param("bounds"), GP64()), Load(Param("n"), GP64())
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
