package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/detect/clone"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

// sample is one row of cues, with the answer that a net should give.
type sample struct {
	values []float32
	yes    bool
}

// schedule says how a net is trained. It is the mean of several, which steadies it
// where the samples are few.
type schedule struct {
	members, units, steps int
	// decay pulls the weights to zero, and jitter is noise on the standardised cues.
	decay, jitter float32
}

const batchSize, learningRate = 128, 0.006

// fitNet minimises the cross-entropy on the samples by Adam.
func fitNet(cues []string, samples []sample, plan schedule) clone.Net {
	net, width := clone.Net{Cues: cues, Low: make([]float32, len(cues)), High: make([]float32, len(cues))}, len(cues)+1
	rows, means, scales := simd.NewMatrix(len(samples), width), make([]float32, len(cues)), make([]float32, len(cues))
	column := make([]float32, len(samples))
	for c := range cues {
		for i, s := range samples {
			column[i] = s.values[c]
		}
		slices.Sort(column)
		net.Low[c], net.High[c] = column[len(column)/2000], column[len(column)-1-len(column)/2000]
		var sum, squares float64
		for _, v := range column {
			sum, squares = sum+float64(v)/float64(len(column)), squares+float64(v*v)/float64(len(column))
		}
		means[c], scales[c] = float32(sum), float32(1/math.Sqrt(squares-sum*sum+1e-6))
		for i, s := range samples {
			rows.Row(i)[c], rows.Row(i)[len(cues)] = (min(max(s.values[c], net.Low[c]), net.High[c])-means[c])*scales[c], 1
		}
	}
	members := make([]member, plan.members)
	parallel.For(plan.members, func(m int) { members[m] = fitMember(rows, samples, plan, rand.New(rand.NewPCG(uint64(m), 1))) })
	var bias float32
	for _, m := range members {
		for u := range plan.units {
			unit := slices.Clone(m.hidden.Row(u))
			// Standardising is folded into the weights.
			simd.Multiply(unit[:len(cues)], unit, scales)
			unit[len(cues)] -= simd.Dot(means, unit)
			net.Hidden, net.Output = append(net.Hidden, unit...), append(net.Output, m.output[u]/float32(plan.members))
		}
		bias += m.output[plan.units] / float32(plan.members)
	}
	net.Output = append(net.Output, bias)
	return net
}

// member is one net on standardised cues; hidden has a row for each unit.
type member struct {
	hidden simd.Matrix
	output []float32
}

func fitMember(rows simd.Matrix, samples []sample, plan schedule, rng *rand.Rand) member {
	size := plan.units*rows.Cols + plan.units + 1
	weights, slope, momentum, energy := make([]float32, size), make([]float32, size), make([]float32, size), make([]float32, size)
	for i := range weights {
		weights[i] = float32(rng.NormFloat64() / math.Sqrt(float64(rows.Cols)))
	}
	m := member{simd.AsMatrix(weights, plan.units, rows.Cols), weights[plan.units*rows.Cols:]}
	slopes := member{simd.AsMatrix(slope, plan.units, rows.Cols), slope[plan.units*rows.Cols:]}
	jitter := make([]float32, 1<<14)
	for i := range jitter {
		jitter[i] = plan.jitter * float32(rng.NormFloat64())
	}
	batch, units, picked := simd.NewMatrix(batchSize, rows.Cols), simd.NewMatrix(batchSize, plan.units), make([]int, batchSize)
	for step := range plan.steps {
		for b := range picked {
			picked[b] = rng.IntN(len(samples))
			copy(batch.Row(b), rows.Row(picked[b]))
			simd.Axpy(batch.Row(b)[:rows.Cols-1], 1, jitter[rng.IntN(len(jitter)-rows.Cols):][:rows.Cols-1])
		}
		simd.Mul(units, batch, m.hidden.T())
		clear(slopes.output)
		for b, i := range picked {
			m.backward(units.Row(b), samples[i].yes, slopes.output)
		}
		simd.Mul(slopes.hidden, units.T(), batch)
		rate := learningRate * min(float32(step+1)/100, 1) * float32(plan.steps-step) / float32(plan.steps)
		for i, g := range slope {
			g = g/batchSize + plan.decay*weights[i]
			momentum[i], energy[i] = 0.9*momentum[i]+0.1*g, 0.99*energy[i]+0.01*g*g
			weights[i] -= rate * momentum[i] / float32(math.Sqrt(float64(energy[i]))+1e-6)
			if math.Abs(float64(weights[i])) < 1e-10 {
				weights[i], momentum[i], energy[i] = 0, 0, 0 // a dead unit would decay into slow subnormal numbers
			}
		}
	}
	return m
}

// backward adds one sample's slope of the loss to the output's, and replaces the inputs
// of its units by their slopes.
func (m member) backward(units []float32, yes bool, outputSlope []float32) {
	odds := m.output[len(units)]
	for u, v := range units {
		units[u] = max(v, 0)
		odds += units[u] * m.output[u]
	}
	miss := float32(1 / (1 + math.Exp(-float64(odds))))
	if yes {
		miss--
	}
	simd.Axpy(outputSlope[:len(units)], miss, units)
	outputSlope[len(units)] += miss
	for u, v := range units {
		if v > 0 {
			units[u] = miss * m.output[u]
		}
	}
}

// fitModel trains all parts of a model on the pictures that are wanted.
func fitModel(data *collection, wanted func(picture) bool) *clone.Model {
	var rank, photographed, drawn, direct []sample
	for _, p := range data.Pictures {
		if p.HeldOut || !wanted(p) {
			continue
		}
		// Real forgeries and photos are fewer than made ones, and what we are after.
		weight := 1
		if p.Set != madeSet && p.Set != decoySet && p.Set != screenSet {
			weight = 4
		}
		for _, e := range slices.Repeat(p.Examples, weight) {
			if e.Label == unknown {
				continue
			}
			rank = append(rank, sample{e.Glance, e.Label == copied})
			if e.Cues != nil && (e.Label == copied || !p.Drawn) {
				photographed = append(photographed, sample{e.Cues, e.Label == copied})
			}
			if e.Cues != nil && (e.Label == copied || p.Drawn) {
				drawn = append(drawn, sample{e.Cues, e.Label == copied})
			}
			if e.Copy != 0 {
				exchanged := make([]float32, len(e.Direction))
				simd.Axpy(exchanged, -1, e.Direction)
				direct = append(direct, sample{e.Direction, e.Copy > 0}, sample{exchanged, e.Copy < 0})
			}
		}
	}
	judge := func(samples []sample) clone.Judge {
		net := fitNet(data.Names.Cues, samples, schedule{members: 4, units: 32, steps: 8000, decay: 3.5e-4, jitter: 0.08})
		return clone.Judge{Net: net, Forest: fitForest(samples)}
	}
	return &clone.Model{
		Rank:         fitNet(data.Names.Glance, rank, schedule{members: 2, units: 16, steps: 6000, decay: 1e-4, jitter: 0.05}),
		Photographed: judge(photographed),
		Drawn:        judge(drawn),
		Direct:       fitNet(data.Names.Direction, direct, schedule{members: 2, units: 16, steps: 2000, decay: 3e-3, jitter: 0.2}),
	}
}
