package svm

import (
	"cmp"
	"container/list"
	"errors"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// Kernel turns dot products into kernel values, in place. products[i] is x·y_i,
// norm is x·x and norms[i] is y_i·y_i.
type Kernel func(products []float32, norm float32, norms []float32)

// Dot returns the kernel x·y.
func Dot() Kernel { return func([]float32, float32, []float32) {} }

// RBF returns the kernel exp(−gamma |x − y|²).
func RBF(gamma float64) Kernel {
	const lowestExponent = -60 // well clear of slow subnormal numbers
	return func(products []float32, norm float32, norms []float32) {
		vek32.MulNumber_Inplace(products, -2)
		vek32.Add_Inplace(products, norms)
		vek32.AddNumber_Inplace(products, norm)
		vek32.MulNumber_Inplace(products, float32(-gamma))
		simd.Clamp(products, products, lowestExponent, 0)
		vek32.Exp_Inplace(products)
	}
}

// Polynomial returns the kernel (gamma x·y + offset)^degree.
func Polynomial(gamma, offset float64, degree int) Kernel {
	return func(products []float32, _ float32, _ []float32) {
		for i, product := range products {
			base, power := gamma*float64(product)+offset, 1.0
			for range degree {
				power *= base
			}
			products[i] = float32(power)
		}
	}
}

// blockSize is the number of vectors that a core takes at a time.
const blockSize = 2048

// vectorSet evaluates a kernel between one vector and many.
type vectorSet struct {
	kernel Kernel
	// blocks hold the vectors as columns.
	blocks []simd.Matrix
	norms  []float32
}

func newVectorSet(kernel Kernel, vectors [][]float32, norms []float32) vectorSet {
	set := vectorSet{kernel: kernel, norms: norms}
	for from := 0; from < len(vectors); from += blockSize {
		columns := vectors[from:min(from+blockSize, len(vectors))]
		// Rows a power of two apart would share a few cache sets.
		block := simd.NewMatrix(len(vectors[0]), len(columns)+16)
		block.Cols = len(columns)
		for i, vector := range columns {
			for d, v := range vector {
				block.Data[d*block.RowStep+i] = v
			}
		}
		set.blocks = append(set.blocks, block)
	}
	return set
}

func (s vectorSet) evaluate(dst, x []float32) {
	norm := simd.Dot(x, x)
	parallel.Ranges(len(s.norms), blockSize, func(from, to int) {
		block, products := s.blocks[from/blockSize], dst[from:to]
		clear(products)
		for d, v := range x {
			simd.Axpy(products, v, block.Data[d*block.RowStep:])
		}
		s.kernel(products, norm, s.norms[from:to])
	})
}

// cachedRows returns the rows of the kernel matrix, keeping those most recently used.
func cachedRows(set vectorSet, samples [][]float32, bytes int) func(int) []float32 {
	type entry struct {
		sample int
		row    []float32
	}
	var recent list.List
	elements, capacity := make([]*list.Element, len(samples)), max(2, bytes/max(1, 4*len(samples)))
	return func(i int) []float32 {
		if elements[i] == nil {
			if recent.Len() < capacity {
				elements[i] = recent.PushBack(&entry{sample: i, row: make([]float32, len(samples))})
			} else {
				oldest := recent.Back().Value.(*entry)
				elements[oldest.sample], elements[i], oldest.sample = nil, recent.Back(), i
			}
			set.evaluate(elements[i].Value.(*entry).row, samples[i])
		}
		recent.MoveToFront(elements[i])
		return elements[i].Value.(*entry).row
	}
}

// Machine is a classifier that was trained on vectors.
type Machine struct {
	// Solution has a coefficient for each of the Vectors only.
	Solution Solution
	// Vectors are the support vectors. They share the samples' memory.
	Vectors [][]float32
	set     vectorSet
}

// Fit trains on vectors, computing the rows of the kernel matrix as they are needed.
func Fit(samples [][]float32, labels []bool, kernel Kernel, opts Options) (*Machine, error) {
	norms, err := squaredNorms(samples)
	if err != nil {
		return nil, err
	}
	diagonal := make([]float32, len(samples))
	for i, norm := range norms {
		diagonal[i] = norm
		if kernel(diagonal[i:i+1], norm, norms[i:i+1]); !finite(float64(diagonal[i])) {
			return nil, errors.New("svm: the kernel is not finite on these samples: check its parameters, or scale them")
		}
	}
	rows := cachedRows(newVectorSet(kernel, samples, norms), samples, cmp.Or(opts.CacheBytes, 200<<20))
	solution, err := solve(rows, diagonal, labels, opts)
	if err != nil {
		return nil, err
	}
	machine := &Machine{Solution: *solution}
	machine.Solution.Coefficients = nil
	var supportNorms []float32
	for i, c := range solution.Coefficients {
		if c != 0 {
			machine.Solution.Coefficients = append(machine.Solution.Coefficients, c)
			machine.Vectors, supportNorms = append(machine.Vectors, samples[i]), append(supportNorms, norms[i])
		}
	}
	machine.set = newVectorSet(kernel, machine.Vectors, supportNorms)
	return machine, nil
}

// Decision returns a value that is positive for the positive class, and ±1 on the margins.
// It panics if x differs in length from the samples.
func (m *Machine) Decision(x []float32) float64 {
	if len(m.Vectors) > 0 {
		mustMatch(x, m.Vectors[0])
	}
	k := make([]float32, len(m.Vectors))
	m.set.evaluate(k, x)
	return m.Solution.Decision(k)
}
