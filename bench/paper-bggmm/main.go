// Command paper-bggmm repeats the experiments of Alharbi et al., and prints each as a
// Markdown table beside the paper's figures.
//
//	go run ./bench/paper-bggmm synthetic
//	go run ./bench/paper-bggmm [-sets SET] [-features sift] [-plots DIR] table3|figure5 MANIFEST
//
// "synthetic" is tables 1 and 2, and "table3" draws figure 6 too. MANIFEST is anything
// that pentimento evaluate takes, such as the folder MICC-F220 or MICC-F2000.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"strings"

	"github.com/pentimento/pentimento/internal/classifier"
)

func main() {
	var e experiment
	sets := flag.String("sets", "", "use only these sets of the manifest")
	features := flag.String("features", string(classifier.SURF), "surf or sift")
	flag.StringVar(&e.plots, "plots", "", "draw the figures in this folder")
	flag.Parse()
	ctx, err := context.Background(), errors.New("give synthetic, or table3 or figure5 and a manifest")
	if flag.Arg(0) == "synthetic" {
		err = synthetic()
	} else if run := map[string]func(context.Context) error{"table3": e.table3, "figure5": e.figure5}[flag.Arg(0)]; run != nil && flag.NArg() == 2 {
		if err = e.load(ctx, flag.Arg(1), strings.Fields(strings.ReplaceAll(*sets, ",", " ")), classifier.Features(*features)); err == nil {
			err = run(ctx)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}
