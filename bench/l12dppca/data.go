package main

import (
	"compress/gzip"
	"fmt"
	"image"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/subspace"
)

const side = 64

// sample is an image, which has a rectangle of noise if block is not empty.
type sample struct {
	seen, clean subspace.Matrix
	block       image.Rectangle
	label       string
}

// set is a database, split and spoiled as in the paper's section IV-A.
type set struct {
	name        string
	train, test []sample
}

func (s *set) matrices() (seen []subspace.Matrix) {
	for _, x := range s.train {
		seen = append(seen, x.seen)
	}
	return seen
}

// add splits the images of one person or object at random, and spoils two of the
// training images.
func (s *set) add(rng *rand.Rand, label string, images []raster.Bytes, training int) {
	for rank, i := range rng.Perm(len(images)) {
		clean := subspace.Matrix{Data: raster.ToFloats(raster.ToBytes(raster.Resize(raster.ToFloats(images[i]), side, side))).Pix, Rows: side, Cols: side}
		x := sample{seen: clean, clean: clean, label: label}
		if rank < 2 {
			w, h := 30+rng.IntN(21), 30+rng.IntN(21)
			x.block = image.Rect(0, 0, w, h).Add(image.Pt(rng.IntN(side-w+1), rng.IntN(side-h+1)))
			x.seen.Data = slices.Clone(clean.Data)
			for k := range x.seen.Data {
				if x.spoiled(k) {
					x.seen.Data[k] = float32(255 * rng.IntN(2))
				}
			}
		}
		if rank < training {
			s.train = append(s.train, x)
		} else {
			s.test = append(s.test, x)
		}
	}
}

func (x *sample) spoiled(pixel int) bool { return image.Pt(pixel%side, pixel/side).In(x.block) }

func find(pattern ...string) []string {
	paths := must(filepath.Glob(filepath.Join(pattern...)))
	if len(paths) == 0 {
		log.Fatalf("no file matches %s", filepath.Join(pattern...))
	}
	return paths
}

func read(paths ...string) (planes []raster.Bytes) {
	for _, path := range paths {
		planes = append(planes, must(imagefile.Open(path)).Image.Y)
	}
	return planes
}

func yale(data string) *set {
	s, rng := &set{name: "Yale"}, rand.New(rand.NewPCG(1, 1))
	for person := 1; person <= 15; person++ {
		label := fmt.Sprintf("subject%02d", person)
		s.add(rng, label, read(find(data, "yale", label+".*")...), 8)
	}
	return s
}

func orl(data string) *set {
	s, rng := &set{name: "ORL"}, rand.New(rand.NewPCG(1, 2))
	for _, folder := range find(data, "orl", "s*") {
		s.add(rng, folder, read(find(folder, "*.pgm")...), 8)
	}
	return s
}

// eth80 labels each view with its object's category.
func eth80(data string) *set {
	s, rng := &set{name: "ETH-80"}, rand.New(rand.NewPCG(1, 3))
	for _, path := range find(data, "eth80", "*.png") {
		stack := read(path)[0]
		var views []raster.Bytes
		for top := 0; top < stack.H; top += stack.W {
			views = append(views, stack.Crop(image.Rect(0, top, stack.W, top+stack.W)))
		}
		s.add(rng, strings.TrimRight(strings.TrimSuffix(filepath.Base(path), ".png"), "0123456789"), views, 21)
	}
	return s
}

// fives returns the first clean fives of MNIST's test set, and after them noisy
// ones: uniform noise from 10 to 600 is added, and the sum scaled to 0–255.
func fives(data string, clean, noisy int) (digits []subspace.Matrix) {
	const size, imageHeader, labelHeader = 28, 16, 8
	unpack := func(name string) []byte {
		file := must(os.Open(filepath.Join(data, "mnist", name)))
		defer file.Close()
		return must(io.ReadAll(must(gzip.NewReader(file))))
	}
	pixels, rng := unpack("t10k-images-idx3-ubyte.gz")[imageHeader:], rand.New(rand.NewPCG(1, 4))
	for i, label := range unpack("t10k-labels-idx1-ubyte.gz")[labelHeader:] {
		if label != 5 || len(digits) == clean+noisy {
			continue
		}
		levels := raster.ToFloats(raster.Bytes{Pix: pixels[i*size*size:][:size*size], W: size, H: size}).Pix
		if len(digits) >= clean {
			for k := range levels {
				levels[k] += 10 + 590*rng.Float32()
			}
			stretch(levels)
		}
		digits = append(digits, subspace.Matrix{Data: levels, Rows: size, Cols: size})
	}
	return digits
}

// stretch scales levels to fill 0–255.
func stretch(levels []float32) {
	low, high := slices.Min(levels), slices.Max(levels)
	for k, v := range levels {
		levels[k] = 255 * (v - low) / (high - low)
	}
}
