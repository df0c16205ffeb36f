package bggmm

import (
	"fmt"
	"math"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// scoreLimit caps a standardised score, so that one wild sample cannot decide a
	// vector. Scores of samples from the mixture itself all but never reach it.
	scoreLimit = 25
	// minShare is the responsibility below which a sample adds nothing to a component's scores.
	minShare = 1e-4
)

// FisherLen returns the length of a Fisher vector. For each component in turn it holds
// the score for the weight, and then those for μ, σ and λ of each dimension in turn.
// A GMM's scores for λ are 0.
func (t *Table) FisherLen() int { return t.mixture.Len() * (1 + 3*t.mixture.Dim()) }

func (t *Table) buildScores() {
	m := t.mixture
	t.scores = make([][][4]float32, m.Len())
	for k := range t.scores {
		t.scores[k] = make([][4]float32, t.rows)
	}
	t.eachAxis(func(p *profile, d, first int) {
		a := m.grid[d]
		for k, curves := range m.curves {
			quads := t.scores[k][first : first+int(a.Levels)]
			for level := range quads {
				quads[level][3] = 1
			}
			if a.constant() {
				continue
			}
			p.set(curves[d], a)
			p.setScores()
			information := p.information()
			for j, scores := range p.scores {
				if j == 2 && m.family == GMM {
					continue
				}
				vek32.MulNumber_Inplace(scores, float32(1/math.Sqrt(information[j][j]+ridge)))
				simd.Clamp(scores, scores, -scoreLimit, scoreLimit)
				for i, score := range scores {
					quads[p.from+i][j] = score
				}
			}
		}
	})
}

// Fisher returns the Fisher vector of a set of samples, in dst if that has room: the
// mean of their scores, each divided by the root of its Fisher information. With
// responsibilities γ, weights w and a marginal's score s, its entries are
//
//	mean(γ − w) / sqrt(w)    and    mean(γ s) / sqrt(w E[s²]).
//
// No samples give zeros. Most classifiers want the result passed to [Normalise].
func (t *Table) Fisher(dst []float32, samples Samples) []float32 {
	dst = resized(dst, t.FisherLen())
	clear(dst)
	if samples.Len() == 0 {
		return dst
	}
	m, dim := t.mixture, samples.Dim
	m.mustFit(dim)
	t.scoresOnce.Do(t.buildScores)
	sums := make([][4]float32, m.Len()*dim)
	for from := 0; from < samples.Len(); from += shardSize {
		to := min(from+shardSize, samples.Len())
		clear(sums)
		t.eachBatch(samples, from, to, func(b *batch) {
			// A component at a time, whose scores then stay in the cache.
			for k := range m.weights {
				simd.GatherQuads(sums[k*dim:(k+1)*dim], t.scores[k], b.rows, b.members(k))
			}
		})
		for k, weight := range m.weights {
			part, factor := dst[k*(1+3*dim):], float32(1/(float64(samples.Len())*math.Sqrt(weight)))
			part[0] += factor * (sums[k*dim][3] - float32(weight)*float32(to-from))
			for d, sum := range sums[k*dim : (k+1)*dim] {
				part[1+3*d] += factor * sum[0]
				part[2+3*d] += factor * sum[1]
				part[3+3*d] += factor * sum[2]
			}
		}
	}
	return dst
}

// members returns the samples that add to component k's scores, until the next call.
func (b *batch) members(k int) []simd.Pick {
	n, dim, width := 0, len(b.rows)/b.n, len(b.shares)/b.n
	for i := range b.n {
		// Always writing, and then perhaps keeping, needs no branch.
		share := b.shares[i*width+k]
		b.picks[n] = simd.Pick{First: int32(i * dim), Weight: share}
		n += int((math.Float32bits(minShare) - 1 - math.Float32bits(share)) >> 31)
	}
	return b.picks[:n]
}

// Normalise takes the signed square root of each entry, and scales the vector to length 1.
func Normalise(vector []float32) {
	if len(vector) == 0 {
		return
	}
	for i, v := range vector {
		const signBit = 1 << 31
		bits := math.Float32bits(v)
		root := float32(math.Sqrt(float64(math.Float32frombits(bits &^ signBit))))
		vector[i] = math.Float32frombits(math.Float32bits(root) | bits&signBit)
	}
	if length := vek32.Norm(vector); length > 0 {
		vek32.MulNumber_Inplace(vector, 1/length)
	}
}

// Projection is a set of linear functions of the Fisher vector of a single sample.
// It evaluates them from tables, without building any vector. As a set's Fisher
// vector is the mean of its samples', so is the value of a function of it.
type Projection struct {
	table *Table
	// terms has a table for each function, laid out as the logarithms are.
	terms     [][]float32
	constants []float32
}

// Projection returns the dot products with the directions, each of [Table.FisherLen] values.
func (t *Table) Projection(directions ...[]float32) *Projection {
	t.scoresOnce.Do(t.buildScores)
	m, p := t.mixture, &Projection{table: t}
	for _, direction := range directions {
		if len(direction) != t.FisherLen() {
			panic(fmt.Sprintf("bggmm: a direction has %d values and a Fisher vector has %d", len(direction), t.FisherLen()))
		}
		terms, constant := make([]float32, len(t.logs)), float32(0)
		for k, weight := range m.weights {
			part, root := direction[k*(1+3*m.Dim()):], float32(math.Sqrt(weight))
			constant -= part[0] * root
			for d, a := range m.grid {
				by, first := [4]float32{part[1+3*d], part[2+3*d], part[3+3*d]}, int(t.quantiser.First[d])
				if d == 0 {
					by[3] = part[0]
				}
				for level, s := range t.scores[k][first : first+int(a.Levels)] {
					terms[(first+level)*t.width+k] = (by[0]*s[0] + by[1]*s[1] + by[2]*s[2] + by[3]) / root
				}
			}
		}
		p.terms, p.constants = append(p.terms, terms), append(p.constants, constant)
	}
	return p
}

// Apply returns function j of sample i at [i*directions+j], in dst if that has room.
func (p *Projection) Apply(dst []float32, samples Samples) []float32 {
	t, functions := p.table, len(p.terms)
	dst = resized(dst, samples.Len()*functions)
	t.allBatches(samples, func(b *batch) {
		b.spare = resized(b.spare, len(b.shares))
		for j, terms := range p.terms {
			simd.SumRows(b.spare, terms, b.rows, t.width, samples.Dim)
			vek32.Mul_Inplace(b.spare, b.shares)
			for i := range b.n {
				value := p.constants[j]
				for k := i * t.width; k < (i+1)*t.width; k += simd.RowLanes {
					v := (*[simd.RowLanes]float32)(b.spare[k:])
					value += (v[0] + v[1]) + (v[2] + v[3]) + ((v[4] + v[5]) + (v[6] + v[7]))
				}
				dst[(b.first+i)*functions+j] = value
			}
		}
	})
	return dst
}
