// Command directions generates the kernels that make histograms of the directions of vectors.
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
	sum()
	pool()
	Generate()
}

// shares returns what a vector gives to a fan: the lesser of its lengths along the two
// edges of each direction, of which the second is the next direction's first.
func shares(x, y VecVirtual, fan [2]VecVirtual, zero VecVirtual) VecVirtual {
	along, next := YMM(), YMM()
	VMULPS(fan[0], x, along)
	VFMADD231PS(fan[1], y, along)
	VPERMILPS(Imm(0x39), along, next)
	VMINPS(next, along, along)
	VMAXPS(zero, along, along)
	return along
}

func loadFan(from Mem) [2]VecVirtual {
	return [2]VecVirtual{emit.Loaded(from), emit.Loaded(from.Offset(32))}
}

func sum() {
	emit.Kernel("sumDirectionsAsm", "func(sums *float32, xs, ys []float32, fans *float32)")
	out, xs, ys, n, table := emit.Argument("sums"), emit.Base("xs"), emit.Base("ys"), emit.Length("xs"), emit.Argument("fans")
	var fans [3][2]VecVirtual
	var sums [3]VecVirtual
	for k := range fans {
		fans[k], sums[k] = loadFan(Mem{Base: table, Disp: 64 * k}), emit.Zero()
	}
	zero := emit.Zero()
	Label("next")
	DECQ(n)
	JL(LabelRef("done"))
	x, y := emit.Replicated(emit.At(xs, n, 4)), emit.Replicated(emit.At(ys, n, 4))
	for k, fan := range fans {
		VADDPS(shares(x, y, fan, zero), sums[k], sums[k])
	}
	JMP(LabelRef("next"))
	Label("done")
	for k, v := range sums {
		VMOVUPS(v, Mem{Base: out, Disp: 32 * k})
	}
	VZEROUPPER()
	RET()
}

// pool sums each row into four cells, and keeps those bands to sum them down the columns.
func pool() {
	TEXT("poolDirectionsAsm", 0, "func(cells, xs, ys, fan, window *float32)")
	Pragma("noescape")
	cells, xs, ys, window := emit.Argument("cells"), emit.Argument("xs"), emit.Argument("ys"), emit.Argument("window")
	fan, zero, bands, band, left := loadFan(emit.Pointer("fan")), emit.Zero(), AllocLocal(spec.PoolSide*4*32), GP64(), GP64()
	weigh := func(value func(i int) VecVirtual, store func(cell int) Mem) {
		var sums [4]VecVirtual
		for i := range spec.PoolSide {
			v := value(i)
			for k := range 2 {
				cell := spec.PoolCell(i) + k
				if cell < 0 || cell > 3 {
					continue
				}
				weight := emit.Replicated(Mem{Base: window, Disp: 4 * (2*i + k)})
				if sums[cell] == nil {
					sums[cell] = weight
					VMULPS(v, weight, weight)
				} else {
					VFMADD231PS(v, weight, sums[cell])
				}
			}
		}
		for cell, v := range sums {
			VMOVUPS(v, store(cell))
		}
	}
	LEAQ(bands, band)
	MOVQ(U32(spec.PoolSide), left)
	Label("row")
	weigh(func(i int) VecVirtual {
		return shares(emit.Replicated(Mem{Base: xs, Disp: 4 * i}), emit.Replicated(Mem{Base: ys, Disp: 4 * i}), fan, zero)
	}, func(cell int) Mem { return Mem{Base: band, Disp: 32 * cell} })
	ADDQ(Imm(4*(spec.PoolSide+1)), xs)
	ADDQ(Imm(4*(spec.PoolSide+1)), ys)
	ADDQ(U32(4*32), band)
	DECQ(left)
	JG(LabelRef("row"))
	for column := range 4 {
		weigh(func(i int) VecVirtual { return emit.Loaded(bands.Offset(32 * (4*i + column))) },
			func(cell int) Mem { return Mem{Base: cells, Disp: 32 * (4*cell + column)} })
	}
	VZEROUPPER()
	RET()
}
