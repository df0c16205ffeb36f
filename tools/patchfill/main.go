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
	"path/filepath"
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
	rounds = flag.Int("rounds", 14, "fills to make from each photo, and versions of each given fill")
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
	pictures, err := allPictures(ctx, flag.Arg(0), flag.Args()[1:])
	if err != nil {
		return err
	}
	weights, err := patchfill.Train(ctx, rand.New(rand.NewPCG(2, 0)), pictures, *steps)
	if err != nil {
		return err
	}
	return os.WriteFile(*out, weights, 0o644)
}

func allPictures(ctx context.Context, path string, more []string) ([]patchfill.Picture, error) {
	photos, err := untouchedPhotos(ctx, path, more)
	if err != nil {
		return nil, err
	}
	var given []manifest.Row
	if *fills != "" {
		if given, err = manifest.Read(ctx, *fills, manifest.Options{}); err != nil {
			return nil, err
		}
		given = slices.DeleteFunc(given, func(row manifest.Row) bool { return !row.Forged })
	}
	rows := slices.Concat(given, photos)
	pictures, failures := make([][]patchfill.Picture, len(rows)), make([]error, len(rows))
	parallel.For(len(rows), func(i int) {
		if pictures[i], failures[i] = picturesFrom(rand.New(rand.NewPCG(1, uint64(i))), rows[i]); failures[i] != nil {
			failures[i] = fmt.Errorf("%s: %w", rows[i].Image, failures[i])
		}
	})
	all := slices.Concat(pictures...)
	log.Printf("made %d images from %d photos and %d fills", len(all), len(photos), len(given))
	return all, errors.Join(failures...)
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
	// The order in which a shell lists files depends on its locale.
	slices.SortStableFunc(more, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	for _, photo := range more {
		photos = append(photos, manifest.Row{Image: photo})
	}
	return photos, err
}

func picturesFrom(rng *rand.Rand, row manifest.Row) (pictures []patchfill.Picture, err error) {
	file, err := imagefile.Open(row.Image)
	if err != nil {
		return nil, err
	}
	if min(file.Image.Y.W, file.Image.Y.H) < smallestSide {
		return nil, fmt.Errorf("a side is under %d px", smallestSide)
	}
	learn := func(subject *detect.Subject, hole raster.Region) {
		pictures = append(pictures, patchfill.Picture{Luma: subject.Image.Y, JPEG: subject.JPEG, Hole: hole})
	}
	if !row.Forged {
		newMaker(rng, file.Image).each(*rounds, learn)
		return pictures, nil
	}
	mask, err := imagefile.OpenMask(row.Mask)
	if err != nil {
		return nil, err
	}
	for range *rounds {
		learn(maker{Rand: rng}.saved(file.Image, raster.Region{Box: mask.Bounds(), Mask: mask}.Trim()))
	}
	return pictures, nil
}
