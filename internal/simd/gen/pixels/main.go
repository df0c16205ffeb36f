// Command pixels generates the kernels that turn a file's rows into planes. Each
// works on whole vectors; the callers deal with what is left.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	splitTriples()
	toYCbCr()
	paeth()
	Generate()
}

func pointer(name string) Register { return Load(Param(name), GP64()) }

func at(base, i Register) Mem { return Mem{Base: base, Index: i, Scale: 1} }

// each runs body for i = 0, step, ... below the parameter n, which is positive, and returns.
func each(step Op, body func(i Register)) {
	i, n := GP64(), pointer("n")
	XORQ(i, i)
	Label("next")
	body(i)
	ADDQ(step, i)
	CMPQ(i, n)
	JL(LabelRef("next"))
	VZEROUPPER()
	RET()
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
	TEXT("splitTriplesAVX2", NOSPLIT, "func(a, b, c, triples *uint8, n int)")
	Pragma("noescape")
	planes, triples := []Register{pointer("a"), pointer("b"), pointer("c")}, pointer("triples")
	each(Imm(16), func(i Register) {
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
			VMOVDQU(picked[0], at(plane, i))
		}
		ADDQ(Imm(48), triples)
	})
}

func toYCbCr() {
	// For each result, JFIF's weights of red, green and blue and an offset, times 2¹⁶.
	terms := GLOBL("colourTerms", RODATA|NOPTR)
	for i, term := range []int32{19595, 38470, 7471, 1 << 15, -11056, -21712, 32768, 257 << 15, 32768, -27440, -5328, 257 << 15} {
		for lane := range 8 {
			DATA(32*i+4*lane, U32(uint32(term)))
		}
	}
	TEXT("toYCbCrAVX2", NOSPLIT, "func(red, green, blue *uint8, n int)")
	Pragma("noescape")
	planes := []Register{pointer("red"), pointer("green"), pointer("blue")}
	each(Imm(8), func(i Register) {
		in := []VecVirtual{YMM(), YMM(), YMM()}
		for k, v := range in {
			VPMOVZXBD(at(planes[k], i), v)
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
			VMOVQ(sum.AsX(), at(plane, i))
		}
	})
}

// paeth takes one pixel of 3 or 4 bytes at a time, and reads 4.
func paeth() {
	TEXT("paethAVX2", NOSPLIT, "func(row, above *uint8, n, size int)")
	Pragma("noescape")
	row, above, size, ends := pointer("row"), pointer("above"), pointer("size"), GP64()
	LEAQ(Mem{Base: row, Index: size, Scale: 1, Disp: -2}, ends)
	MOVQ(size, RCX)
	SUBQ(Imm(2), RCX)
	SHLQ(Imm(3), RCX)
	left, corner := XMM(), XMM()
	VPXOR(left, left, left)
	VPXOR(corner, corner, corner)
	each(size, func(i Register) {
		up, own, toLeft, toUp, toCorner, guess := XMM(), XMM(), XMM(), XMM(), XMM(), XMM()
		VMOVD(at(above, i), up)
		VMOVD(at(row, i), own)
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
		MOVW(bytes.As16(), at(row, i))
		SHRL(CL, bytes)
		MOVW(bytes.As16(), at(ends, i))
	})
}
