package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"
)

// trial compares a local run with one on three workers during which, by turns, a
// worker, the server and the submitter are killed and started again.
func (r *rig) trial(images int) error {
	photos, err := r.generate("photos", images, 48, 48, 100)
	if err != nil {
		return err
	}
	out := filepath.Join(r.folder, "out")
	if err := r.finish(r.scan("--out", "out", "photos")); err != nil {
		return err
	}
	local, err := readOutput(out)
	if err = errors.Join(err, os.RemoveAll(out)); err != nil {
		return err
	}

	submit := func() *process { return r.scan("--queue", r.address, "--out", "out", "photos") }
	server, workers := r.server(), []*process{r.worker(photos), r.worker(photos), r.worker(photos)}
	submitter := submit()
	victims := []string{"worker", "worker", "server", "worker", "submitter", "worker", "server", "worker", "submitter", "worker"}
	kills := map[string]int{}
	for turn, victim := range victims {
		// The kills are spread over the run by how much is stored, whatever the machine's speed.
		due := int64(len(local["results.jsonl"]) * (turn + 1) / (len(victims) + 2))
		for size(filepath.Join(out, "results.jsonl")) < due && !submitter.hasEnded() {
			time.Sleep(2 * time.Millisecond)
		}
		if submitter.hasEnded() {
			break
		}
		switch kills[victim]++; victim {
		case "worker":
			workers[turn%3].kill()
			workers[turn%3] = r.worker(photos)
		case "server":
			server.kill()
			server = r.server()
		case "submitter":
			submitter.kill()
			submitter = submit()
		}
	}
	if err := r.finish(submitter); err != nil {
		return err
	}
	queued, err := readOutput(out)
	if err != nil {
		return err
	}
	same := maps.EqualFunc(local, queued, bytes.Equal)
	fmt.Println("| Images | Kills of workers, server, submitter | Lines stored | Masks and overlays | Byte for byte as a local run |")
	fmt.Println("| --- | --- | --- | --- | --- |")
	fmt.Printf("| %d | %d, %d, %d | %d | %d | %v |\n", images, kills["worker"], kills["server"], kills["submitter"],
		bytes.Count(queued["results.jsonl"], []byte("\n")), len(queued)-1, same)
	switch {
	case !same:
		return errors.New("the outputs differ")
	case kills["server"] == 0 || kills["submitter"] == 0:
		return errors.New("the run ended before everything was killed; use more images")
	}
	return nil
}

// readOutput returns the results, masks and overlays in an output folder, by name.
func readOutput(folder string) (map[string][]byte, error) {
	out, files := os.DirFS(folder), map[string][]byte{}
	names, err := fs.Glob(out, "*/*")
	for _, name := range append(names, "results.jsonl") {
		content, readErr := fs.ReadFile(out, name)
		files[name], err = content, errors.Join(err, readErr)
	}
	return files, err
}

func size(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}
