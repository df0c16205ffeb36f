package outlier_test

import (
	"context"
	"fmt"
	"image"
	"log"

	"github.com/pentimento/pentimento/internal/parts"
	"github.com/pentimento/pentimento/outlier"
)

func ExampleFind() {
	photos := make([]image.Image, 30)
	for i := range photos {
		photos[i] = parts.Photo(i, 0)
	}
	photos[17] = parts.Stained(parts.Photo(17, 0), image.Rect(44, 30, 52, 38))

	model, err := outlier.Find(context.Background(), outlier.Images(photos...), outlier.Options{}, func(r outlier.Result) error {
		if r.Outlier {
			fmt.Println("photo", r.Index, "has a", r.Kind)
		}
		return r.Err
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the photos are", model.Layout())
	// Output:
	// photo 17 has a defect
	// the photos are aligned
}
