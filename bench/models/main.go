// Command models times outliers, embed, restore, train and classify, through the library
// and the command line, on a small, a usual and a ten times larger number of made images.
// Run it from the repository's root:
//
//	go run ./bench/models [-usual 100]
//
// Both ways read and decode the files. Only the command writes its results.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const small = 20

func main() {
	log.SetFlags(0)
	usual := flag.Int("usual", 100, "the usual number of images")
	if flag.Parse(); *usual < small {
		log.Fatalf("-usual must be at least %d", small)
	}
	if err := run([]int{small, *usual, 10 * *usual}); err != nil {
		log.Fatal(err)
	}
}

func run(counts []int) (err error) {
	folder, err := os.MkdirTemp("", "pentimento-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	program := filepath.Join(folder, "pentimento")
	if output, err := exec.Command("go", "build", "-o", program, "./cmd/pentimento").CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w\n%s", err, output)
	}
	fmt.Println("| Job | Images | Command, s | Library, s | Command, CPU ms an image |\n| --- | --: | --: | --: | --: |")
	parts, photos := &imageSet{folder: filepath.Join(folder, "parts"), draw: part}, &imageSet{folder: filepath.Join(folder, "photos"), draw: photo}
	for _, count := range counts {
		if err := errors.Join(parts.grow(count), photos.grow(count)); err != nil {
			return err
		}
		for _, j := range jobs(parts, photos, folder) {
			if err := j.measure(program, count); err != nil {
				return fmt.Errorf("%s: %w", j.name, err)
			}
		}
	}
	return nil
}

func (j job) measure(program string, count int) error {
	command, start := exec.Command(program, j.args...), time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	wall, cpu := time.Since(start), command.ProcessState.UserTime()+command.ProcessState.SystemTime()
	start = time.Now()
	if err := j.library(); err != nil {
		return err
	}
	fmt.Printf("| %s | %d | %.2f | %.2f | %.1f |\n", j.name, count, wall.Seconds(), time.Since(start).Seconds(), 1000*cpu.Seconds()/float64(count))
	return nil
}
