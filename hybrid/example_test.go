package hybrid_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/hybrid"
)

// The two classes have the same mean and variance, and differ only in shape.
func ExampleTrain() {
	source := rand.NewPCG(1, 2)
	draw := func(shape float64) bggmm.Samples {
		marginal := bggmm.Marginal{Scale: 1, Shape: shape, Support: bggmm.Unbounded()}
		mixture, err := bggmm.New([]bggmm.Component{{Weight: 1, Marginals: []bggmm.Marginal{marginal}}})
		if err != nil {
			log.Fatal(err)
		}
		return mixture.Sample(500, source)
	}
	var examples []hybrid.Example
	for range 20 {
		examples = append(examples, hybrid.Example{Descriptors: draw(1), Positive: true}, hybrid.Example{Descriptors: draw(4)})
	}

	classifier, _, err := hybrid.Train(context.Background(), examples, hybrid.Options{Components: 1})
	if err != nil {
		log.Fatal(err)
	}
	predictions, err := classifier.Predict(draw(1), draw(4))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(predictions[0].Probability > 0.9, predictions[1].Probability < 0.1)
	// Output: true true
}
