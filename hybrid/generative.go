package hybrid

import (
	"context"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/parallel"
)

// likelihoodRule decides by the mean log-likelihood ratio of a set's descriptors.
type likelihoodRule struct{ negative, positive *bggmm.Table }

func (r likelihoodRule) decide(sets []bggmm.Samples) []float64 {
	decisions := make([]float64, len(sets))
	parallel.For(len(sets), func(i int) {
		ratios := r.positive.LogDensities(nil, sets[i])
		vek32.Sub_Inplace(ratios, r.negative.LogDensities(nil, sets[i]))
		decisions[i] = float64(vek32.Mean(ratios))
	})
	return decisions
}

func learnClassMixtures(_ context.Context, examples []Example, opts Options) (l learned, err error) {
	family := map[Method]bggmm.Family{GMM: bggmm.GMM, GGMM: bggmm.GGMM, BGGMM: bggmm.BGGMM}[opts.Method]
	for _, positive := range []bool{false, true} {
		members := slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return e.Positive != positive })
		mixture, err := fitMixture(members, family, opts)
		if err != nil {
			return l, err
		}
		l.Mixtures = append(l.Mixtures, mixture)
	}
	return l, nil
}
