package hybrid

import (
	"context"

	"github.com/pentimento/pentimento/svm"
)

const (
	innerFolds = 5
	// maxMatrixSide keeps a kernel matrix to 100 MB.
	maxMatrixSide = 5000
)

// costs are the values of C that are tried. Every kernel is about 1 on its diagonal.
var costs = []float64{1, 10, 100}

// trial trains on a fold, and returns the decisions for its test examples.
type trial func(f fold, opts svm.Options) ([]float64, error)

// tune returns the options with the best balanced accuracy in cross-validation, and
// that accuracy. With too few groups to tell, it returns the first.
func tune(ctx context.Context, examples []Example, seed uint64, try trial) (best svm.Options, accuracy float64, err error) {
	folds := split(examples, innerFolds, seed)
	best = svm.Options{C: costs[0], Balanced: true}
	if folds == nil {
		return best, 0, nil
	}
	for _, cost := range costs {
		opts := svm.Options{C: cost, Balanced: true}
		var right, all [2]float64
		for _, f := range folds {
			if ctx.Err() != nil {
				return best, 0, ctx.Err()
			}
			decisions, err := try(f, opts)
			if err != nil {
				return best, 0, err
			}
			for i, decision := range decisions {
				positive := examples[f.test[i]].Positive
				if all[class(positive)]++; decision > 0 == positive {
					right[class(positive)]++
				}
			}
		}
		if balanced := (right[0]/all[0] + right[1]/all[1]) / 2; balanced > accuracy {
			best, accuracy = opts, balanced
		}
	}
	return best, accuracy, nil
}

// matrixTrial trains on parts of a kernel matrix.
func matrixTrial(matrix [][]float32, labels []bool) trial {
	return func(f fold, opts svm.Options) ([]float64, error) {
		part := pick(matrix, f.train)
		for i, row := range part {
			part[i] = pick(row, f.train)
		}
		solution, err := svm.Solve(part, pick(labels, f.train), opts)
		if err != nil {
			return nil, err
		}
		decisions := make([]float64, len(f.test))
		for i, example := range f.test {
			decisions[i] = solution.Decision(pick(matrix[example], f.train))
		}
		return decisions, nil
	}
}

// square returns a matrix whose entries are entry(i, j) for j ≤ i, and symmetric.
func square(n int, entry func(i, j int) float32) [][]float32 {
	matrix := make([][]float32, n)
	for i := range matrix {
		matrix[i] = make([]float32, n)
		for j := range i + 1 {
			matrix[i][j] = entry(i, j)
			matrix[j][i] = matrix[i][j]
		}
	}
	return matrix
}
