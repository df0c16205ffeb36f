package patchfill

import (
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/raster"
)

// Picture is an image of at least 72 × 72 px to learn from.
type Picture struct {
	Luma raster.Bytes
	JPEG *detect.JPEG
	// Hole is what was filled, if anything.
	Hole raster.Region
}

// The scout must miss little, and the judges must accuse nobody.
var (
	scoutCourse = course{crop: 16, batch: 8, falseAlarmCost: 1, alarming: 0}
	judgeCourse = course{crop: 24, batch: 10, falseAlarmCost: 3, alarming: -2.5}
)

// Train returns the content of model.bin. The scout learns first, and the judges then
// learn from the places that it points to.
func Train(ctx context.Context, rng *rand.Rand, pictures []Picture, steps int) ([]byte, error) {
	var m model
	var err error
	glances := scoutLessons(ctx, pictures)
	if m.scout, err = scoutCourse.teach(ctx, rng, glances, steps); err != nil {
		return nil, err
	}
	lessons, err := judgeLessons(ctx, m.scout, pictures, glances)
	if err != nil {
		return nil, err
	}
	for i := range m.judges {
		if m.judges[i], err = judgeCourse.teach(ctx, rng, lessons, steps); err != nil {
			return nil, err
		}
	}
	return m.encode()
}

// scoutLessons returns a lesson for each picture.
func scoutLessons(ctx context.Context, pictures []Picture) []*lesson {
	lessons := make([]*lesson, len(pictures))
	parallel.For(len(pictures), func(i int) {
		p := newPlanes(pictures[i].Luma, pictures[i].JPEG)
		defer p.release()
		lessons[i] = newLesson(p.scout(ctx), pictures[i].Hole, squareSide, image.Point{}, func(int, int) bool { return true })
	})
	return lessons
}

// judgeLessons returns a lesson for each part of each picture's focus.
func judgeLessons(ctx context.Context, scout *cellnet.Net, pictures []Picture, glances []*lesson) ([]*lesson, error) {
	lessons, failures := make([][]*lesson, len(pictures)), make([]error, len(pictures))
	parallel.For(len(pictures), func(i int) {
		picture := pictures[i]
		var hunches raster.Floats
		if hunches, failures[i] = glances[i].odds(ctx, scout); failures[i] != nil {
			return
		}
		// The focus is wider than usual in some, as it is once it has followed a hole.
		where := shortlist(picture.Luma.Bounds(), hunches, worthALook-float32(i%3)/2, 1+i%4/3)
		s := newPlanes(picture.Luma, picture.JPEG).survey(ctx, hunches, where)
		defer s.release()
		for _, part := range s.parts() {
			lessons[i] = append(lessons[i], newLesson(s.features(ctx, part.Box), picture.Hole, cellSide, part.Box.Min, part.Contains))
		}
	})
	return slices.Concat(lessons...), errors.Join(failures...)
}
