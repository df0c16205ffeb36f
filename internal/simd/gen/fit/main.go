// Command fit generates the kernels that fit one patch of an image to another.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

func main() {
	ConstraintExpr("!purego")
	compareSquares()
	weightedProducts()
	Generate()
}

// totals returns the sums of the lanes of four vectors, which it uses up.
func totals(a, b, c, d VecVirtual) Register {
	high := XMM()
	VHADDPS(b, a, a)
	VHADDPS(d, c, c)
	VHADDPS(c, a, a)
	VEXTRACTF128(Imm(1), a, high)
	VADDPS(a.AsX(), high, high)
	return high
}

func compareSquares() {
	// The constants are the lane to the right of each, and 1/64.
	constants := GLOBL("fitConstants", RODATA|NOPTR)
	for lane := range 8 {
		DATA(4*lane, U32(min(lane+1, 7)))
	}
	DATA(32, F32(1./64))
	emit.Kernel("compareSquaresAsm", "func(sums *[8]float32, a, b *[64]float32, gain, offset float32)")
	out, a, b := emit.Argument("sums"), emit.Argument("a"), emit.Argument("b")
	gain, offset, toRight, sums := emit.Broadcast("gain"), emit.Broadcast("offset"), emit.Loaded(constants), emit.Zeros(6)
	total, misfit, falling, mixed, rising, spread := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]
	var above, aboveRight VecVirtual
	for y := range 8 {
		row, right, left := emit.Loaded(Mem{Base: a, Disp: 32 * y}), YMM(), emit.Loaded(Mem{Base: b, Disp: 32 * y})
		VADDPS(row, total, total)
		VSUBPS(offset, left, left)
		VFNMADD231PS(row, gain, left)
		VFMADD231PS(left, left, misfit)
		VPERMPS(row, toRight, right)
		if y > 0 {
			VSUBPS(above, right, above)
			VSUBPS(aboveRight, row, aboveRight)
			VFMADD231PS(above, above, falling)
			VFMADD231PS(above, aboveRight, mixed)
			VFMADD231PS(aboveRight, aboveRight, rising)
		}
		above, aboveRight = row, right
	}
	for _, v := range []VecVirtual{falling, mixed, rising} {
		VBLENDPS(Imm(0x80), spread, v, v) // the last column has none to its right
	}
	mean, sum := YMM(), totals(total, total, rising, rising)
	VEXTRACTPS(Imm(2), sum, Mem{Base: out, Disp: 16})
	VMULSS(constants.Offset(32), sum, sum)
	VBROADCASTSS(sum, mean)
	for y := range 8 {
		centred := YMM()
		VSUBPS(Mem{Base: a, Disp: 32 * y}, mean, centred)
		VFMADD231PS(centred, centred, spread)
	}
	VMOVUPS(totals(spread, misfit, falling, mixed), Mem{Base: out})
	VZEROUPPER()
	RET()
}

func weightedProducts() {
	emit.Kernel("weightedProductsAsm", "func(sums *[9]float32, a, b, weights []float32, stride int)")
	out, a, b, weights, left := emit.Argument("sums"), emit.Base("a"), emit.Base("b"), emit.Base("weights"), emit.Length("weights")
	stride, sums := emit.Argument("stride"), emit.Zeros(9)
	rows := func(base Register) []Mem {
		return []Mem{{Base: base}, emit.At(base, stride, 4), emit.At(base, stride, 8)}
	}
	Label("next")
	SUBQ(Imm(8), left)
	JL(LabelRef("done"))
	weight := emit.Loaded(Mem{Base: weights})
	var weighted [3]VecVirtual
	for i, row := range rows(a) {
		weighted[i] = YMM()
		VMULPS(row, weight, weighted[i])
	}
	for j, row := range rows(b) {
		other := emit.Loaded(row)
		for i, v := range weighted {
			VFMADD231PS(v, other, sums[3*i+j])
		}
	}
	for _, r := range []Register{a, b, weights} {
		ADDQ(Imm(32), r)
	}
	JMP(LabelRef("next"))
	Label("done")
	VMOVUPS(totals(sums[0], sums[1], sums[2], sums[3]), Mem{Base: out})
	VMOVUPS(totals(sums[4], sums[5], sums[6], sums[7]), Mem{Base: out, Disp: 16})
	last := emit.Zero()
	VMOVSS(totals(sums[8], last, last, last), Mem{Base: out, Disp: 32})
	VZEROUPPER()
	RET()
}
