//go:build unix

// Command classifier times the classifier's parts beside scikit-learn, VLFeat, dlib
// and LIBSVM, on one thread each, and prints Markdown tables.
//
//	go run ./bench/classifier [-python PROGRAM] [-only mixture,surf,svm] MICC-F220
//
// The argument is that data set's folder. It needs g++, Debian's
// libdlib-dev and libvlfeat-dev, and a Python with scikit-learn, which holds LIBSVM.
package main

import (
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/feature/surf"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
)

var (
	//go:embed peers/peers.cpp
	nativeSource string
	//go:embed peers/peers.py
	pythonSource string
)

const descriptorCount = 100_000

type rig struct {
	python, folder string
	photos         []raster.Bytes
	descriptors    bggmm.Samples
	// notes follow the table of times.
	notes []string
}

func main() {
	python := flag.String("python", "python3", "a Python that has scikit-learn")
	only := flag.String("only", "mixture,surf,svm", "the parts to time")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("name a folder of photos")
	}
	if err := run(&rig{python: *python}, flag.Arg(0), *only); err != nil {
		log.Fatal(err)
	}
}

func run(r *rig, photos, only string) (err error) {
	if r.folder, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer os.RemoveAll(r.folder)
	if err := errors.Join(r.load(photos), r.compile()); err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	fmt.Println("| Processor time on one thread | Pentimento | Peer | Its time | Times as fast |\n| --- | --: | --- | --: | --: |")
	parts := map[string]func() error{"mixture": r.mixture, "surf": r.surf, "svm": r.svm}
	for name := range strings.SplitSeq(only, ",") {
		if parts[name] == nil {
			return fmt.Errorf("there is no part %q", name)
		}
		if err := parts[name](); err != nil {
			return err
		}
	}
	for _, note := range r.notes {
		fmt.Printf("\n%s\n", note)
	}
	return nil
}

// load reads photos until they have given enough descriptors.
func (r *rig) load(folder string) error {
	inputs, _, err := batch.List(context.Background(), []string{folder}, batch.ListOptions{})
	if err != nil {
		return err
	}
	var values []float32
	for _, in := range inputs {
		file, err := imagefile.Open(in.Path)
		if err != nil {
			return err
		}
		// Masks have few points, and a forgery of the last photo would repeat it.
		if _, found := surf.Extract(file.Image.Y, 1000); len(found) == 1000*surf.Length && !strings.Contains(in.Path, "tamp") {
			r.photos, values = append(r.photos, file.Image.Y), append(values, found...)
		}
		if len(values) == descriptorCount*surf.Length {
			r.descriptors = bggmm.Samples{Values: values, Dim: surf.Length}
			return nil
		}
	}
	return fmt.Errorf("%s has only %d photos with enough detail", folder, len(r.photos))
}

func (r *rig) path(name string) string { return filepath.Join(r.folder, name) }

func (r *rig) compile() error {
	compiler := exec.Command("g++", "-O3", "-march=native", "-DNDEBUG", "-x", "c++", "-", "-o", r.path("peers"), "-ldlib", "-l:libblas.so.3", "-lvl")
	compiler.Stdin, compiler.Stderr = strings.NewReader(nativeSource), os.Stderr
	return compiler.Run()
}

// save writes values for a peer to read, and returns the file's path.
func (r *rig) save(name string, values any) (string, error) {
	data, err := binary.Append(nil, binary.NativeEndian, values)
	return r.path(name), errors.Join(err, os.WriteFile(r.path(name), data, 0o600))
}

// ask runs a peer on one thread, and returns the numbers that it prints.
func ask(program string, args ...any) (numbers []float64, err error) {
	peer := exec.Command(program)
	for _, arg := range args {
		peer.Args = append(peer.Args, fmt.Sprint(arg))
	}
	peer.Env, peer.Stderr = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1"), os.Stderr
	output, err := peer.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	for word := range strings.FieldsSeq(string(output)) {
		number, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// quickest returns the processor seconds of the quickest of some runs. On one thread,
// other programs disturb those less than they do the clock.
func quickest(runs int, job func()) float64 {
	spent := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			panic(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	least := time.Hour
	for range runs {
		start := spent()
		job()
		least = min(least, spent()-start)
	}
	return least.Seconds()
}

func printRow(job string, ours float64, peer string, theirs float64) {
	fmt.Printf("| %s | %.2f ms | %s | %.2f ms | %.1f |\n", job, 1000*ours, peer, 1000*theirs, theirs/ours)
}
