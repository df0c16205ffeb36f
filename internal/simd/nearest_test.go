package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestABlockFindsWhatBruteForceFinds(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		source := rand.NewChaCha8([32]byte{5})
		rng := rand.New(source)
		var block Block
		for rows := BlockRows; rows > 0; rows-- {
			width := 32 * (1 + rows%4)
			table, picks := make([]uint8, 80*width), make([]int32, rows+9)
			_, _ = source.Read(table)
			copy(table, slices.Concat(make([]uint8, width), slices.Repeat([]uint8{255}, width)))
			for i := range picks {
				picks[i] = rng.Int32N(80)
			}
			block.Fill(table, width, picks[:rows])
			for i := range rows {
				block.Discs[0][i], block.Discs[1][i], block.Discs[2][i] = float32(rng.IntN(20)), float32(rng.IntN(20)), float32(1+rng.IntN(4))
			}
			sorted := func(i int) (ranks []Rank) {
				for j, pick := range picks[:rows] {
					ranks = append(ranks, Rank(j))
					for k := range width {
						ranks[j] += BlockRows * Rank(math.Abs(float64(table[int(pick)*width+k])-float64(table[int(picks[i])*width+k])))
					}
				}
				return slices.Sorted(slices.Values(ranks))
			}
			nearest := make([]uint8, len(picks))
			block.Nearest(nearest, table, picks)
			wantEach(t, "Nearest", nearest, 0, func(i int) float64 { return float64(sorted(i)[0].Row()) })
			var ranks [Kept][BlockRows]Rank
			block.Neighbours(&ranks)
			for i := range rows {
				want := slices.DeleteFunc(sorted(i), func(r Rank) bool {
					d, j := &block.Discs, r.Row()
					return math.Hypot(float64(d[0][i]-d[0][j]), float64(d[1][i]-d[1][j])) < float64(d[2][i]+d[2][j])-1e-9
				})
				want = append(want, NoRank, NoRank, NoRank, NoRank)[:Kept]
				if got := []Rank{ranks[0][i], ranks[1][i], ranks[2][i], ranks[3][i]}; !slices.Equal(got, want) {
					t.Fatalf("row %d of %d: got %v, want %v", i, rows, got, want)
				}
			}
		}
	})
}
