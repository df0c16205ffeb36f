// Command pixels generates the kernels that turn a file's rows into planes. Each
// works on whole vectors; the callers deal with what is left.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

func main() {
	ConstraintExpr("!purego")
	splitTriples()
	toYCbCr()
	paeth()
	Generate()
}

func splitTriples() {
	// A mask for each channel and each of three vectors picks the channel's bytes from that vector.
	masks := GLOBL("tripleMasks", RODATA|NOPTR)
	for i := range 9 * 16 {
		channel, vector, pixel := i/48, i/16%3, i%16
		pick := U8(0x80)
		if from := 3*pixel + channel; from/16 == vector {
			pick = U8(from % 16)
		}
		DATA(i, pick)
	}
	emit.Kernel("splitTriplesAsm", "func(a, b, c, triples *uint8, n int)")
	planes, triples := []Register{emit.Argument("a"), emit.Argument("b"), emit.Argument("c")}, emit.Argument("triples")
	emit.Each(emit.Argument("n"), 16, func(i Register) {
		in := []VecVirtual{XMM(), XMM(), XMM()}
		for k, v := range in {
			VMOVDQU(Mem{Base: triples, Disp: 16 * k}, v)
		}
		for channel, plane := range planes {
			picked := []VecVirtual{XMM(), XMM(), XMM()}
			for k, v := range in {
				VPSHUFB(masks.Offset(48*channel+16*k), v, picked[k])
			}
			VPOR(picked[1], picked[0], picked[0])
			VPOR(picked[2], picked[0], picked[0])
			VMOVDQU(picked[0], emit.At(plane, i, 1))
		}
		ADDQ(Imm(48), triples)
	})
}

func toYCbCr() {
	terms := GLOBL("colourTerms", RODATA|NOPTR)
	for i := range 12 {
		for lane := range 8 {
			DATA(32*i+4*lane, U32(uint32(spec.JFIF[i/4][i%4])))
		}
	}
	emit.Kernel("toYCbCrAsm", "func(red, green, blue *uint8, n int)")
	planes := []Register{emit.Argument("red"), emit.Argument("green"), emit.Argument("blue")}
	emit.Each(emit.Argument("n"), 8, func(i Register) {
		in := []VecVirtual{YMM(), YMM(), YMM()}
		for k, v := range in {
			VPMOVZXBD(emit.At(planes[k], i, 1), v)
		}
		for result, plane := range planes {
			sum, part := YMM(), YMM()
			VMOVDQU(terms.Offset(128*result+96), sum)
			for k, v := range in {
				VPMULLD(terms.Offset(128*result+32*k), v, part)
				VPADDD(part, sum, sum)
			}
			VPSRAD(Imm(16), sum, sum)
			VEXTRACTI128(Imm(1), sum, part.AsX())
			VPACKUSDW(part.AsX(), sum.AsX(), sum.AsX())
			VPACKUSWB(sum.AsX(), sum.AsX(), sum.AsX())
			VMOVQ(sum.AsX(), emit.At(plane, i, 1))
		}
	})
}

// paeth takes one pixel of 3 or 4 bytes at a time, and reads 4.
func paeth() {
	emit.Kernel("paethAsm", "func(row, above *uint8, n, size int)")
	row, above, size, ends := emit.Argument("row"), emit.Argument("above"), emit.Argument("size"), GP64()
	LEAQ(Mem{Base: row, Index: size, Scale: 1, Disp: -2}, ends)
	MOVQ(size, RCX)
	SUBQ(Imm(2), RCX)
	SHLQ(Imm(3), RCX)
	left, corner := XMM(), XMM()
	VPXOR(left, left, left)
	VPXOR(corner, corner, corner)
	i, n := GP64(), emit.Argument("n")
	XORQ(i, i)
	Label("pixel")
	up, own, toLeft, toUp, toCorner, guess := XMM(), XMM(), XMM(), XMM(), XMM(), XMM()
	VMOVD(emit.At(above, i, 1), up)
	VMOVD(emit.At(row, i, 1), own)
	VPMOVZXBW(up, up)
	VPMOVZXBW(own, own)
	VPSUBW(corner, up, toLeft)
	VPSUBW(corner, left, toUp)
	VPADDW(toLeft, toUp, toCorner)
	for _, v := range []VecVirtual{toLeft, toUp, toCorner} {
		VPABSW(v, v)
	}
	VPCMPGTW(toCorner, toUp, guess)
	VPBLENDVB(guess, corner, up, guess)
	VPMINSW(toCorner, toUp, toUp)
	VPCMPGTW(toUp, toLeft, toLeft)
	VPBLENDVB(toLeft, guess, left, guess)
	VPADDB(own, guess, left)
	VMOVDQA(up, corner)
	// The pixel's first two bytes and its last two, so that the next one is left alone.
	bytes := GP32()
	VPACKUSWB(left, left, own)
	VMOVD(own, bytes)
	MOVW(bytes.As16(), emit.At(row, i, 1))
	SHRL(CL, bytes)
	MOVW(bytes.As16(), emit.At(ends, i, 1))
	ADDQ(size, i)
	CMPQ(i, n)
	JL(LabelRef("pixel"))
	RET()
}
