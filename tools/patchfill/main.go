// Command patchfill trains the network of the patch-fill detector. rebuild.sh runs it.
//
//	go run ./tools/patchfill [-fills FILLS] MANIFEST [PHOTO...]
//
// It paints holes out of untouched photos: every second one of each of MANIFEST's
// sets, other than those named fill-patch*, and each PHOTO. FILLS is a manifest of
// further fills, saved losslessly, with their masks.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/detect/patchfill"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

var (
	out    = flag.String("out", "internal/detect/patchfill/model.bin", "where to write the weights")
	fills  = flag.String("fills", "", "a manifest of fills by other programs")
	rounds = flag.Int("rounds", 8, "fills to make from each photo, and versions of each given fill")
	steps  = flag.Int("steps", 8000, "steps of training")
)

func main() {
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: patchfill [flags] MANIFEST [PHOTO...]")
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	photos, err := untouchedPhotos(ctx, flag.Arg(0), flag.Args()[1:])
	if err != nil {
		return err
	}
	var given []manifest.Row
	if *fills != "" {
		if given, err = manifest.Read(ctx, *fills, manifest.Options{}); err != nil {
			return err
		}
		given = slices.DeleteFunc(given, func(row manifest.Row) bool { return !row.Forged })
	}
	rows := slices.Concat(photos, given)
	lessons, failures := make([][]patchfill.Lesson, len(rows)), make([]error, len(rows))
	parallel.For(len(rows), func(i int) {
		seed := rand.NewPCG(1, uint64(i))
		if i >= len(photos) {
			seed = rand.NewPCG(3, uint64(i-len(photos)))
		}
		if lessons[i], failures[i] = lessonsFrom(ctx, rand.New(seed), rows[i]); failures[i] != nil {
			failures[i] = fmt.Errorf("%s: %w", rows[i].Image, failures[i])
		}
	})
	if err := errors.Join(failures...); err != nil {
		return err
	}
	all := slices.Concat(lessons...)
	log.Printf("training on %d images made from %d photos and %d fills", len(all), len(photos), len(given))
	weights, err := patchfill.Train(ctx, rand.New(rand.NewPCG(2, 0)), all, *steps)
	if err != nil {
		return err
	}
	return os.WriteFile(*out, weights, 0o644)
}

func untouchedPhotos(ctx context.Context, path string, more []string) (photos []manifest.Row, err error) {
	rows, err := manifest.Read(ctx, path, manifest.Options{})
	seen := map[string]int{}
	for _, row := range rows {
		if !row.Forged && !strings.HasPrefix(row.Set, "fill-patch") {
			if seen[row.Set]++; seen[row.Set]%2 == 1 {
				photos = append(photos, row)
			}
		}
	}
	for _, photo := range more {
		photos = append(photos, manifest.Row{Image: photo})
	}
	return photos, err
}

func lessonsFrom(ctx context.Context, rng *rand.Rand, row manifest.Row) (lessons []patchfill.Lesson, err error) {
	file, err := imagefile.Open(row.Image)
	if err != nil {
		return nil, err
	}
	if min(file.Image.Y.W, file.Image.Y.H) < smallestSide {
		return nil, fmt.Errorf("a side is under %d px", smallestSide)
	}
	learn := func(subject *detect.Subject, hole raster.Region) {
		lessons = append(lessons, patchfill.NewLesson(ctx, subject, hole))
	}
	if !row.Forged {
		newMaker(rng, file.Image).each(*rounds, learn)
		return lessons, nil
	}
	mask, err := imagefile.OpenMask(row.Mask)
	if err != nil {
		return nil, err
	}
	for range *rounds {
		learn(maker{Rand: rng}.saved(file.Image, raster.Region{Box: mask.Bounds(), Mask: mask}.Trim()))
	}
	return lessons, nil
}
