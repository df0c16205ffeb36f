// Command scale tries and measures pentimento on a queue, with real processes on loopback.
//
//	go run ./bench/scale [-program FILE] [DATA]   the queue's CPU time, and a submitter's jobs a second
//	go run ./bench/scale [-program FILE] -trial   10,000 images while everything is killed and restarted
//
// DATA is a folder of photos. Without it, photos are generated.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	program := flag.String("program", "", "the pentimento to run; by default it is built")
	trial := flag.Bool("trial", false, "run the trial instead of the benchmark")
	images := flag.Int("images", 10_000, "the number of images in the trial")
	serve := flag.String("serve", "", "be the NATS server at this address (used by this command itself)")
	flag.Parse()
	log.SetFlags(0)
	if *serve != "" {
		log.Fatal(serveQueue(*serve))
	}
	if err := run(*program, *trial, *images, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(program string, trial bool, images int, data string) error {
	folder, err := os.MkdirTemp("", "pentimento-scale-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if program == "" {
		program = filepath.Join(folder, "pentimento")
		if out, err := exec.Command("go", "build", "-o", program, "./cmd/pentimento").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	r, err := newRig(program, folder)
	if err != nil {
		return err
	}
	defer r.killAll()
	if trial {
		return r.trial(images)
	}
	return r.measure(data)
}
