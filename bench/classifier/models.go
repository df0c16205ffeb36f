//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/svm"
)

// mixture times an iteration as the difference between a long fit and a short one,
// which leaves each program's start out.
func (r *rig) mixture() error {
	const components, few, many, set = 32, 3, 13, 1000
	path, err := r.save("descriptors", r.descriptors.Values)
	if err != nil {
		return err
	}
	var mixture *bggmm.Mixture
	fit := func(iterations int) float64 {
		return quickest(2, func() {
			mixture, _, err = bggmm.Fit(r.descriptors, bggmm.Options{Components: components, MaxIterations: iterations, Tolerance: math.Inf(-1), Levels: 256})
		})
	}
	shorter := fit(few)
	iteration := (fit(many) - shorter) / (many - few)
	if err != nil {
		return err
	}
	table, vector := mixture.Table(), []float32(nil)
	fisher := quickest(3, func() {
		for from := 0; from < descriptorCount; from += set {
			vector = table.Fisher(vector, r.descriptors.Slice(from, from+set))
			bggmm.Normalise(vector)
		}
	}) / (descriptorCount / set)

	vlfeat, err := ask(r.path("peers"), "mixture", path, r.descriptors.Dim, components, set, few, many)
	if err != nil {
		return err
	}
	sklearn, err := ask(r.python, "-c", pythonSource, "mixture", path, r.descriptors.Dim, components, few, many)
	if err != nil {
		return err
	}
	const job = "EM iteration, 100,000 × 64, 32 components"
	printRow(job, iteration, "scikit-learn (Gaussian)", sklearn[0])
	printRow(job, iteration, "VLFeat (Gaussian)", vlfeat[0])
	printRow("Fisher vector of 1,000 descriptors", fisher, "VLFeat (Gaussian)", vlfeat[1])
	return nil
}

// svm labels descriptors by a curved boundary, and gets one label in twenty wrong.
func (r *rig) svm() error {
	const gamma, cost = 2, 1
	for _, n := range []int{2000, 20000} {
		var values []float32
		samples, labels, random := make([][]float32, n), make([]bool, n), rand.New(rand.NewPCG(1, 1))
		for i := range samples {
			x := r.descriptors.At(i * descriptorCount / n)
			samples[i], values = x, append(values, x...)
			labels[i] = x[22]*x[42] > x[26]*x[38] != (random.IntN(20) == 0)
		}
		samplesPath, err := r.save("samples", values)
		if err != nil {
			return err
		}
		labelsPath, err := r.save("labels", labels)
		if err != nil {
			return err
		}
		var machine *svm.Machine
		ours := quickest(max(1, 6000/n), func() { machine, err = svm.Fit(samples, labels, svm.RBF(gamma), svm.Options{C: cost}) })
		if err != nil {
			return err
		}
		peer, err := ask(r.python, "-c", pythonSource, "svm", samplesPath, r.descriptors.Dim, labelsPath, gamma, cost)
		if err != nil {
			return err
		}
		printRow(fmt.Sprintf("SVM, Gaussian kernel, %d × 64", n), ours, "LIBSVM (in scikit-learn)", peer[0])
		r.notes = append(r.notes, fmt.Sprintf("The SVM's objective at %d samples is %.3f and LIBSVM's is %.3f: a relative difference of %.0e.",
			n, machine.Solution.Objective, peer[1], math.Abs(machine.Solution.Objective/peer[1]-1)))
	}
	return nil
}
