package simd

import (
	"math"
	"slices"
)

// RowLanes is the number that the width of a table's rows must be a multiple of.
const RowLanes = 8

// Quantiser turns vectors into rows of a table, one row for each value. Its
// slices have one entry for each dimension.
type Quantiser struct {
	Origin, Scale, Top []float32
	First              []int32
}

// Rows sets rows[i] to First + round((x[i] - Origin) * Scale), with the rounded
// value kept within [0, Top]. x holds whole vectors. NaN gives First.
func (q Quantiser) Rows(rows []int32, x []float32) {
	dim := len(q.Origin)
	rows, scale, top, first := rows[:len(x)], q.Scale[:dim], q.Top[:dim], q.First[:dim]
	if useAsm && dim >= RowLanes && len(x) >= dim {
		quantiseAsm(&rows[0], &x[0], &q.Origin[0], &scale[0], &top[0], &first[0], dim, len(x)/dim)
		return
	}
	for at := 0; at+dim <= len(x); at += dim {
		for d, v := range x[at : at+dim] {
			rows[at+d] = first[d]
			if level := (v - q.Origin[d]) * scale[d]; level > 0 {
				rows[at+d] += int32(math.RoundToEven(float64(min(level, top[d]))))
			}
		}
	}
}

// rowKernel works on a strip of the columns of a table, for n groups of count rows
// that start stride entries apart.
type rowKernel func(vectors, table *float32, rows *int32, rowBytes, count, stride, n int)

// rowsAtOnce is how many of each group's rows are visited before the next group's. That
// keeps to a part of a large table that the cache can hold.
const rowsAtOnce = 16

// inStrips covers a table's width with kernels for 32, 16 and 8 columns.
func inStrips(kernels [3]rowKernel, vectors, table []float32, rows []int32, width, count int) {
	n := len(rows) / count
	vectors = vectors[:n*width]
	for at, i := 0, 0; n > 0 && at < width; {
		if strip := 4 * RowLanes >> i; at+strip <= width {
			for first := 0; first < count; first += rowsAtOnce {
				kernels[i](&vectors[at], &table[at], &rows[first], 4*width, min(rowsAtOnce, count-first), count, n)
			}
			at += strip
		} else {
			i++
		}
	}
}

// SumRows sets the i-th vector of sums to the sum of the table's rows that the
// i-th group of count entries in rows names. Vectors and rows have width values.
// The caller vouches that every row lies within the table.
func SumRows(sums, table []float32, rows []int32, width, count int) {
	if useAsm {
		clear(sums[:len(rows)/count*width])
		inStrips([3]rowKernel{sumRows32Asm, sumRows16Asm, sumRows8Asm}, sums, table, rows, width, count)
		return
	}
	for i := range len(rows) / count {
		for at := 0; at < width; at += RowLanes {
			var a, b, c, d, e, f, g, h float32
			for _, row := range rows[i*count : (i+1)*count] {
				v := (*[RowLanes]float32)(table[int(row)*width+at:])
				a, b, c, d, e, f, g, h = a+v[0], b+v[1], c+v[2], d+v[3], e+v[4], f+v[5], g+v[6], h+v[7]
			}
			out := sums[i*width+at:][:RowLanes]
			out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = a, b, c, d, e, f, g, h
		}
	}
}

// AddToRows is the transpose of SumRows: it adds the i-th vector of terms to each
// of the table's rows that the i-th group names.
func AddToRows(table, terms []float32, rows []int32, width, count int) {
	if useAsm {
		inStrips([3]rowKernel{addToRows32Asm, addToRows16Asm, addToRows8Asm}, terms, table, rows, width, count)
		return
	}
	for i := range len(rows) / count {
		for k, term := range terms[i*width : (i+1)*width] {
			if term != 0 {
				for _, row := range rows[i*count : (i+1)*count] {
					table[int(row)*width+k] += term
				}
			}
		}
	}
}

// softmaxCutoff is the logarithm of the share below which Softmax gives 0. Such a
// share is lost in a float32 sum, and its products would be slow subnormals.
const softmaxCutoff = -18

// Softmax replaces each vector of width finite values in x by exp(x - peak) / sum,
// and records its largest value in peaks and the sum of exp(x - peak) in sums.
func Softmax(x, peaks, sums []float32, width int) {
	n := len(x) / width
	peaks, sums = peaks[:n], sums[:n]
	if useAsm && n > 0 {
		softmaxAsm(&x[0], &peaks[0], &sums[0], width, n, softmaxCutoff)
		return
	}
	for i := range n {
		vector := x[i*width : (i+1)*width]
		peaks[i], sums[i] = slices.Max(vector), 0
		for k, v := range vector {
			vector[k] = 0
			if v -= peaks[i]; v >= softmaxCutoff {
				vector[k] = float32(math.Exp(float64(v)))
				sums[i] += vector[k]
			}
		}
		for k := range vector {
			vector[k] /= sums[i]
		}
	}
}

// Pick is a group of rows, by the index of its first, with a weight.
type Pick struct {
	First  int32
	Weight float32
}

// GatherQuads adds Weight * table[rows[First+i]] to dst[i], for each pick. The caller
// vouches that every pick lies within rows, and every row within the table.
func GatherQuads(dst, table [][4]float32, rows []int32, picks []Pick) {
	if useAsm && len(picks) > 0 {
		for i := 0; i < len(dst); {
			kernel, count := gatherQuads8Asm, 8
			if i+count > len(dst) {
				kernel, count = gatherQuads1Asm, 1
			}
			kernel(&dst[i][0], &table[0][0], &rows[i], &picks[0].First, len(picks))
			i += count
		}
		return
	}
	for _, pick := range picks {
		for i, row := range rows[pick.First:][:len(dst)] {
			for j, v := range &table[row] {
				dst[i][j] += pick.Weight * v
			}
		}
	}
}
