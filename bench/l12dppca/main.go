// Command l12dppca repeats the experiments of Ju et al. (2015) with every method of
// the package subspace, or times its fit beside NumPy's.
//
//	go run ./bench/l12dppca DATA OUT    prints the tables, and writes plots and pictures to OUT
//	go run ./bench/l12dppca -speed DATA
//
// DATA holds the folders papers/mnist, papers/yale, papers/orl and papers/eth80.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	speed := flag.Bool("speed", false, "time the fit on ORL instead")
	python := flag.String("python", "python3", "the Python that has NumPy")
	flag.Parse()
	ctx, data, out := context.Background(), filepath.Join(flag.Arg(0), "papers"), flag.Arg(1)
	switch {
	case *speed && flag.NArg() == 1:
		compareSpeed(ctx, orl(data), *python)
	case !*speed && flag.NArg() == 2:
		check(os.MkdirAll(out, 0o755))
		digits(ctx, data, out)
		sets := []*set{yale(data), orl(data), eth80(data)}
		repair(ctx, sets[1])
		compareMethods(ctx, sets, out)
	default:
		log.Fatal("usage: l12dppca DATA OUT, or l12dppca -speed DATA")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func heading(title string, columns ...string) {
	fmt.Printf("\n%s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("| --- ", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
