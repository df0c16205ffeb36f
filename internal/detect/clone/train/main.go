// Command train rebuilds the clone detector's model from a manifest of labelled photos.
// Its script, rebuild.sh, gives the arguments.
//
// It learns from the manifest's copies, from copies that it makes in the untouched photos,
// from screenshots and from generated decoys. Every second photo of a set whose name starts with "untouched"
// is left out of training. It prints how models do on scenes that they have not seen.
package main

import (
	"bytes"
	"context"
	"encoding/gob"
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

// settings are the command's flags.
type settings struct {
	out, cache, retouched string
	variants              int
	screens               []string
}

func main() {
	var s settings
	flag.StringVar(&s.out, "out", "model.gob", "the file to write the model to")
	flag.IntVar(&s.variants, "variants", 10, "how many pictures to make from each untouched photo")
	flag.StringVar(&s.cache, "cache", "", "a file that keeps the collected candidates for the next run")
	flag.StringVar(&s.retouched, "retouched", "", "a scene that is labelled untouched but holds a copy: it is not trained on")
	flag.Func("screens", "a pattern for files of screenshots or plots, whose repeats are no copies; may be repeated", func(pattern string) error {
		paths, err := filepath.Glob(pattern)
		if s.screens = append(s.screens, paths...); err == nil && len(paths) == 0 {
			return fs.ErrNotExist
		}
		return err
	})
	flag.Parse()
	if flag.NArg() < 1 {
		log.Fatal("give a manifest, and then any further untouched photos")
	}
	if err := run(context.Background(), flag.Arg(0), flag.Args()[1:], s); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, manifestPath string, further []string, s settings) error {
	rows, err := manifest.Read(ctx, manifestPath, manifest.Options{})
	if err != nil {
		return err
	}
	// A forgery with a method is a fill, not a copy.
	rows = slices.DeleteFunc(rows, func(r manifest.Row) bool { return r.Method != "" })
	for i, path := range slices.Concat(further, s.screens) {
		rows = append(rows, manifest.Row{Image: path, Set: furtherSet, Group: filepath.Base(path)})
		if i >= len(further) {
			rows[len(rows)-1].Set = screenSet
		}
	}
	data, err := collected(ctx, rows, s.cache, s.variants)
	if err != nil {
		return err
	}
	for i, p := range data.Pictures {
		data.Pictures[i].HeldOut = p.HeldOut || p.Group == s.retouched && s.retouched != ""
	}
	if err := save(s.out, fitModel(data, func(picture) bool { return true })); err != nil {
		return err
	}
	models := foldModels(data)
	reportExamples(os.Stdout, data, models)
	return reportDetector(ctx, os.Stdout, rows, models)
}

func collected(ctx context.Context, rows []manifest.Row, cache string, variants int) (*collection, error) {
	data := &collection{}
	if saved, err := os.ReadFile(cache); !errors.Is(err, fs.ErrNotExist) {
		return data, errors.Join(err, gob.NewDecoder(bytes.NewReader(saved)).Decode(data))
	}
	pictures, err := collect(ctx, rows, variants)
	if data.Names, data.Pictures = cueNames.Load(), pictures; err != nil || cache == "" {
		return data, err
	}
	return data, save(cache, data)
}

func save(path string, value any) error {
	var file bytes.Buffer
	if err := gob.NewEncoder(&file).Encode(value); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}
