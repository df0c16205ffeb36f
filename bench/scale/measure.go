package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// cost is what one run on a queue took, in seconds.
type cost struct{ submitter, server, worker, wall float64 }

func (c cost) total() float64 { return c.submitter + c.server + c.worker }

// measure prints what the queue adds to a scan of photos, and what a job costs by
// itself, which images of one pixel show.
func (r *rig) measure(photos string) (err error) {
	if photos == "" {
		photos, err = r.generate("photos", 100, 1024, 768, 20)
	} else {
		photos, err = filepath.Abs(photos)
	}
	if err != nil {
		return err
	}
	const jobs = 20_000
	dots := filepath.Join(r.folder, "dots")
	err = os.Mkdir(dots, 0o777)
	for i := 0; i < jobs && err == nil; i++ {
		err = os.WriteFile(filepath.Join(dots, fmt.Sprint(i, ".pgm")), []byte("P5 1 1 255\n."), 0o666)
	}
	if err != nil {
		return err
	}
	images, local, queued, err := r.compare(photos, 1)
	if err != nil {
		return err
	}
	// A worker fetches one job at a time, so one alone would set the pace.
	_, bareLocal, bare, err := r.compare(dots, 3)
	if err != nil {
		return err
	}
	perImage, perJob := local/float64(images), (bare.total()-bareLocal)/jobs
	fmt.Println("| Figure | Value |\n| --- | --- |")
	fmt.Printf("| CPU time of a local scan, %d images | %.2f s |\n", images, local)
	fmt.Printf("| The same on a queue: submitter, server and worker together | %.2f s (%+.1f %%) |\n", queued.total(), 100*(queued.total()/local-1))
	fmt.Printf("| CPU time that the queue adds to a job, from %d images of one pixel | %.2f ms (%.1f %% of such a scan) |\n", jobs, 1000*perJob, 100*perJob/perImage)
	fmt.Printf("| Jobs a second, with submitter, server and three workers on this machine | %.0f |\n", jobs/bare.wall)
	fmt.Printf("| Jobs per CPU second of the submitter, and of the server | %.0f, %.0f |\n", jobs/bare.submitter, jobs/bare.server)
	fmt.Printf("| Worker cores that the measured jobs a second keep busy on such images | %.0f |\n", jobs/bare.wall*perImage)
	return nil
}

// compare scans a folder locally and on a queue, and returns the number of images
// and the two costs.
func (r *rig) compare(folder string, workers int) (images int, local float64, queued cost, err error) {
	out := filepath.Join(r.folder, "out")
	scan := r.scan("--out", out, folder)
	if err = r.finish(scan); err != nil {
		return
	}
	results, err := os.ReadFile(filepath.Join(out, "results.jsonl"))
	if err = errors.Join(err, os.RemoveAll(out)); err != nil {
		return
	}
	server, crew := r.server(), make([]*process, workers)
	for i := range crew {
		crew[i] = r.worker(folder)
	}
	start := time.Now()
	submitter := r.scan("--queue", r.address, "--out", out, folder)
	if err = r.finish(submitter); err != nil {
		return
	}
	wall := time.Since(start).Seconds()
	r.killAll()
	queued = cost{submitter: submitter.cpu(), server: server.cpu(), wall: wall}
	for _, worker := range crew {
		queued.worker += worker.cpu()
	}
	return bytes.Count(results, []byte("\n")), scan.cpu(), queued, os.RemoveAll(out)
}
