package simd

import "sync"

// Matrix is a view of float32 values: copies, slices and transposes share them.
type Matrix struct {
	// Data holds entry (i, j) at Data[i*RowStep+j*ColStep].
	Data             []float32
	Rows, Cols       int
	RowStep, ColStep int
}

// NewMatrix returns a row-major matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return AsMatrix(make([]float32, rows*cols), rows, cols) }

// AsMatrix views the start of data as a row-major matrix.
func AsMatrix(data []float32, rows, cols int) Matrix {
	return Matrix{Data: data[:rows*cols], Rows: rows, Cols: cols, RowStep: cols, ColStep: 1}
}

// T returns the transpose without copying.
func (m Matrix) T() Matrix {
	return Matrix{Data: m.Data, Rows: m.Cols, Cols: m.Rows, RowStep: m.ColStep, ColStep: m.RowStep}
}

// At returns entry (i, j).
func (m Matrix) At(i, j int) float32 { return m.Data[i*m.RowStep+j*m.ColStep] }

// Row returns row i of a matrix that is not transposed.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.RowStep:][:m.Cols:m.Cols] }

// Slice returns the block of rows [top, bottom) and columns [left, right).
func (m Matrix) Slice(top, bottom, left, right int) Matrix {
	m.Data = m.Data[min(top*m.RowStep+left*m.ColStep, len(m.Data)):]
	m.Rows, m.Cols = bottom-top, right-left
	return m
}

// CopyFrom sets m, which is not transposed, to src, which may be. They must
// not overlap.
func (m Matrix) CopyFrom(src Matrix) {
	if useAsm && src.ColStep != 1 && src.RowStep == 1 && min(m.Rows, m.Cols) >= 8 {
		_ = m.Data[(m.Rows-1)*m.RowStep+m.Cols-1]
		_ = src.Data[(m.Cols-1)*src.ColStep+m.Rows-1]
		for top := 0; top < m.Rows; top += 8 {
			for left := 0; left < m.Cols; left += 8 {
				i, j := min(top, m.Rows-8), min(left, m.Cols-8)
				transpose8Asm(&m.Data[i*m.RowStep+j], &src.Data[j*src.ColStep+i], m.RowStep, src.ColStep)
			}
		}
		return
	}
	for i := 0; i < m.Rows && m.Cols > 0; i++ {
		row, from := m.Row(i), src.Data[i*src.RowStep:]
		if src.ColStep == 1 {
			copy(row, from)
			continue
		}
		for j := range row {
			row[j] = from[j*src.ColStep]
		}
	}
}

// Mul sets c = a·b on the calling goroutine; c must not overlap a or b, nor be
// transposed. A transposed a costs nothing, while a transposed b is copied first.
// Products with at least 8 columns are the quickest. Each entry is summed in
// order, so it does not depend on how a caller splits the rows or columns of c.
func Mul(c, a, b Matrix) { multiply(&c, &a, &b, false) }

// MulAdd is like Mul, but adds the product to c.
func MulAdd(c, a, b Matrix) { multiply(&c, &a, &b, true) }

const (
	// A panel of b, blockDepth × panelWidth, stays in the first cache while a
	// block of a, blockRows × blockDepth, stays in the second.
	panelWidth = 16
	blockDepth = 256
	blockRows  = 192
	// Rows of b that lie more than farRows floats apart crowd a few cache sets;
	// copying them together pays once manyRows rows of a use them.
	farRows  = 240
	manyRows = 48
)

var panels = sync.Pool{New: func() any { return new([blockDepth * panelWidth]float32) }}

func multiply(c, a, b *Matrix, add bool) {
	if a.Cols != b.Rows || c.Rows != a.Rows || c.Cols != b.Cols || c.ColStep != 1 {
		panic("simd: the shapes of a product do not agree")
	}
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	if a.Cols == 0 {
		for i := 0; i < c.Rows && !add; i++ {
			clear(c.Row(i))
		}
		return
	}
	// The kernels check no bounds.
	_ = c.Data[(c.Rows-1)*c.RowStep+c.Cols-1]
	_ = a.Data[(a.Rows-1)*a.RowStep+(a.Cols-1)*a.ColStep]
	_ = b.Data[(b.Rows-1)*b.RowStep+(b.Cols-1)*b.ColStep]

	var packed *[blockDepth * panelWidth]float32
	if b.ColStep != 1 || b.RowStep > farRows && c.Rows >= manyRows {
		packed = panels.Get().(*[blockDepth * panelWidth]float32)
		defer panels.Put(packed)
	}
	for k := 0; k < a.Cols; k += blockDepth {
		depth, adding := min(blockDepth, a.Cols-k), add || k > 0
		for i := 0; i < c.Rows; i += blockRows {
			rows, left := min(blockRows, c.Rows-i), a.Data[i*a.RowStep+k*a.ColStep:]
			for j, width := 0, 0; j < c.Cols; j += width {
				width = nextPanel(c.Cols - j)
				out, right, step := c.Data[i*c.RowStep+j:], b.Data[k*b.RowStep+j*b.ColStep:], b.RowStep
				if packed != nil {
					AsMatrix(packed[:], depth, width).CopyFrom(b.Slice(k, k+depth, j, j+width))
					right, step = packed[:], width
				}
				switch {
				case !useAsm:
					mulPanel(out, left, right, c.RowStep, a.RowStep, a.ColStep, step, rows, depth, width, adding)
				case width >= 8:
					mulWideAsm(&out[0], &left[0], &right[0], c.RowStep, a.RowStep, a.ColStep, step, rows, depth, width, adding)
				default:
					mulNarrowAsm(&out[0], &left[0], &right[0], c.RowStep, a.RowStep, a.ColStep, step, rows, depth, width, adding)
				}
			}
		}
	}
}

// nextPanel returns how many of the remaining columns to take, so that no panel
// narrower than a vector is left over.
func nextPanel(remaining int) int {
	if remaining <= panelWidth {
		return remaining
	}
	return min(panelWidth, remaining-8)
}

// AddOuter adds x·yᵀ to the row-major matrix in c. It is MulAdd for a depth of
// one, without the checks that would take as long as the product.
func AddOuter(c, x, y []float32) {
	c = c[:len(x)*len(y)]
	if useAsm && len(x) > 0 && len(y) >= 8 && len(y) <= panelWidth {
		mulWideAsm(&c[0], &x[0], &y[0], len(y), 1, 0, 0, len(x), 1, len(y), true)
		return
	}
	for i, v := range x {
		Axpy(c[i*len(y):][:len(y)], v, y)
	}
}

// MultiplyRows sets entry (i, j) of dst to src[i*dst.Cols+j]·factors[j].
func MultiplyRows(dst Matrix, src, factors []float32) {
	src, factors = src[:dst.Rows*dst.Cols], factors[:dst.Cols]
	if useAsm && len(src) > 0 && dst.Cols%8 == 0 {
		_ = dst.Row(dst.Rows - 1)
		multiplyRowsAsm(&dst.Data[0], &src[0], &factors[0], dst.RowStep, dst.Rows, dst.Cols)
		return
	}
	for i := range dst.Rows {
		Multiply(dst.Row(i), src[i*dst.Cols:], factors)
	}
}

// Dot returns the sum of x[i]·y[i]; y is at least as long as x.
func Dot(x, y []float32) float32 {
	y = y[:len(x)]
	if useAsm {
		return dotAsm(x, y)
	}
	// Four sums do not wait for each other.
	var a, b, c, d float32
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		a, b, c, d = a+x[0]*y[0], b+x[1]*y[1], c+x[2]*y[2], d+x[3]*y[3]
	}
	for i, v := range x {
		a += v * y[i]
	}
	return (a + b) + (c + d)
}

// Sum returns the sum of x, rounded as its Dot with ones would be.
func Sum(x []float32) float32 {
	if useAsm {
		return sumAsm(x)
	}
	var a, b, c, d float32
	for ; len(x) >= 4; x = x[4:] {
		a, b, c, d = a+x[0], b+x[1], c+x[2], d+x[3]
	}
	for _, v := range x {
		a += v
	}
	return (a + b) + (c + d)
}

// Axpy adds a·x to y; x is at least as long as y.
func Axpy(y []float32, a float32, x []float32) {
	x = x[:len(y)]
	if useAsm {
		axpyAsm(y, a, x)
		return
	}
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		y[0], y[1], y[2], y[3] = y[0]+a*x[0], y[1]+a*x[1], y[2]+a*x[2], y[3]+a*x[3]
	}
	for i, v := range x {
		y[i] += a * v
	}
}
