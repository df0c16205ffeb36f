// Command pointwise generates the kernels that treat each float on its own.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

// eachVector runs body on every whole vector of the named slices. The first one
// gives the length, and takes what body returns.
func eachVector(slices []string, body func(at []Mem) VecVirtual) {
	var bases []Register
	for _, name := range slices {
		bases = append(bases, emit.Base(name))
	}
	n := emit.Length(slices[0])
	ANDQ(I8(-8), n)
	emit.Each(n, 8, func(i Register) {
		var at []Mem
		for _, base := range bases {
			at = append(at, emit.At(base, i, 4))
		}
		VMOVUPS(body(at), at[0])
	})
}

// apply returns op(a, b).
func apply(op func(...Op), a VecVirtual, b Op) VecVirtual {
	v := YMM()
	op(b, a, v)
	return v
}

func main() {
	ConstraintExpr("!purego")
	triple, pair := []string{"dst", "a", "b"}, []string{"dst", "src"}

	emit.Kernel("subtractAsm", "func(dst, a, b []float32)")
	eachVector(triple, func(at []Mem) VecVirtual { return apply(VSUBPS, emit.Loaded(at[1]), at[2]) })

	emit.Kernel("multiplyAsm", "func(dst, a, b []float32)")
	eachVector(triple, func(at []Mem) VecVirtual { return apply(VMULPS, emit.Loaded(at[1]), at[2]) })

	emit.Kernel("addProductsAsm", "func(dst, a, b []float32)")
	eachVector(triple, func(at []Mem) VecVirtual {
		sum := emit.Loaded(at[0])
		VFMADD231PS(at[2], emit.Loaded(at[1]), sum)
		return sum
	})

	emit.Kernel("affineAsm", "func(dst, src []float32, gain, bias float32)")
	gain, bias := emit.Broadcast("gain"), emit.Broadcast("bias")
	eachVector(pair, func(at []Mem) VecVirtual {
		v := emit.Loaded(at[1])
		VFMADD213PS(bias, gain, v)
		return v
	})

	emit.Kernel("rootsAsm", "func(dst, src []float32, offset float32)")
	offset := emit.Broadcast("offset")
	eachVector(pair, func(at []Mem) VecVirtual {
		v := apply(VADDPS, offset, at[1])
		VSQRTPS(v, v)
		return v
	})

	emit.Kernel("inverseRootsAsm", "func(dst, src []float32, one float32)")
	one := emit.Broadcast("one")
	eachVector(pair, func(at []Mem) VecVirtual {
		v := YMM()
		VSQRTPS(at[1], v)
		return apply(VDIVPS, one, v)
	})

	emit.Kernel("keepLeastAsm", "func(dst, src []float32)")
	eachVector(pair, func(at []Mem) VecVirtual { return apply(VMINPS, emit.Loaded(at[0]), at[1]) })

	emit.Kernel("clampAsm", "func(dst, src []float32, low, high float32)")
	low, high := emit.Broadcast("low"), emit.Broadcast("high")
	eachVector(pair, func(at []Mem) VecVirtual { return apply(VMINPS, high, apply(VMAXPS, low, at[1])) })

	emit.Kernel("gateAsm", "func(dst, by []float32)")
	zero := emit.Zero()
	eachVector([]string{"dst", "by"}, func(at []Mem) VecVirtual {
		const lessThan = 1
		open := YMM()
		VCMPPS(Imm(lessThan), at[1], zero, open)
		VANDPS(at[0], open, open)
		return open
	})

	emit.Kernel("addRectifiedAsm", "func(above, below, a, b []float32, weight float32)")
	weight := emit.Broadcast("weight")
	eachVector([]string{"above", "below", "a", "b"}, func(at []Mem) VecVirtual {
		a, b := emit.Loaded(at[2]), emit.Loaded(at[3])
		top := apply(VMAXPS, b, a)
		above, below := apply(VSUBPS, top, b), apply(VSUBPS, top, a)
		VFMADD213PS(at[0], weight, above)
		VFMADD213PS(at[1], weight, below)
		VMOVUPS(below, at[1])
		return above
	})
	Generate()
}
