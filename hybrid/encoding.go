package hybrid

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/simd"
	"github.com/pentimento/pentimento/svm"
)

const formatVersion = 1

var errDamaged = errors.New("hybrid: the stored classifier is damaged")

// learned is all that a classifier is made from, and the stored form.
type learned struct {
	Version int
	Method  Method
	// Mixtures has the shared mixture, followed by those of any support vectors; or
	// the negative class's and the positive's.
	Mixtures []*bggmm.Mixture
	// Weights is the hyperplane for Fisher vectors.
	Weights []float32
	// Coefficients has one value for each support vector, and Sharpness is A.
	Coefficients []float64
	Sharpness    float64
	Bias         float64
	// Slope is that of the sigmoid from decisions to probabilities.
	Slope float64
}

func (l learned) classifier() (*Classifier, error) {
	if len(l.Mixtures) == 0 || slices.ContainsFunc(l.Mixtures, func(m *bggmm.Mixture) bool { return m.Dim() != l.Mixtures[0].Dim() }) {
		return nil, errDamaged
	}
	numbers := append([]float64{l.Sharpness, l.Bias, l.Slope, float64(simd.Dot(l.Weights, l.Weights))}, l.Coefficients...)
	if slices.ContainsFunc(numbers, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) || l.Sharpness < 0 {
		return nil, errDamaged
	}
	l.Version = formatVersion
	table, rest := l.Mixtures[0].Table(), l.Mixtures[1:]
	switch {
	case l.Method == Fisher && len(l.Weights) == table.FisherLen():
		return &Classifier{l, fisherRule{table, svm.Linear{Weights: l.Weights, Bias: l.Bias}}}, nil
	case (l.Method == KL || l.Method == Bhattacharyya) && len(rest) == len(l.Coefficients):
		solution := svm.Solution{Coefficients: l.Coefficients, Bias: l.Bias}
		return &Classifier{l, divergenceRule{l.Method, table, rest, draw(rest, drawsPerSet), l.Sharpness, solution}}, nil
	case (l.Method == GMM || l.Method == GGMM || l.Method == BGGMM) && len(rest) == 1:
		return &Classifier{l, likelihoodRule{table, rest[0].Table()}}, nil
	}
	return nil, errDamaged
}

// MarshalBinary returns the classifier in a versioned format.
func (c *Classifier) MarshalBinary() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(c.learned)
	return data.Bytes(), err
}

// UnmarshalBinary sets c to what MarshalBinary stored.
func (c *Classifier) UnmarshalBinary(data []byte) error {
	var l learned
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&l)
	if l.Version > formatVersion {
		return fmt.Errorf("hybrid: the classifier has format %d, and this version reads up to %d", l.Version, formatVersion)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	stored, err := l.classifier()
	if err == nil {
		*c = *stored
	}
	return err
}
