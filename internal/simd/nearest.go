package simd

import (
	"encoding/binary"
	"math"
)

const (
	// BlockRows is the most rows of a Block.
	BlockRows = 64
	// BlockWidth is the most bytes of each.
	BlockWidth = 128
	// Kept is how many neighbours Block.Neighbours finds for each row.
	Kept = 4
)

// Block holds rows of bytes side by side, so that one query meets eight of them at
// once. The distance between two rows is the sum of their absolute differences.
type Block struct {
	// words[c][i] holds the bytes 8c to 8c+7 of row i.
	words [BlockWidth / 8][BlockRows]uint64
	// Discs holds each row's x, y and radius. Rows whose discs overlap are never neighbours.
	Discs       [3][BlockRows]float32
	rows, width int
}

// Fill copies the picked rows of a table into the block. Their width is a multiple of 32.
func (b *Block) Fill(table []uint8, width int, picks []int32) {
	if width <= 0 || width%32 != 0 || width > BlockWidth || len(picks) > BlockRows {
		panic("simd: the rows do not fit a block")
	}
	b.rows, b.width = len(picks), width
	for c := 0; c < width/8; c += 4 {
		words := (*[4][BlockRows]uint64)(b.words[c:])
		for i, pick := range picks {
			part := (*[32]uint8)(table[int(pick)*width+8*c:])
			i %= BlockRows
			words[0][i], words[1][i] = binary.LittleEndian.Uint64(part[0:]), binary.LittleEndian.Uint64(part[8:])
			words[2][i], words[3][i] = binary.LittleEndian.Uint64(part[16:]), binary.LittleEndian.Uint64(part[24:])
		}
	}
}

// Rank is a distance times BlockRows, plus a row. The nearest row has the least.
type Rank int32

// NoRank stands where there is no neighbour.
const NoRank Rank = math.MaxInt32

// Row returns the row of the block.
func (r Rank) Row() int { return int(r & (BlockRows - 1)) }

// Distance returns the row's distance.
func (r Rank) Distance() int32 { return int32(r) / BlockRows }

// Nearest sets dst[i] to the row of the block, which is not empty, that is nearest to the i-th
// picked row of a table. The caller vouches that every pick lies within the table.
func (b *Block) Nearest(dst []uint8, table []uint8, picks []int32) {
	dst = dst[:len(picks)]
	if useAsm {
		// The kernel takes eight rows at a time. A repeat of the first never wins.
		for c := range b.width / 8 {
			for i := b.rows; i%8 != 0; i++ {
				b.words[c][i] = b.words[c][0]
			}
		}
		nearestRowAsm(dst, table, picks, &b.words[0][0], b.rows, b.width)
		return
	}
	var query [BlockWidth / 8]uint64
	var distances [BlockRows]int32
	for i, pick := range picks {
		for c := range b.width / 8 {
			query[c] = binary.LittleEndian.Uint64(table[int(pick)*b.width+8*c:])
		}
		best := NoRank
		for row, distance := range b.distances(distances[:b.rows], &query) {
			best = min(best, Rank(distance*BlockRows)+Rank(row))
		}
		dst[i] = uint8(best.Row())
	}
}

// Neighbours sets ranks[k][i] to the k-th nearest of the block's rows to its row i.
// Every radius must be above zero, so that no row is its own neighbour.
func (b *Block) Neighbours(ranks *[Kept][BlockRows]Rank) {
	if useAsm {
		neighboursAsm((*int32)(&ranks[0][0]), &b.words[0][0], &b.Discs[0][0], b.rows, b.width)
		return
	}
	offer := func(i int, next Rank) {
		for k := 0; k < Kept && next < ranks[Kept-1][i]; k++ {
			ranks[k][i], next = min(ranks[k][i], next), max(ranks[k][i], next)
		}
	}
	var query [BlockWidth / 8]uint64
	var distances [BlockRows]int32
	x, y, radius := &b.Discs[0], &b.Discs[1], &b.Discs[2]
	for i := range b.rows {
		ranks[0][i], ranks[1][i], ranks[2][i], ranks[3][i] = NoRank, NoRank, NoRank, NoRank
		for c := range b.width / 8 {
			query[c] = b.words[c][i]
		}
		for j, distance := range b.distances(distances[:i], &query) {
			if dx, dy, reach := x[i]-x[j], y[i]-y[j], radius[i]+radius[j]; dx*dx+dy*dy >= reach*reach {
				offer(i, Rank(distance*BlockRows)+Rank(j))
				offer(j, Rank(distance*BlockRows)+Rank(i))
			}
		}
	}
}

// distances fills dst with those of the block's first rows from a query.
func (b *Block) distances(dst []int32, query *[BlockWidth / 8]uint64) []int32 {
	for row := range dst {
		var sum byteSum
		for c := 0; c < b.width/8; c += 4 {
			q, words, i := (*[4]uint64)(query[c:]), (*[4][BlockRows]uint64)(b.words[c:]), row&(BlockRows-1)
			sum = sum.plus(byteDistances(q[0], words[0][i])).plus(byteDistances(q[1], words[1][i]))
			sum = sum.plus(byteDistances(q[2], words[2][i])).plus(byteDistances(q[3], words[3][i]))
		}
		dst[row] = int32(sum.total())
	}
	return dst
}
