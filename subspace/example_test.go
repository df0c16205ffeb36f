package subspace_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/pentimento/pentimento/subspace"
)

func ExampleFitLaplace() {
	// Thirty ramps of different slopes, one of them with a stuck pixel.
	ramps := make([]subspace.Matrix, 30)
	for k := range ramps {
		ramps[k] = subspace.Matrix{Data: make([]float32, 64), Rows: 8, Cols: 8}
		for i := range ramps[k].Data {
			ramps[k].Data[i] = float32(k * (i % 8))
		}
	}
	ramps[10].Data[21] = 255

	model, err := subspace.FitLaplace(context.Background(), ramps, subspace.Options{Rows: 1, Cols: 1, RefitMean: true})
	if err != nil {
		log.Fatal(err)
	}
	seen := model.Infer(ramps[10])
	worst := slices.Index(seen.Beta.Data, slices.Min(seen.Beta.Data))
	fmt.Printf("pixel %d should be %.0f\n", worst, seen.Reconstruction.Data[worst])
	// Output: pixel 21 should be 50
}
