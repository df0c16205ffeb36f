// Command fills prints what the detectors jpeg-grid and patch-fill cost on one core,
// beside the decoding of the same JPEG. No other tool does their job.
//
//	go run ./bench/fills
package main

import (
	"context"
	"fmt"
	"image"
	"log"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/detect/jpeggrid"
	"github.com/pentimento/pentimento/internal/detect/patchfill"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
)

func main() {
	runtime.GOMAXPROCS(1)
	fmt.Println("| Photo | History | Decoding, ms/MP | `jpeg-grid`, ms/MP | `patch-fill`, ms/MP |\n| --- | --- | ---: | ---: | ---: |")
	for _, size := range []image.Point{{480, 320}, {1024, 768}, {4000, 3000}} {
		rng := rand.New(rand.NewPCG(1, 1))
		scene := forge.Landscape(rng, size.X, size.Y)
		row(scene, "JPEG 90")
		scene = forge.Saved(scene, 75).Image
		forge.Mosaic{Radius: 5, Spacing: 5, Reach: 22, Tries: 100, Reuse: true}.Fill(rng, scene, forge.Hole(rng, scene, size.Y/8+40))
		row(scene, "JPEG 75, a fill, JPEG 90")
	}
}

func row(scene *raster.Image, history string) {
	file, subject, megapixels := forge.JPEG(scene, 90), forge.Saved(scene, 90), float64(len(scene.Y.Pix))/1e6
	fmt.Printf("| %d × %d | %s |", scene.Y.W, scene.Y.H, history)
	detection := func(d detect.Detector) func() error {
		return func() error { _, err := d.Detect(context.Background(), subject); return err }
	}
	decoding := func() error { _, err := imagefile.Decode(file); return err }
	for _, job := range []func() error{decoding, detection(jpeggrid.Detector{}), detection(patchfill.Detector{})} {
		best := math.Inf(1)
		for range 2 + int(2/megapixels) {
			start := time.Now()
			if err := job(); err != nil {
				log.Fatal(err)
			}
			best = min(best, time.Since(start).Seconds())
		}
		fmt.Printf(" %.1f |", 1000*best/megapixels)
	}
	fmt.Println()
}
