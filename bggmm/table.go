package bggmm

import (
	"math"
	"sync"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// Table is the fast form of a mixture: its logarithms at 256 or more levels of each
// dimension. A value is rounded to the nearest level, so one beyond the range of the
// training samples counts as the nearest within it, and NaN as the lowest.
//
// A Table is safe for concurrent use. Its methods use idle cores, give the same
// result on any number of them, and panic on samples of the wrong length.
type Table struct {
	mixture   *Mixture
	quantiser simd.Quantiser
	rows      int
	// width is the number of components, rounded up to whole vectors.
	width int
	// logs[row*width+k] is log ψ. The first dimension's rows include the log of the weight.
	logs []float32

	scoresOnce sync.Once
	// scores[k][row] has the standardised scores for μ, σ and λ, and then a 1.
	scores [][][4]float32
}

const (
	// outsideSupport stands for the logarithm of 0, and lies below that of any density.
	outsideSupport = -1e7
	// noComponent fills the columns beyond the last component.
	noComponent = -1e30
)

// Table returns the fast form. It takes about 1 kB for each component and dimension.
func (m *Mixture) Table() *Table { return m.tableIn(nil) }

// tableIn builds the table in the memory of an old one's logarithms, if that is enough.
func (m *Mixture) tableIn(memory []float32) *Table {
	t := &Table{mixture: m, width: (m.Len() + simd.RowLanes - 1) / simd.RowLanes * simd.RowLanes}
	t.quantiser, t.rows = m.grid.quantiser()
	t.logs = resized(memory, t.rows*t.width)
	t.eachAxis(func(p *profile, d, first int) {
		a := m.grid[d]
		block := t.logs[first*t.width : (first+int(a.Levels))*t.width]
		vek32.Repeat_Into(block, noComponent, len(block))
		for k, curves := range m.curves {
			p.set(curves[d], a)
			peak := curves[d].logPeak
			if d == 0 {
				peak += math.Log(m.weights[k])
			}
			for level := range p.from {
				block[level*t.width+k] = outsideSupport
			}
			scatter(block[p.from*t.width+k:], t.width, float32(peak), p.power)
			for level := p.to; level < int(a.Levels); level++ {
				block[level*t.width+k] = outsideSupport
			}
		}
	})
	return t
}

// scatter sets every stride-th value of column to peak − power.
func scatter(column []float32, stride int, peak float32, powers []float32) {
	for i, power := range powers {
		column[i*stride] = peak - power
	}
}

// resized returns n values of any content, in the given memory if that is enough.
func resized[T any](memory []T, n int) []T {
	if cap(memory) < n {
		return make([]T, n)
	}
	return memory[:n]
}

// eachAxis calls body for every dimension with its first row, side by side.
func (t *Table) eachAxis(body func(p *profile, d, first int)) {
	parallel.For(t.mixture.Dim(), func(d int) {
		p := profiles.Get().(*profile)
		defer profiles.Put(p)
		body(p, d, int(t.quantiser.First[d]))
	})
}

// Mixture returns the mixture that the table was made from.
func (t *Table) Mixture() *Mixture { return t.mixture }

const (
	// batchSize is enough samples to use each row of a table several times while the cache has it.
	batchSize = 1024
	// shardSize is the number of samples that one core takes at a time.
	shardSize = 8 * batchSize
)

// batch holds the E-step's results for a few samples.
type batch struct {
	// first is the index of its first sample, and n their number.
	first, n int
	rows     []int32   // n × dim
	shares   []float32 // n × width responsibilities
	// A sample's log-density is peak + log(sum).
	peaks, sums [batchSize]float32
	spare       []float32
	picks       [batchSize]simd.Pick
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// eachBatch does the E-step for samples [from, to), a batch at a time and in order.
func (t *Table) eachBatch(samples Samples, from, to int, use func(*batch)) {
	b := batches.Get().(*batch)
	defer batches.Put(b)
	for b.first = from; b.first < to; b.first += batchSize {
		b.n = min(batchSize, to-b.first)
		b.rows, b.shares = resized(b.rows, b.n*samples.Dim), resized(b.shares, b.n*t.width)
		t.quantiser.Rows(b.rows, samples.Slice(b.first, b.first+b.n).Values)
		simd.SumRows(b.shares, t.logs, b.rows, t.width, samples.Dim)
		simd.Softmax(b.shares, b.peaks[:], b.sums[:], t.width)
		use(b)
	}
}

// allBatches does the E-step for all the samples, side by side.
func (t *Table) allBatches(samples Samples, use func(*batch)) {
	t.mixture.mustFit(samples.Dim)
	parallel.Ranges(samples.Len(), shardSize, func(from, to int) { t.eachBatch(samples, from, to, use) })
}

// logDensities returns log p of the batch's samples. It uses the sums up.
func (b *batch) logDensities() []float32 {
	logs := b.sums[:b.n]
	vek32.Log_Inplace(logs)
	vek32.Add_Inplace(logs, b.peaks[:b.n])
	return logs
}

// LogDensities returns log p of each sample, in dst if that has room.
func (t *Table) LogDensities(dst []float32, samples Samples) []float32 {
	dst = resized(dst, samples.Len())
	t.allBatches(samples, func(b *batch) { copy(dst[b.first:], b.logDensities()) })
	return dst
}

// Responsibilities returns the probability of component k given sample i at
// [i*components+k], in dst if that has room.
func (t *Table) Responsibilities(dst []float32, samples Samples) []float32 {
	components := t.mixture.Len()
	dst = resized(dst, samples.Len()*components)
	t.allBatches(samples, func(b *batch) {
		for i := range b.n {
			copy(dst[(b.first+i)*components:], b.shares[i*t.width:][:components])
		}
	})
	return dst
}
