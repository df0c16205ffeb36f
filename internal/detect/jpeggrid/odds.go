package jpeggrid

import (
	"math"
	"slices"

	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// oddsUnit is one nat in a table.
	oddsUnit = 16
	// A coefficient near zero says little: a smooth fill has them too. These are the
	// chances that an altered block has something else there, after a run of zeros
	// at the next higher frequencies and after a coefficient that is not zero.
	quietChance, livelyChance = 0.01, 0.5
	// livelyMemory has a bit for each of the coefficients that count as next higher.
	livelyMemory = 1<<remembered - 1
	remembered   = 5
	// The telling lowest frequencies are asked first. If they put a block on the lattice
	// by surelyOn nats, which is more than any later step tells apart, the rest are not.
	telling, surelyOn = 14, 9
	// A share wideShare of the noise is wideNoise times as large. Blocks whose rows
	// or columns are alike round alike, which gives the first row and column of
	// frequencies up to √8 times the noise.
	wideShare, wideShareOnAxes, wideNoise = 0.03, 0.15, 2.5
)

// verdict is what one coefficient says.
type verdict struct {
	// odds are the log odds for "off the lattice", in a quiet and in a lively block.
	odds [2]int8
	// lively is 1 unless the coefficient may be a zero.
	lively uint16
}

// oddsTable holds the verdict on every magnitude, for the frequencies that have a
// comb, from the highest to the lowest.
type oddsTable []frequencyOdds

type frequencyOdds struct {
	k        uint8
	verdicts [bins]verdict
}

// newOddsTable takes the lowest frequencies that have a comb, up to most of them.
func newOddsTable(l *lattice, most int) oddsTable {
	combed := slices.DeleteFunc(slices.Clone(byBand), func(k int) bool { return l.combs[k].step == 0 })
	table := make(oddsTable, min(len(combed), most))
	for i := range table {
		k := combed[len(table)-1-i]
		table[i].fill(k, &l.combs[k])
	}
	return table
}

func (f *frequencyOdds) fill(k int, c *comb) {
	f.k = uint8(k)
	wide := wideShare
	if k < side || k%side == 0 {
		wide = wideShareOnAxes
	}
	// Small coefficients of altered blocks fall off with this scale.
	scale := max(3*c.noise, float64(c.snap), float64(c.step)/8)
	nearZero, nearTooth := make([]verdict, maxStep/2+1)[:c.step/2+1], make([]verdict, maxStep/2+1)
	fall := math.Exp(-1 / scale)
	for d, small := 0, float64(c.step)/(2*scale); d < len(nearZero); d, small = d+1, small*fall {
		if c.snap > 1 && d%unit != 0 {
			continue
		}
		on := (1-c.strays)*((1-wide)*c.density(d, c.noise)+wide*c.density(d, wideNoise*c.noise)) + c.strays
		odds := tableOdds(1 / on)
		nearTooth[d] = verdict{[2]int8{odds, odds}, 1}
		ratio := small / on
		nearZero[d].odds = [2]int8{tableOdds(1 + quietChance*(ratio-1)), tableOdds(1 + livelyChance*(ratio-1))}
		if float64(d) > 3*c.noise {
			nearZero[d].lively = 1
		}
	}
	// Beyond zero's share of the first step, the verdicts repeat with this period.
	period := c.step * c.snap
	known := min(c.step+period, bins)
	for v, at := 0, 0; v < known; at += c.snap {
		said := verdict{lively: 1}
		if at < len(nearZero) {
			said = nearZero[at]
		} else if !c.onlyZero {
			said = nearTooth[c.distance(at)]
		}
		for ; v < min(at+(c.snap+1)/2, known); v++ {
			f.verdicts[v] = said
		}
	}
	for ; known < bins; known += period {
		copy(f.verdicts[known:], f.verdicts[known-period:known])
	}
	f.verdicts[bins-1] = verdict{lively: 1}
}

// tableOdds takes the logarithm from the bits of a float, with a parabola between powers
// of two. That is good to a tenth of the table's unit.
func tableOdds(ratio float64) int8 {
	const fraction, bulge = 1 << 23, 0.3466
	bits := int32(math.Float32bits(float32(ratio)))
	between := float32(bits%fraction) / fraction
	octaves := float32(bits/fraction-127) + between + bulge*between*(1-between)
	return int8(min(max(int32(oddsUnit*math.Ln2*octaves+128.5), 0), 255) - 128)
}

// offOdds returns the log odds that the block is off the lattice rather than on it.
func (t oddsTable) offOdds(s *simd.Spectrum) float32 {
	high, low := t[:max(len(t)-telling, 0)], t[max(len(t)-telling, 0):]
	// Until the higher frequencies are asked, the block is taken for a quiet one.
	sum, _ := low.sum(s, 0)
	if len(high) > 0 && sum > -surelyOn*oddsUnit {
		rest, recent := high.sum(s, 0)
		if recent != 0 {
			sum, _ = low.sum(s, recent)
		}
		sum += rest
	}
	return float32(sum) / oddsUnit
}

// sum adds up the verdicts. recent has a bit for each of the last coefficients that was lively.
func (t oddsTable) sum(s *simd.Spectrum, recent uint32) (sum int32, after uint32) {
	for i := range t {
		said := &t[i].verdicts[min(s[t[i].k&63], bins-1)]
		sum += int32(said.odds[(recent&livelyMemory+livelyMemory)>>remembered&1])
		recent = recent<<1 | uint32(said.lively)
	}
	return sum, recent & livelyMemory
}
