// Command train rebuilds the clone detector's model from a manifest of labelled photos.
// Its script, rebuild.sh, gives the arguments.
//
// It learns from the manifest's copies, from copies that it makes in the untouched photos,
// and from generated decoys. Every second photo of a set whose name starts with "untouched"
// is left out of training. It prints how models do on scenes that they have not seen.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/pentimento/pentimento/internal/manifest"
)

// collection is all that the models are trained on.
type collection struct {
	Names    *names
	Pictures []picture
}

func main() {
	out := flag.String("out", "model.json", "the file to write the model to")
	variants := flag.Int("variants", 6, "how many pictures to make from each untouched photo")
	cache := flag.String("cache", "", "a file that keeps the collected candidates for the next run")
	retouched := flag.String("retouched", "", "a scene that is labelled untouched but holds a copy: it is not trained on")
	flag.Parse()
	if flag.NArg() < 1 {
		log.Fatal("give a manifest, and then any further untouched photos")
	}
	if err := run(context.Background(), flag.Arg(0), flag.Args()[1:], *out, *cache, *retouched, *variants); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, manifestPath string, further []string, out, cache, retouched string, variants int) error {
	rows, err := manifest.Read(ctx, manifestPath, manifest.Options{})
	if err != nil {
		return err
	}
	// A forgery with a method is a fill, not a copy.
	rows = slices.DeleteFunc(rows, func(r manifest.Row) bool { return r.Method != "" })
	for _, path := range further {
		rows = append(rows, manifest.Row{Image: path, Set: furtherSet, Group: filepath.Base(path)})
	}
	data, err := collected(ctx, rows, cache, variants)
	if err != nil {
		return err
	}
	for i, p := range data.Pictures {
		data.Pictures[i].HeldOut = p.HeldOut || p.Group == retouched && retouched != ""
	}
	if err := writeJSON(out, fitModel(data, func(picture) bool { return true })); err != nil {
		return err
	}
	models := foldModels(data)
	reportExamples(os.Stdout, data, models)
	return reportDetector(ctx, os.Stdout, rows, models)
}

func collected(ctx context.Context, rows []manifest.Row, cache string, variants int) (*collection, error) {
	data := &collection{}
	if saved, err := os.ReadFile(cache); !errors.Is(err, fs.ErrNotExist) {
		return data, errors.Join(err, json.Unmarshal(saved, data))
	}
	pictures, err := collect(ctx, rows, variants)
	if data.Names, data.Pictures = cueNames.Load(), pictures; err != nil || cache == "" {
		return data, err
	}
	return data, writeJSON(cache, data)
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}
