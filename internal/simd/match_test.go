package simd

import (
	"math/rand/v2"
	"testing"
)

func byteGap(a, b uint8) int32 { return int32(max(a, b) - min(a, b)) }

func TestShortlistKeepsTheNearestOfEachLane(t *testing.T) {
	const count, from, to, gap, x, y = 120, 3, 115, 6, 65533, 9
	rng := rand.New(rand.NewPCG(3, 4))
	query, sketches, places := Sketch{rng.Uint64(), rng.Uint64()}, make([]Sketch, count), make([]uint32, count)
	var want Shortlist
	for i := range want {
		want[i] = ^uint32(0)
	}
	for i := range sketches {
		dx, dy := rng.IntN(17)-8, rng.IntN(17)-8
		sketches[i], places[i] = Sketch{rng.Uint64(), rng.Uint64()}, Place(x+dx, y+dy)
		var distance int32
		for b := range 16 {
			distance += byteGap(uint8(query[b/8]>>(b%8*8)), uint8(sketches[i][b/8]>>(b%8*8)))
		}
		if i >= from && i < to && max(dx, -dx, dy, -dy) >= gap {
			want[(i-from)%8] = min(want[(i-from)%8], uint32(distance)<<EntryBits|uint32(i))
		}
	}
	onEachPath(t, func(t *testing.T) {
		var got Shortlist
		got.Choose(&query, sketches, places, &Spans{{from, from + 40}, {7, 7}, {from + 40, to - 8}, {to - 8, to}}, Place(x, y), gap)
		if got != want {
			t.Errorf("got %x, want %x", got, want)
		}
	})
}

func TestBlockDistancesSumEveryPixel(t *testing.T) {
	const stride, at = 75, 2*75 + 3
	rng := rand.New(rand.NewPCG(5, 6))
	pix, shifts := make([]uint8, stride*70), []int{0, 1, -at, 4*stride + 8}
	for i := range pix {
		pix[i] = uint8(rng.IntN(256))
	}
	onEachPath(t, func(t *testing.T) {
		for _, side := range []int{8, 16, 32, 64} {
			got := make([]int32, len(shifts))
			BlockDistances(got, pix, stride, side, at, shifts)
			for k, shift := range shifts {
				var want int32
				for i := range side * side {
					p := at + i/side*stride + i%side
					want += byteGap(pix[p], pix[p+shift])
				}
				if got[k] != want {
					t.Errorf("side %d, shift %d: got %d, want %d", side, shift, got[k], want)
				}
			}
		}
	})
}

func TestSweepFindsTheLeastCostOfBothSizes(t *testing.T) {
	const side, x, y = 48, 21, 22
	rng := rand.New(rand.NewPCG(7, 8))
	pix, dominoes := make([]uint8, side*(side+2)), make([]uint64, side*side)
	for i := range pix {
		pix[i] = uint8(100 + rng.IntN(40))
	}
	for i := range dominoes {
		for b := range 8 {
			dominoes[i] |= uint64(pix[i+b/4*side+b%4]) << (8 * b)
		}
	}
	cost := func(size, dx, dy int) (sum int32) {
		for i := range size * size {
			p := (y+4-size+i/size)*side + x + 4 - size + i%size
			sum += byteGap(pix[p], pix[p+dy*side+dx])
		}
		return (sum + int32(size/8)) / int32(size/4)
	}
	var outcomes [][2]Best
	onEachPath(t, func(t *testing.T) {
		var small, large Costs
		var pairs [2]Costs
		var best [2]Best
		for k := range 4 {
			best[0], best[1] = Sweep(dominoes, side, (y-4+k/2*4)*side+x-4+k%2*4, &small, &pairs[k%2], &large)
		}
		for i, costs := range []*Costs{&small, &large} {
			size, found := 4<<i, best[i]
			for k := range sweepSide * sweepSide {
				dx, dy := k%sweepSide-SweepReach, k/sweepSide-SweepReach
				want := cost(size, dx, dy)
				if got := costs.At(dx, dy); got != want {
					t.Fatalf("size %d costs %d at (%d, %d), want %d", size, got, dx, dy, want)
				}
				if max(dx, -dx, dy, -dy) >= SweepGap && want < costs.At(found.DX, found.DY) {
					t.Fatalf("size %d: (%d, %d) is better than %+v", size, dx, dy, found)
				}
			}
			if max(found.DX, -found.DX, found.DY, -found.DY) < SweepGap {
				t.Errorf("size %d: %+v lies within the gap", size, found)
			}
		}
		if outcomes = append(outcomes, best); best != outcomes[0] {
			t.Errorf("got %+v, and %+v on another path", best, outcomes[0])
		}
	})
}
