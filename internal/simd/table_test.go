package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// smallIntegers returns values whose sums are exact in any order.
func smallIntegers(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.IntN(41) - 20)
	}
	return values
}

func TestQuantiserRoundsAndClamps(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		cases := map[float32]int32{-9: 0, 1: 0, 1.3: 1, 2.2: 2, 6: 10, 1e30: 10, float32(math.Inf(-1)): 0, float32(math.NaN()): 0}
		for _, dim := range []int{1, 8, 13, 24} {
			q := Quantiser{Origin: slices.Repeat([]float32{1}, dim), Scale: slices.Repeat([]float32{2}, dim), Top: slices.Repeat([]float32{10}, dim)}
			for d := range dim {
				q.First = append(q.First, int32(11*d))
			}
			for value, level := range cases {
				rows := make([]int32, 3*dim)
				q.Rows(rows, slices.Repeat([]float32{value}, len(rows)))
				for i, row := range rows {
					if want := q.First[i%dim] + level; row != want {
						t.Fatalf("%v in %d dimensions: row %d, want %d", value, dim, row, want)
					}
				}
			}
		}
	})
}

func TestRowKernelsMatchTheirDefinitions(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		const height, n = 9, 5
		random := rand.New(rand.NewPCG(1, 2))
		for _, width := range []int{8, 16, 24, 56, 64} {
			for _, count := range []int{1, 2, 7, 35} {
				table, terms, rows := smallIntegers(random, height*width), smallIntegers(random, n*width), make([]int32, n*count)
				clear(terms[:width])
				wantSums, wantTable := make([]float32, n*width), slices.Clone(table)
				for i := range rows {
					row := random.IntN(height)
					rows[i] = int32(row)
					for k := range width {
						wantSums[i/count*width+k] += table[row*width+k]
						wantTable[row*width+k] += terms[i/count*width+k]
					}
				}
				sums := smallIntegers(random, n*width)
				SumRows(sums, table, rows, width, count)
				AddToRows(table, terms, rows, width, count)
				if !slices.Equal(sums, wantSums) || !slices.Equal(table, wantTable) {
					t.Errorf("width %d, count %d: wrong sums", width, count)
				}
			}
		}
		quads, rows := slices.Repeat([][4]float32{{1, 1, 1, 1}}, 10), []int32{0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0}
		GatherQuads(quads, [][4]float32{{1, 2, 3, 4}, {5, 6, 7, 8}}, rows, []Pick{{1, 2}, {0, -1}})
		if !slices.Equal(quads, slices.Repeat([][4]float32{{10, 11, 12, 13}, {-2, -1, 0, 1}}, 5)) {
			t.Errorf("GatherQuads gave %v", quads)
		}
	})
}

func TestSoftmaxMatchesItsDefinition(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		const width, n = 24, 20
		x := smallIntegers(rand.New(rand.NewPCG(3, 4)), width*n)
		x[3] = -1e30
		shares, peaks, sums := slices.Clone(x), make([]float32, n), make([]float32, n)
		Softmax(shares, peaks, sums, width)
		for i := range n {
			var total float64
			for _, v := range x[i*width : (i+1)*width] {
				total += math.Exp(float64(v))
			}
			if got := float64(peaks[i]) + math.Log(float64(sums[i])); math.Abs(got-math.Log(total)) > 1e-6 {
				t.Errorf("log of sum %v, want %v", got, math.Log(total))
			}
			for k := i * width; k < (i+1)*width; k++ {
				if want := math.Exp(float64(x[k])) / total; math.Abs(float64(shares[k])-want) > 1e-6 {
					t.Errorf("share %v, want %v", shares[k], want)
				}
			}
		}
	})
}
