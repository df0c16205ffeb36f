package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"github.com/pentimento/pentimento/subspace"
)

//go:embed twin.py
var twin string

// compareSpeed gives NumPy the same samples and the same number of iterations. The
// bounds show that both did the same work.
func compareSpeed(ctx context.Context, s *set, python string) {
	const rank, repeats = 14, 5
	samples := s.matrices()
	var model *subspace.Laplace
	timeFit := func(threads int) float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		best := math.Inf(1)
		for range repeats {
			start := time.Now()
			model = must(subspace.FitLaplace(ctx, samples, subspace.Options{Rows: rank, Cols: rank}))
			best = min(best, time.Since(start).Seconds())
		}
		return best
	}
	ours, together := timeFit(1), timeFit(runtime.NumCPU())

	var input bytes.Buffer
	for _, x := range samples {
		check(binary.Write(&input, binary.LittleEndian, x.Data))
	}
	iterations := len(model.Bounds)
	command := exec.CommandContext(ctx, python, "-c", twin, strconv.Itoa(side), strconv.Itoa(rank), strconv.Itoa(iterations))
	command.Env, command.Stdin, command.Stderr = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"), &input, os.Stderr
	var fast, bound, literal float64
	must(fmt.Sscan(string(must(command.Output())), &fast, &bound, &literal))

	heading(fmt.Sprintf("Fitting L1-2DPPCA to %d ORL faces at rank %d, %d iterations", len(samples), rank, iterations),
		"Program", "Seconds", "Against ours on one thread", "Bound per pixel")
	line := func(name string, seconds float64, bound string) {
		row(name, fmt.Sprintf("%.3f", seconds), fmt.Sprintf("%.1f ×", seconds/ours), bound)
	}
	ourBound := fmt.Sprintf("%.4f", model.Bounds[iterations-1])
	line("Pentimento, one thread", ours, ourBound)
	line(fmt.Sprintf("Pentimento, %d threads", runtime.NumCPU()), together, ourBound)
	line("NumPy, the same algorithm in float32, one thread", fast, fmt.Sprintf("%.4f", bound))
	line("NumPy, the paper's equation 15 alone in float64, scaled up from 32 solves", literal, "")
}
