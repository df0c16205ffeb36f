package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"path/filepath"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/parts"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/outlier"
)

const side = 256

// imageSet is JPEG files in a folder for each class.
type imageSet struct {
	folder string
	draw   func(i int) *raster.Image
	paths  []string
}

// isForged says which images are altered: few enough to be outliers.
func isForged(i int) bool { return i%10 == 0 }

func part(i int) *raster.Image {
	m := parts.Photo(i, 0.1)
	if corner := image.Pt(12+i%29, 20+i%17); isForged(i) {
		parts.Stained(m, image.Rect(0, 0, 7, 7).Add(corner))
	}
	return imagefile.FromImage(m).Resize(side, side)
}

func photo(i int) *raster.Image {
	rng := rand.New(rand.NewPCG(uint64(i), 1))
	m := forge.Landscape(rng, side, side)
	if isForged(i) {
		forge.Clone(rng, m, forge.Recipe{Side: side / 8})
	}
	return m
}

func (s *imageSet) grow(count int) error {
	from := len(s.paths)
	for i := from; i < count; i++ {
		class := map[bool]string{true: "forged", false: "untouched"}[isForged(i)]
		s.paths = append(s.paths, filepath.Join(s.folder, class, fmt.Sprint(i, ".jpg")))
	}
	errs := make([]error, count-from)
	parallel.For(len(errs), func(k int) { errs[k] = atomicfile.WriteBytes(s.paths[from+k], forge.JPEG(s.draw(from+k), 90)) })
	return errors.Join(errs...)
}

func (s *imageSet) collection() outlier.Collection {
	return outlier.Collection{Len: len(s.paths), Open: func(_ context.Context, i int) (image.Image, error) {
		file, err := imagefile.Open(s.paths[i])
		if err != nil {
			return nil, err
		}
		return file.Image.YCbCr(), nil
	}}
}
