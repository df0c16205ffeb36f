// Command scan times a scan beside an OpenCV detector, through the library and the command
// line, from 0.1 to 48 megapixels and on sets of a manifest. Run it from the repository's root:
//
//	go run ./bench/scan [-manifest DATA/photos/manifest.csv -sets casia-copy,grip]
//
// python3 must have OpenCV. Each figure is the best of -rounds runs, taken in turn.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/manifest"
)

// input is a list of images that is scanned in one run.
type input struct {
	name  string
	paths []string
	// plainToo also times the path without vector instructions.
	plainToo bool
}

// cost is what one run took, for each image.
type cost struct {
	cpu, wall time.Duration
	peakBytes int64
}

func main() {
	manifestPath := flag.String("manifest", "", "a manifest whose sets are timed too")
	sets := flag.String("sets", "casia-copy,untouched-kodak,grip,untouched-urban,untouched-camera", "which sets")
	rounds := flag.Int("rounds", 3, "runs of each, unless one takes over "+longRun.String())
	largest := flag.Float64("largest", 48, "the most megapixels of a made image")
	flag.Parse()
	if err := run(*manifestPath, strings.Split(*sets, ","), *rounds, *largest); err != nil {
		log.Fatal(err)
	}
}

func run(manifestPath string, sets []string, rounds int, largest float64) (err error) {
	folder, err := os.MkdirTemp("", "pentimento-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	program := filepath.Join(folder, "pentimento")
	if output, err := exec.Command("go", "build", "-o", program, "./cmd/pentimento").CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w\n%s", err, output)
	}
	inputs, err := setsOf(manifestPath, sets)
	made, madeErr := makePhotos(folder, largest)
	if err := errors.Join(err, madeErr); err != nil {
		return err
	}
	fmt.Println("| Images | OpenCV, CPU ms | `clone`, CPU ms | ÷ OpenCV | All detectors, CPU ms | ÷ OpenCV | Plain Go, CPU ms | Command, ms | Library, ms | 1 core ÷ all | Peak memory, MB |")
	fmt.Println(strings.Repeat("| --- ", 11) + "|")
	for _, in := range slices.Concat(inputs, made) {
		if err := compare(in, program, filepath.Join(folder, "masks"), rounds); err != nil {
			return err
		}
	}
	return nil
}

func setsOf(manifestPath string, sets []string) (inputs []input, err error) {
	for i := 0; manifestPath != "" && i < len(sets); i++ {
		rows, err := manifest.Read(context.Background(), manifestPath, manifest.Options{Sets: sets[i : i+1]})
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input{name: sets[i]})
		for _, row := range rows {
			inputs[i].paths = append(inputs[i].paths, row.Image)
		}
	}
	return inputs, nil
}

// makePhotos writes forged landscapes; many of the small ones, so that starting a program counts little.
func makePhotos(folder string, largest float64) (inputs []input, err error) {
	for _, size := range []struct{ w, h, count int }{{365, 274, 60}, {1155, 866, 8}, {4000, 3000, 1}, {8000, 6000, 1}} {
		if float64(size.w*size.h) > largest*1e6 {
			break
		}
		in := input{name: fmt.Sprintf("%d made, %.2g MP", size.count, float64(size.w*size.h)/1e6), plainToo: size.w < 8000}
		for i := range size.count {
			rng := rand.New(rand.NewPCG(uint64(size.w), uint64(i)))
			m, path := forge.Landscape(rng, size.w, size.h), filepath.Join(folder, fmt.Sprint(size.w, "-", i, ".jpg"))
			forge.Clone(rng, m, forge.Recipe{Side: size.h / 8})
			in.paths, err = append(in.paths, path), errors.Join(err, os.WriteFile(path, forge.JPEG(m, 90), 0o600))
		}
		inputs = append(inputs, in)
	}
	return inputs, err
}

func compare(in input, program, masks string, rounds int) (err error) {
	command := func(program, setting string, flags ...string) func() cost {
		return func() cost {
			c := exec.Command(program, slices.Concat([]string{"scan", "--json", "--masks", masks}, flags, in.paths)...)
			c.Env = append(os.Environ(), setting)
			start := time.Now()
			peak, failure := runWatched(c)
			if failure != nil {
				err = errors.Join(err, fmt.Errorf("%s on %s: %w", program, in.name, failure))
				return cost{}
			}
			return cost{c.ProcessState.UserTime() + c.ProcessState.SystemTime(), time.Since(start), peak}
		}
	}
	plainGo := func() cost { return cost{} }
	if in.plainToo {
		plainGo = command(program, "GODEBUG=cpu.avx2=off")
	}
	library := func() cost {
		start := time.Now()
		for _, path := range in.paths {
			_, failure := pentimento.ScanFile(context.Background(), path, nil)
			err = errors.Join(err, failure)
		}
		return cost{wall: time.Since(start)}
	}
	best := bestOf(rounds, command("bench/scan/opencv_peer.py", "OMP_NUM_THREADS=1"), command(program, "GODEBUG=", "--only", "clone"),
		command(program, "GODEBUG="), plainGo, command(program, "GOMAXPROCS=1"), library)
	peer, clone, all, plain, oneCore := best[0], best[1], best[2], best[3], best[4]
	ms := func(d time.Duration) float64 { return d.Seconds() * 1000 / float64(len(in.paths)) }
	plainMS := "–"
	if in.plainToo {
		plainMS = fmt.Sprintf("%.0f", ms(plain.cpu))
	}
	fmt.Printf("| %s | %.0f | %.0f | %.2f | %.0f | %.2f | %s | %.0f | %.0f | %.2f | %d |\n", in.name, ms(peer.cpu), ms(clone.cpu), ms(clone.cpu)/ms(peer.cpu),
		ms(all.cpu), ms(all.cpu)/ms(peer.cpu), plainMS, ms(all.wall), ms(best[5].wall), ms(oneCore.wall)/ms(all.wall), all.peakBytes/1e6)
	return err
}

// runWatched runs a command and returns its peak memory, or 0 on a system other than Linux.
// The figure that wait gives would include this process's own.
func runWatched(c *exec.Cmd) (peakBytes int64, err error) {
	if err := c.Start(); err != nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- c.Wait() }()
	for {
		select {
		case err := <-done:
			return peakBytes, err
		case <-time.After(10 * time.Millisecond):
			var kilobytes int64
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.Process.Pid))
			_, rest, _ := strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(rest, &kilobytes)
			peakBytes = max(peakBytes, 1024*kilobytes)
		}
	}
}

// longRun is long enough for one run to average out the noise of a start.
const longRun = 8 * time.Second

// bestOf returns each run's least times, and its most memory.
func bestOf(rounds int, runs ...func() cost) []cost {
	best := make([]cost, len(runs))
	for round := range rounds {
		for i, run := range runs {
			if best[i].wall > longRun {
				continue
			}
			c := run()
			if round > 0 {
				c = cost{min(c.cpu, best[i].cpu), min(c.wall, best[i].wall), max(c.peakBytes, best[i].peakBytes)}
			}
			best[i] = c
		}
	}
	return best
}
