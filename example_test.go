package pentimento_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/pentimento/pentimento"
)

func ExampleScan() {
	photo, err := os.Open("examples/launch-pad-cloned.jpg")
	if err != nil {
		log.Fatal(err)
	}
	defer photo.Close()

	result, err := pentimento.Scan(context.Background(), photo, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	for _, finding := range result.Findings {
		fmt.Println(finding.Detector, "has a source:", finding.Source != nil)
	}
	// Output:
	// tampered
	// clone has a source: true
}

func ExampleOptions() {
	opts := &pentimento.Options{Only: []string{"clone"}}
	result, err := pentimento.ScanFile(context.Background(), "examples/bricks-untouched.jpg", opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, result.Detectors)
	// Output: no-evidence [clone]
}
