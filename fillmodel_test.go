package pentimento_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/pentimento/pentimento"
)

func ExampleLoadFillModel() {
	model, err := pentimento.LoadFillModel("internal/detect/filltrace/testdata/format1.model")
	if err != nil {
		log.Fatal(err)
	}
	options := pentimento.Options{Only: []string{"fill-trace"}, Model: model}
	fmt.Println(options.Validate())
	// Output: <nil>
}

func ExampleReadFillModel() {
	_, err := pentimento.ReadFillModel(strings.NewReader("something else"))
	fmt.Println(err)
	// Output: not a fill model: make one with 'pentimento train --level region'
}
