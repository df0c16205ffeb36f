package svm_test

import (
	"fmt"
	"log"

	"github.com/pentimento/pentimento/svm"
)

// No line parts the corners of a square by their diagonals, but a Gaussian kernel does.
func ExampleFit() {
	corners := [][]float32{{0, 0}, {1, 1}, {0, 1}, {1, 0}}
	machine, err := svm.Fit(corners, []bool{true, true, false, false}, svm.RBF(1), svm.Options{C: 10})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %.1f\n", machine.Decision([]float32{1, 1}), machine.Decision([]float32{0, 1}))
	// Output: 1.0 -1.0
}

func ExampleFitLinear() {
	plane, err := svm.FitLinear([][]float32{{-2}, {-1}, {1}, {3}}, []bool{false, false, true, true}, svm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plane.Decision([]float32{2}) > 0)
	// Output: true
}
