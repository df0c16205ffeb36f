package svm

import (
	"errors"
	"math"
	"slices"
)

// Sigmoid turns a decision value d into the probability 1 / (1 + exp(−Slope d − Offset)).
type Sigmoid struct{ Slope, Offset float64 }

// Probability returns the probability of the positive class.
func (s Sigmoid) Probability(decision float64) float64 {
	return 1 / (1 + math.Exp(-s.Slope*decision-s.Offset))
}

// Calibrate fits Platt's sigmoid. The decision values must be of samples that the
// machine was not trained on, as cross-validation gives, or it will be too sure.
func Calibrate(decisions []float64, labels []bool) (Sigmoid, error) {
	positives, negatives := count(labels)
	if len(decisions) != len(labels) || positives == 0 || negatives == 0 || slices.ContainsFunc(decisions, func(d float64) bool { return !finite(d) }) {
		return Sigmoid{}, errors.New("svm: calibration needs a finite decision value for each label, and both classes")
	}
	// Targets short of 0 and 1 keep the slope finite when the classes are apart.
	targets := make([]float64, len(labels))
	for i, label := range labels {
		if targets[i] = 1 / (negatives + 2); label {
			targets[i] = (positives + 1) / (positives + 2)
		}
	}
	loss := func(s Sigmoid) (sum float64) {
		for i, d := range decisions {
			z := s.Slope*d + s.Offset
			sum += max(z, 0) - targets[i]*z + math.Log1p(math.Exp(-math.Abs(z)))
		}
		return sum
	}
	s := Sigmoid{Offset: math.Log((positives + 1) / (negatives + 1))}
	for range 100 {
		step, before := s.newtonStep(decisions, targets), loss(s)
		for length := 1.0; ; length /= 2 {
			if length < 1e-6 {
				return s, nil
			}
			if next := (Sigmoid{s.Slope + length*step.Slope, s.Offset + length*step.Offset}); loss(next) < before-1e-12 {
				s = next
				break
			}
		}
	}
	return s, nil
}

func (s Sigmoid) newtonStep(decisions, targets []float64) Sigmoid {
	const ridge = 1e-9 // for decision values that are all the same
	var bySlope, byOffset, mixed float64
	slopes, offsets := ridge, ridge
	for i, d := range decisions {
		p := s.Probability(d)
		bySlope += (targets[i] - p) * d
		byOffset += targets[i] - p
		slopes += p * (1 - p) * d * d
		mixed += p * (1 - p) * d
		offsets += p * (1 - p)
	}
	determinant := slopes*offsets - mixed*mixed
	return Sigmoid{(offsets*bySlope - mixed*byOffset) / determinant, (slopes*byOffset - mixed*bySlope) / determinant}
}
