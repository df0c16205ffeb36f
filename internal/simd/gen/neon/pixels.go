package neon

import (
	. "github.com/pentimento/pentimento/internal/simd/gen/a64"
	"github.com/pentimento/pentimento/internal/simd/gen/spec"
)

var pixels = map[string]func(){"splitTriples": splitTriples, "toYCbCr": toYCbCr, "paeth": paeth}

func splitTriples() {
	planes, triples := []R{Argument("a"), Argument("b"), Argument("c")}, Argument("triples")
	While(Argument("n"), 16, func() {
		channels := NewVs(3)
		Op("VLD3.P", List(B16, channels...), triples.At(48))
		for c, plane := range planes {
			Store(plane, 0, channels[c])
		}
		Advance(16, planes...)
	})
}

func toYCbCr() {
	var sizes [3][4]V
	for r, row := range spec.JFIF {
		for k, term := range row[:3] {
			sizes[r][k] = Splat(H8, max(term, -term))
		}
		sizes[r][3] = Splat(S4, row[3])
	}
	planes := []R{Argument("red"), Argument("green"), Argument("blue")}
	While(Argument("n"), 8, func() {
		var in [3]V
		for k, plane := range planes {
			in[k] = Part(8, plane.At(0))
			UXTL(B8, in[k], in[k])
		}
		for r, plane := range planes {
			sums := []V{Copied(sizes[r][3]), Copied(sizes[r][3])}
			for k, v := range in {
				add := UMLAL
				if spec.JFIF[r][k] < 0 {
					add = UMLSL
				}
				add(H4, sums[0], v, sizes[r][k])
				add(H8, sums[1], v, sizes[r][k])
			}
			UZP2(H8, sums[0], sums[0], sums[1])
			UQXTN(B8, sums[0], sums[0])
			Op("FMOVD", plane.At(0), sums[0])
		}
		Advance(8, planes...)
	})
}

// paeth takes one pixel of 3 or 4 bytes at a time, and reads 4.
func paeth() {
	row, above, size, n := Argument("row"), Argument("above"), Argument("size"), Argument("n")
	lastTwo, left, corner := Made("SUB", size, 2), Zeros(1)[0], Zeros(1)[0]
	lastBits, next := Made("LSL", lastTwo, 3), NewLabel("pixel").Here()
	up, own := Part(4, above.At(0)), Part(4, row.At(0))
	toLeft, toUp, toCorner, guess := NewV(), NewV(), NewV(), NewV()
	UABD(B8, toLeft, up, corner)
	UABD(B8, toUp, left, corner)
	UADDL(B8, guess, corner, corner)
	UADDL(B8, toCorner, left, up)
	UABD(H8, toCorner, toCorner, guess)
	UQXTN(B8, toCorner, toCorner)
	CMHI(B8, guess, toUp, toCorner)
	BSL(guess, corner, up)
	UMIN(B8, toUp, toUp, toCorner)
	CMHI(B8, toLeft, toLeft, toUp)
	BSL(toLeft, guess, left)
	ADD(B8, left, toLeft, own)
	Op("VMOV", corner.As(B16), up.As(B16))
	// The pixel's first two bytes and its last two, so that the next one is left alone.
	bytes := Made("VMOV", left.Lane(S4, 0))
	Op("MOVH", row.At(0), bytes)
	Op("MOVH", row.Plus(lastTwo), Made("LSR", bytes, lastBits))
	Advance(size, row, above)
	Op("SUBS", n, n, size)
	Op("BGT", next)
}
