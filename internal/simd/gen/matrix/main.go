// Command matrix generates the kernels of matrix.go.
package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/pentimento/pentimento/internal/simd/gen/emit"
)

// tileRows rows of two vectors fill twelve of the sixteen registers.
const tileRows = 6

func main() {
	ConstraintExpr("!purego")
	panel("mulWideAsm", "8 to 16 columns, as two vectors that may overlap", true)
	panel("mulNarrowAsm", "1 to 7 columns, as one masked vector", false)
	total("dotAsm", "x", "y")
	total("sumAsm", "x")
	axpy()
	transpose()
	multiplyRows()
	Generate()
}

// bytesOf loads a count of floats as a count of bytes.
func bytesOf(name string) reg.Register {
	r := emit.Argument(name)
	SHLQ(Imm(2), r)
	return r
}

func panel(name, what string, wide bool) {
	emit.Kernel(name, "func(c, a, b *float32, cRow, aRow, aCol, bRow, rows, depth, width int, add bool)")
	Doc(name + " multiplies a panel of " + what + ".")
	c, a := emit.Argument("c"), emit.Argument("a")
	cRow, aRow, aCol, bRow := bytesOf("cRow"), bytesOf("aRow"), bytesOf("aCol"), bytesOf("bRow")
	rows, second := emit.Argument("rows"), bytesOf("width")
	var mask reg.VecVirtual
	vectors := 2
	if wide {
		SUBQ(Imm(32), second)
	} else {
		vectors, mask = 1, YMM()
		table := GLOBL("matrixMask", RODATA|NOPTR)
		for i := range 16 {
			DATA(4*i, U32(0xffffffff*uint32(1-i/8)))
		}
		end := GP64()
		LEAQ(table.Offset(32), end)
		SUBQ(second, end)
		VMOVUPS(Mem{Base: end}, mask)
	}
	at := func(base reg.Register, v int) Mem {
		if v == 0 {
			return Mem{Base: base}
		}
		return Mem{Base: base, Index: second, Scale: 1}
	}
	load := func(from Mem, to reg.VecVirtual) {
		if wide {
			VMOVUPS(from, to)
		} else {
			VMASKMOVPS(from, mask, to)
		}
	}
	for height := tileRows; height > 0; height-- {
		label := func(part string) string { return fmt.Sprint(part, height) }
		Label(label("tile"))
		CMPQ(rows, Imm(uint64(height)))
		JL(LabelRef(fmt.Sprint("tile", height-1)))
		if height == tileRows {
			// Two rows alone would wait on their own sums, so 8 go as 4 and 4.
			CMPQ(rows, Imm(8))
			JE(LabelRef("tile4"))
		}
		sums := emit.Zeros(height * vectors)
		add := GP8()
		Load(Param("add"), add)
		TESTB(add, add)
		JZ(LabelRef(label("start")))
		row := GP64()
		MOVQ(c, row)
		for i, sum := range sums {
			load(at(row, i%vectors), sum)
			if i%vectors == vectors-1 {
				ADDQ(cRow, row)
			}
		}

		Label(label("start"))
		b, depth := emit.Argument("b"), emit.Argument("depth")
		upper, lower := GP64(), GP64()
		MOVQ(a, upper)
		LEAQ(Mem{Base: a, Index: aRow, Scale: 2}, lower)
		ADDQ(aRow, lower)
		for range height {
			ADDQ(aRow, a)
		}
		Label(label("step"))
		right := []reg.VecVirtual{YMM(), YMM()}[:vectors]
		for v := range right {
			load(at(b, v), right[v])
		}
		for i := range height {
			from := Mem{Base: []reg.Register{upper, lower}[i/3]}
			if i%3 > 0 {
				from.Index, from.Scale = aRow, uint8(i%3)
			}
			left := YMM()
			VBROADCASTSS(from, left)
			for v := range right {
				VFMADD231PS(left, right[v], sums[i*vectors+v])
			}
		}
		ADDQ(aCol, upper)
		ADDQ(aCol, lower)
		ADDQ(bRow, b)
		DECQ(depth)
		JNZ(LabelRef(label("step")))

		for i, sum := range sums {
			if wide {
				VMOVUPS(sum, at(c, i%vectors))
			} else {
				VMASKMOVPS(sum, mask, at(c, 0))
			}
			if i%vectors == vectors-1 {
				ADDQ(cRow, c)
			}
		}
		SUBQ(Imm(uint64(height)), rows)
		JG(LabelRef(label("tile")))
		JMP(LabelRef("tile0"))
	}
	Label("tile0")
	VZEROUPPER()
	RET()
}

// sweep emits a loop that runs body while n has at least step floats left.
func sweep(n reg.Register, step int, pointers []reg.Register, body func()) {
	top, end := fmt.Sprint("by", step), fmt.Sprint("after", step)
	Label(top)
	CMPQ(n, Imm(uint64(step)))
	JL(LabelRef(end))
	body()
	for _, p := range pointers {
		ADDQ(U32(4*step), p)
	}
	SUBQ(Imm(uint64(step)), n)
	JMP(LabelRef(top))
	Label(end)
}

// total emits the sum of one slice, or of the products of two.
func total(name string, slices ...string) {
	emit.Kernel(name, "func("+strings.Join(slices, ", ")+" []float32) float32")
	var from []reg.Register
	for _, slice := range slices {
		from = append(from, emit.Base(slice))
	}
	n := emit.Length("x")
	sums := emit.Zeros(4)
	for _, vectors := range []int{4, 1} {
		sweep(n, 8*vectors, from, func() {
			for i, sum := range sums[:vectors] {
				if x := (Mem{Base: from[0], Disp: 32 * i}); len(from) == 1 {
					VADDPS(x, sum, sum)
				} else {
					VFMADD231PS(Mem{Base: from[1], Disp: 32 * i}, emit.Loaded(x), sum)
				}
			}
		})
	}
	VADDPS(sums[1], sums[0], sums[0])
	VADDPS(sums[3], sums[2], sums[2])
	VADDPS(sums[2], sums[0], sums[0])
	total := XMM()
	VEXTRACTF128(Imm(1), sums[0], total)
	VADDPS(sums[0].AsX(), total, total)
	VHADDPS(total, total, total)
	VHADDPS(total, total, total)
	sweep(n, 1, from, func() {
		v := XMM()
		if VMOVSS(Mem{Base: from[0]}, v); len(from) == 1 {
			VADDSS(v, total, total)
		} else {
			VFMADD231SS(Mem{Base: from[1]}, v, total)
		}
	})
	VZEROUPPER()
	Store(total, ReturnIndex(0))
	RET()
}

func axpy() {
	emit.Kernel("axpyAsm", "func(y []float32, a float32, x []float32)")
	x, y := emit.Base("x"), emit.Base("y")
	n := emit.Length("y")
	a := emit.Broadcast("a")
	for _, vectors := range []int{4, 1} {
		sweep(n, 8*vectors, []reg.Register{x, y}, func() {
			for i := range vectors {
				v := YMM()
				VMOVUPS(Mem{Base: y, Disp: 32 * i}, v)
				VFMADD231PS(Mem{Base: x, Disp: 32 * i}, a, v)
				VMOVUPS(v, Mem{Base: y, Disp: 32 * i})
			}
		})
	}
	sweep(n, 1, []reg.Register{x, y}, func() {
		v := XMM()
		VMOVSS(Mem{Base: y}, v)
		VFMADD231SS(Mem{Base: x}, a.AsX(), v)
		VMOVSS(v, Mem{Base: y})
	})
	VZEROUPPER()
	RET()
}
