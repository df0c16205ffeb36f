// Command outliers measures how the outliers command grows with the number of
// images, beside the time that it takes just to decode them.
//
//	go run ./bench/outliers [-images 100000] DATA
//
// It makes different JPEG files of 256 px from the good bottles in
// DATA/collections/bottle, which take about 12 kB each in the temporary folder.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/pentimento/pentimento/internal/cli"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report/view"
)

func main() {
	log.SetFlags(0)
	images := flag.Int("images", 10000, "how many images the larger run has")
	child := flag.String("child", "", "do one measured `JOB` on the folder: decode or outliers")
	flag.Parse()
	var err error
	switch {
	case flag.NArg() != 1 || *images < 100:
		err = errors.New("usage: outliers [-images N] DATA, with N from 100")
	case *child != "":
		err = work(*child, flag.Arg(0))
	default:
		err = compare(flag.Arg(0), *images)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// work prints the memory that the job took from the system, which bounds its peak.
func work(job, folder string) error {
	if job == "decode" {
		paths, _ := filepath.Glob(filepath.Join(folder, "*"))
		errs := make([]error, len(paths))
		parallel.For(len(paths), func(i int) { _, errs[i] = imagefile.Open(paths[i]) })
		if err := errors.Join(errs...); err != nil {
			return err
		}
	} else if cli.Run(context.Background(), []string{"outliers", "--json", folder}, nil, io.Discard, os.Stderr) != 0 {
		return errors.New("outliers failed")
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Print(memory.Sys)
	return nil
}

type cost struct {
	cpu, wall time.Duration
	bytes     int
}

func measure(job, folder string) (c cost, err error) {
	self, err := os.Executable()
	if err != nil {
		return c, err
	}
	var messages bytes.Buffer
	command, start := exec.Command(self, "-child", job, folder), time.Now()
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		return c, fmt.Errorf("%w\n%s", err, &messages)
	}
	c = cost{cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime(), wall: time.Since(start)}
	c.bytes, err = strconv.Atoi(string(output))
	return c, err
}

func compare(data string, images int) error {
	folder, err := os.MkdirTemp("", "outliers")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	fmt.Println("| Images | Seconds | CPU ms an image | Decoding alone | Ratio | Memory, MB |\n| --- | --- | --- | --- | --- | --- |")
	made := 0
	for _, count := range []int{images / 10, images} {
		if err := makeImages(data, folder, made, count); err != nil {
			return err
		}
		made = count
		decoding, decodeErr := measure("decode", folder)
		judging, err := measure("outliers", folder)
		if err = errors.Join(decodeErr, err); err != nil {
			return err
		}
		each := func(c cost) float64 { return 1000 * c.cpu.Seconds() / float64(count) }
		fmt.Printf("| %d | %.1f | %.2f | %.2f | %.1f | %d |\n",
			count, judging.wall.Seconds(), each(judging), each(decoding), each(judging)/each(decoding), judging.bytes/1e6)
	}
	return nil
}

// makeImages shifts and dims the bottles a little, so that no two are copies.
func makeImages(data, folder string, from, to int) error {
	paths, _ := filepath.Glob(filepath.Join(data, "collections", "bottle", "train-good-*.jpg"))
	if len(paths) == 0 {
		return fmt.Errorf("%s has no collections/bottle", data)
	}
	errs := make([]error, len(paths))
	parallel.For(len(paths), func(k int) {
		file, err := imagefile.Open(paths[k])
		for i := from + k; i < to && err == nil; i += len(paths) {
			rng := rand.New(rand.NewPCG(uint64(i), 1))
			m, shift := file.Image.Crop(file.Image.Bounds()), rng.IntN(4)*file.Image.Y.W+rng.IntN(4)
			for _, plane := range m.Planes() {
				copy(plane.Pix, plane.Pix[shift:])
			}
			dim(m.Y, 1-0.1*rng.Float32())
			err = os.WriteFile(filepath.Join(folder, strconv.Itoa(i)+".jpg"), view.JPEG(m.YCbCr(), 92), 0o644)
		}
		errs[k] = err
	})
	return errors.Join(errs...)
}

func dim(p raster.Bytes, gain float32) {
	for i, v := range p.Pix {
		p.Pix[i] = uint8(gain * float32(v))
	}
}
