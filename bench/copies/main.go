// Command copies prints how often a scan finds a copy, by its size, angle and scale and by
// the JPEG quality, and how often it accuses the decoys:
//
//	go run ./bench/copies PHOTO...
//
// Each photo gets one copy of each kind in turn. Without photos it makes landscapes.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"log"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

var qualities = []int{forge.Lossless, 90, 70, 50}

type kind struct {
	name   string
	recipe forge.Recipe
	noise  float64
}

func turned(degrees float64) raster.Affine { return raster.Rotation(degrees * math.Pi / 180) }

var kinds = []kind{
	{"16 px, moved", forge.Recipe{Side: 16}, 0},
	{"24 px, moved", forge.Recipe{Side: 24}, 0},
	{"32 px, moved", forge.Recipe{Side: 32}, 0},
	{"64 px, moved", forge.Recipe{Side: 64}, 0},
	{"32 px, turned 30°", forge.Recipe{Side: 32, Change: turned(30)}, 0},
	{"48 px, turned 30°", forge.Recipe{Side: 48, Change: turned(30)}, 0},
	{"64 px, turned 5°", forge.Recipe{Side: 64, Change: turned(5)}, 0},
	{"64 px, turned 45°", forge.Recipe{Side: 64, Change: turned(45)}, 0},
	{"64 px, turned 160°", forge.Recipe{Side: 64, Change: turned(160)}, 0},
	{"64 px, scaled 0.5", forge.Recipe{Side: 64, Change: raster.Scale(0.5, 0.5)}, 0},
	{"64 px, scaled 0.8", forge.Recipe{Side: 64, Change: raster.Scale(0.8, 0.8)}, 0},
	{"64 px, scaled 2", forge.Recipe{Side: 64, Change: raster.Scale(2, 2)}, 0},
	{"64 px, scaled 1.4 × 1", forge.Recipe{Side: 64, Change: raster.Scale(1.4, 1)}, 0},
	{"64 px, scaled 1.4 × 0.7", forge.Recipe{Side: 64, Change: raster.Scale(1.4, 0.7)}, 0},
	{"64 px, mirrored", forge.Recipe{Side: 64, Change: raster.Scale(-1, 1)}, 0},
	{"64 px, 15 levels brighter", forge.Recipe{Side: 64, Brush: forge.Brush{Brighten: 15}}, 0},
	{"64 px, noise of 3 levels", forge.Recipe{Side: 64}, 3},
	{"64 px, from a flat area", forge.Recipe{Side: 64, Flat: true}, 0},
	{"40 px, pasted 6 times", forge.Recipe{Side: 40, Pastes: 6}, 0},
}

func main() {
	only := flag.String("only", "clone", "the detectors to run, or none for all")
	decoys := flag.Int("decoys", 10, "how many decoys of each kind to make at each quality")
	flag.Parse()
	opts := &pentimento.Options{Only: strings.FieldsFunc(*only, func(r rune) bool { return r == ',' })}
	photos := loadPhotos(flag.Args())
	header(fmt.Sprintf("Copy, in %d photos", len(photos)))
	for k, kind := range kinds {
		row(kind.name, len(photos), func(i, quality int) (counts, tried bool) {
			rng, m := rand.New(rand.NewPCG(uint64(i), uint64(k))), photos[i].Crop(photos[i].Bounds())
			copies := forge.Clone(rng, m, kind.recipe)
			if kind.noise > 0 {
				forge.AddNoise(rng, m, kind.noise)
			}
			return len(copies) > 0 && locates(scan(m, quality, opts), copies), len(copies) > 0
		})
	}
	header("Decoy accused")
	for d, decoy := range forge.Decoys {
		row(decoy.Name, *decoys, func(i, quality int) (counts, tried bool) {
			m := decoy.Make(rand.New(rand.NewPCG(uint64(i), uint64(1000*d+quality))), 640, 480)
			return scan(m, quality, opts).Verdict == pentimento.Tampered, true
		})
	}
}

func loadPhotos(paths []string) (photos []*raster.Image) {
	for _, path := range paths {
		file, err := imagefile.Open(path)
		if err != nil {
			log.Fatalf("%s: %v", path, err)
		}
		photos = append(photos, file.Image)
	}
	for i := 0; len(paths) == 0 && i < 10; i++ {
		photos = append(photos, forge.Landscape(rand.New(rand.NewPCG(uint64(i), 0)), 640, 480))
	}
	return photos
}

func header(title string) {
	fmt.Printf("\n| %s | Lossless | JPEG 90 | JPEG 70 | JPEG 50 |\n| --- | --- | --- | --- | --- |\n", title)
}

// row runs n trials at each quality, and prints how many count.
func row(name string, n int, trial func(i, quality int) (counts, tried bool)) {
	fmt.Print("| ", name)
	for _, quality := range qualities {
		var counted, total atomic.Int32
		parallel.For(n, func(i int) {
			counts, tried := trial(i, quality)
			if counts {
				counted.Add(1)
			}
			if tried {
				total.Add(1)
			}
		})
		fmt.Printf(" | %d/%d", counted.Load(), total.Load())
	}
	fmt.Println(" |")
}

func scan(m *raster.Image, quality int, opts *pentimento.Options) (result *pentimento.Result) {
	var err error
	if quality == forge.Lossless {
		result, err = pentimento.ScanImage(context.Background(), m.YCbCr(), opts)
	} else {
		result, err = pentimento.Scan(context.Background(), bytes.NewReader(forge.JPEG(m, quality)), opts)
	}
	if err != nil {
		log.Fatal(err)
	}
	return result
}

// locates reports whether the verdict is tampered and a third or more of every copy is marked.
func locates(result *pentimento.Result, copies []forge.Copy) bool {
	if result.Verdict != pentimento.Tampered {
		return false
	}
	marked := raster.Region{Box: image.Rect(0, 0, result.Width, result.Height), Mask: raster.Bytes{Pix: result.Mask.Pix, W: result.Width, H: result.Height}}
	for _, c := range copies {
		if 3*c.Target.Overlap(marked) < c.Target.Area() {
			return false
		}
	}
	return true
}
