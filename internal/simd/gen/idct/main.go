// Command idct generates the kernel that turns JPEG's coefficients into pixels.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

func main() {
	ConstraintExpr("!purego")
	emit.Kernel("blocksToPixelsAsm", "func(pix *uint8, stride int, blocks *[64]int16, n int, steps, waves *[64]float32, middle float32)")
	pix, stride, block, left := emit.Argument("pix"), emit.Argument("stride"), emit.Argument("blocks"), emit.Argument("n")
	steps, waves := emit.Pointer("steps"), emit.Pointer("waves")
	middle, half := emit.Broadcast("middle"), AllocLocal(256)

	Label("block")
	down(half, Mem{Base: block}, steps, waves)
	across(pix, stride, half, waves, middle)
	ADDQ(Imm(8), pix)
	ADDQ(U32(128), block)
	DECQ(left)
	JNZ(LabelRef("block"))
	VZEROUPPER()
	RET()
	Generate()
}

// down dequantises a block and transforms its columns. Opposite rows have the same
// part from the even frequencies, and opposite parts from the odd ones.
func down(half, block, steps, waves Mem) {
	var rows [8]VecVirtual
	for v := range rows {
		rows[v] = YMM()
		VPMOVSXWD(block.Offset(16*v), rows[v])
		VCVTDQ2PS(rows[v], rows[v])
		VMULPS(steps.Offset(32*v), rows[v], rows[v])
	}
	for y := range 4 {
		parts, weight := [2]VecVirtual{YMM(), YMM()}, YMM()
		for v, row := range rows {
			VBROADCASTSS(waves.Offset(32*v+4*y), weight)
			if v < 2 {
				VMULPS(row, weight, parts[v])
			} else {
				VFMADD231PS(row, weight, parts[v%2])
			}
		}
		VADDPS(parts[1], parts[0], weight)
		VMOVUPS(weight, half.Offset(32*y))
		VSUBPS(parts[1], parts[0], weight)
		VMOVUPS(weight, half.Offset(32*(7-y)))
	}
}

// across adds up the waves of each row, and stores it as bytes.
func across(pix, stride Register, half, waves Mem, middle VecVirtual) {
	var loaded [8]VecVirtual
	for u := range loaded {
		loaded[u] = emit.Loaded(waves.Offset(32 * u))
	}
	row := GP64()
	MOVQ(pix, row)
	for y := range 8 {
		sum, weight := YMM(), YMM()
		VMOVAPS(middle, sum)
		for u, wave := range loaded {
			VBROADCASTSS(half.Offset(32*y+4*u), weight)
			VFMADD231PS(wave, weight, sum)
		}
		VCVTTPS2DQ(sum, sum)
		VEXTRACTI128(Imm(1), sum, weight.AsX())
		VPACKSSDW(weight.AsX(), sum.AsX(), sum.AsX())
		VPACKUSWB(sum.AsX(), sum.AsX(), sum.AsX())
		VMOVQ(sum.AsX(), Mem{Base: row})
		ADDQ(stride, row)
	}
}
