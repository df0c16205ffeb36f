// Package hybrid classifies sets of descriptors, such as an image's, into two classes
// by the method of Alharbi, Alhakami, Bourouis, Najar and Bouguila (Applied Computing
// and Informatics 20, 2024): a support vector machine on a kernel that a bounded
// generalised Gaussian mixture provides. It also has the purely generative
// classifiers that they compare it with.
//
// The kernels, for sets X and Y:
//
//	Fisher          the dot product of their normalised Fisher vectors
//	KL              exp(−A (KL(p‖q) + KL(q‖p)))
//	Bhattacharyya   (∫ sqrt(p q))^A
//
// where p and q are one shared mixture, adapted to X and to Y. The last two are
// estimated from samples of p and q. C and A are chosen by cross-validation within
// the training examples, keeping groups whole.
package hybrid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/svm"
)

// Method is a kind of classifier.
type Method string

// The three kernels, and then the classifiers that fit one mixture to each class.
const (
	Fisher        Method = "fisher"
	KL            Method = "kl"
	Bhattacharyya Method = "bhattacharyya"
	GMM           Method = "gmm"
	GGMM          Method = "ggmm"
	BGGMM         Method = "bggmm"
)

// Methods returns every method.
func Methods() []Method { return []Method{Fisher, KL, Bhattacharyya, GMM, GGMM, BGGMM} }

// Example is a labelled set of descriptors.
type Example struct {
	Descriptors bggmm.Samples
	Positive    bool
	// Group is the same for examples that must stay on one side of every split,
	// such as images of one scene. An example with none is a group of its own.
	Group string
}

// Options says what to train. The zero value is usable.
type Options struct {
	// Method is Fisher by default.
	Method Method
	// Components is the size of a mixture: DefaultComponents by default.
	Components int
	// Folds is 10 by default. Fewer are used if a class has fewer groups.
	Folds int
	// Seed decides the folds and the mixtures' starts.
	Seed uint64
	// Progress, if not nil, is called after each fold.
	Progress func()
}

// DefaultComponents is the size of a mixture unless Options says otherwise.
const DefaultComponents = 8

// rule is what a method learns.
type rule interface {
	// decide returns a value for each set that is above 0 for the positive class.
	decide(sets []bggmm.Samples) []float64
}

// Classifier is a trained method. It is safe for concurrent use.
type Classifier struct {
	learned learned
	rule    rule
}

// Prediction is the answer for one set.
type Prediction struct {
	// Decision is above 0 for the positive class.
	Decision float64
	// Probability is that of the positive class, if both are equally common. It stays
	// near 1/2 if the classifier did no better than chance on held-out groups.
	Probability float64
}

// Train fits a classifier to all the examples. It calibrates its probabilities on the
// decisions of [CrossValidate], and returns those too.
func Train(ctx context.Context, examples []Example, opts Options) (*Classifier, []float64, error) {
	heldOut, err := CrossValidate(ctx, examples, opts)
	if err != nil {
		return nil, nil, err
	}
	c, err := fit(ctx, examples, opts.withDefaults())
	if err != nil {
		return nil, nil, err
	}
	// Mirroring the decisions pins the sigmoid to 1/2 where the decision changes sign.
	decisions, labels := slices.Clone(heldOut), labelsOf(examples)
	for i, decision := range heldOut {
		decisions, labels = append(decisions, -decision), append(labels, !labels[i])
	}
	sigmoid, err := svm.Calibrate(decisions, labels)
	if err != nil {
		return nil, nil, err
	}
	c.learned.Slope = max(sigmoid.Slope, 0)
	return c, heldOut, nil
}

// CrossValidate returns each example's decision by a classifier that saw nothing of
// its group: not in fitting the mixtures, nor in choosing C.
func CrossValidate(ctx context.Context, examples []Example, opts Options) ([]float64, error) {
	opts = opts.withDefaults()
	if err := opts.check(examples); err != nil {
		return nil, err
	}
	splits := split(examples, opts.Folds, opts.Seed)
	if splits == nil {
		return nil, ErrTooFewGroups
	}
	decisions := make([]float64, len(examples))
	for _, s := range splits {
		c, err := fit(ctx, pick(examples, s.train), opts)
		if err != nil {
			return nil, err
		}
		for i, decision := range c.rule.decide(setsOf(pick(examples, s.test))) {
			decisions[s.test[i]] = decision
		}
		if opts.Progress != nil {
			opts.Progress()
		}
	}
	return decisions, nil
}

// ErrTooFewGroups says that no group can be held out without losing a class.
var ErrTooFewGroups = errors.New("hybrid: each class needs examples from at least two groups")

func fit(ctx context.Context, examples []Example, opts Options) (*Classifier, error) {
	learn := learnClassMixtures
	switch opts.Method {
	case Fisher:
		learn = learnFisher
	case KL, Bhattacharyya:
		learn = learnDivergence
	}
	l, err := learn(ctx, examples, opts)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	l.Method = opts.Method
	return l.classifier()
}

// Method returns the method that was trained.
func (c *Classifier) Method() Method { return c.learned.Method }

// Dim returns the length of the descriptors that it was trained on.
func (c *Classifier) Dim() int { return c.learned.Mixtures[0].Dim() }

// Predict classifies sets of descriptors. With KL and Bhattacharyya, many sets in one
// call cost little more than one.
func (c *Classifier) Predict(sets ...bggmm.Samples) ([]Prediction, error) {
	if err := checkSets(sets, c.Dim()); err != nil {
		return nil, err
	}
	predictions := make([]Prediction, len(sets))
	for i, decision := range c.rule.decide(sets) {
		predictions[i] = Prediction{decision, svm.Sigmoid{Slope: c.learned.Slope}.Probability(decision)}
	}
	return predictions, nil
}

func (o Options) withDefaults() Options {
	o.Method, o.Components, o.Folds = cmp.Or(o.Method, Fisher), cmp.Or(o.Components, DefaultComponents), cmp.Or(o.Folds, 10)
	return o
}

func (o Options) check(examples []Example) error {
	switch {
	case !slices.Contains(Methods(), o.Method):
		return fmt.Errorf("hybrid: there is no method %q: choose from %q", o.Method, Methods())
	case o.Components < 1 || o.Folds < 2:
		return errors.New("hybrid: at least 1 component and 2 folds are needed")
	case len(examples) == 0:
		return ErrTooFewGroups
	case (o.Method == KL || o.Method == Bhattacharyya) && len(examples) > maxMatrixSide:
		return fmt.Errorf("hybrid: %s compares every pair of examples, and takes up to %d: use %s", o.Method, maxMatrixSide, Fisher)
	}
	return checkSets(setsOf(examples), examples[0].Descriptors.Dim)
}

func checkSets(sets []bggmm.Samples, dim int) error {
	for i, set := range sets {
		if set.Dim != dim || set.Len() == 0 || set.Len()*dim != len(set.Values) {
			return fmt.Errorf("hybrid: set %d must have at least one descriptor, each of %d values", i, dim)
		}
		if slices.ContainsFunc(set.Values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }) {
			return fmt.Errorf("hybrid: set %d has a value that is not finite", i)
		}
	}
	return nil
}

// fitMixture fits a mixture to a like number of descriptors from each example.
func fitMixture(examples []Example, family bggmm.Family, opts Options) (*bggmm.Mixture, error) {
	const (
		// Each marginal has three parameters, and a kernel needs no exact optimum.
		samplesPerComponent = 2500
		maxIterations       = 20
	)
	pool := bggmm.Pool(setsOf(examples), samplesPerComponent*opts.Components)
	mixture, _, err := bggmm.Fit(pool, bggmm.Options{Components: opts.Components, Family: family, MaxIterations: maxIterations, Seed: opts.Seed})
	return mixture, err
}

func pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}

func setsOf(examples []Example) (sets []bggmm.Samples) {
	for _, example := range examples {
		sets = append(sets, example.Descriptors)
	}
	return sets
}

func labelsOf(examples []Example) (labels []bool) {
	for _, example := range examples {
		labels = append(labels, example.Positive)
	}
	return labels
}
