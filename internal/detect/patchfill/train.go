package patchfill

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// cropCells is the side of a training crop.
	cropCells = 28
	// falseAlarmCost is the weight of an untouched cell against a filled one.
	falseAlarmCost = 3
	// leastPromise is the mean promise under which compression or blending has left
	// nothing of a fill's matches. Such a fill would only teach the network to guess.
	leastPromise = 0.1
	// alarming is the log odds from which an untouched cell is worth seeing again.
	alarming = -2.5
	// rivals is how many other alarms one must beat to be seen again.
	rivals = 3
)

// Lesson is an image's features, with the share of each cell that was filled.
type Lesson struct {
	features
	truth raster.Floats
	// filled lists the cells that are mostly filled.
	filled []image.Point
	// promise is their mean promise.
	promise float32
}

// NewLesson describes an image of at least 72 × 72 px whose holes were filled.
func NewLesson(ctx context.Context, subject *detect.Subject, holes raster.Region) Lesson {
	s := newPlanes(subject.Image).survey(ctx, everywhere(subject.Image.Bounds()))
	l := Lesson{features: s.features(ctx, subject.JPEG, s.demand.Bounds())}
	l.truth = raster.New[float32](l.w, l.h)
	for x, y := range holes.Points() {
		l.truth.Row(y / cellSide)[x/cellSide] += 1.0 / (cellSide * cellSide)
	}
	for i, share := range l.truth.Pix {
		if share > 0.5 {
			l.filled = append(l.filled, image.Pt(i%l.w, i/l.w))
			l.promise += s.promise(i%l.w, i/l.w)
		}
	}
	l.promise /= float32(max(len(l.filled), 1))
	return l
}

// spot is a cell of a lesson.
type spot struct {
	lesson *Lesson
	image.Point
}

// alarm is an untouched spot, and the log odds that it last got.
type alarm struct {
	spot
	odds float32
}

// Train returns the content of model.bin.
func Train(ctx context.Context, rng *rand.Rand, lessons []Lesson, steps int) ([]byte, error) {
	var filled, untouched []*Lesson
	for i := range lessons {
		if l := &lessons[i]; len(l.filled) == 0 {
			untouched = append(untouched, l)
		} else if l.promise >= leastPromise {
			filled = append(filled, l)
		}
	}
	if len(filled) == 0 || len(untouched) == 0 {
		return nil, errors.New("training needs both fills and untouched images")
	}
	var file []byte
	for range netCount {
		net := cellnet.New(featureCount, rng)
		err := net.Train(ctx, cellnet.Schedule{Steps: steps, Batch: 8, Rate: 0.003, Decay: 0.25}, teacher(rng, filled, untouched))
		if err == nil {
			file, err = binary.Append(file, binary.LittleEndian, net.Weights)
		}
		if err != nil {
			return nil, err
		}
	}
	return file, nil
}

// teacher returns a source of examples. Half show a fill, a quarter any untouched
// place, and a quarter one that has lately raised a false alarm.
func teacher(rng *rand.Rand, filled, untouched []*Lesson) func() cellnet.Example {
	var alarms []alarm
	return func() cellnet.Example {
		pick := rng.IntN(4)
		if pick < 2 {
			l := filled[rng.IntN(len(filled))]
			example, _ := spot{l, l.filled[rng.IntN(len(l.filled))]}.crop(rng)
			return example
		}
		l := untouched[rng.IntN(len(untouched))]
		at := spot{l, image.Pt(rng.IntN(l.w), rng.IntN(l.h))}
		if pick == 2 && len(alarms) > 0 {
			worst := rng.IntN(len(alarms))
			for range rivals {
				if i := rng.IntN(len(alarms)); alarms[i].odds > alarms[worst].odds {
					worst = i
				}
			}
			at = alarms[worst].spot
			alarms = slices.Delete(alarms, worst, worst+1)
		}
		example, cells := at.crop(rng)
		example.Scored = func(scores []float32) {
			worst := alarm{odds: alarming}
			for i, cell := range cells {
				if odds := scores[i*cellnet.Outputs]; odds > worst.odds {
					worst = alarm{spot{at.lesson, cell}, odds}
				}
			}
			if worst.lesson != nil {
				alarms = append(alarms, worst)
			}
		}
		return example
	}
}

// crop returns an example around the spot, mirrored and turned at random, and which cells it shows.
func (s spot) crop(rng *rand.Rand) (cellnet.Example, []image.Point) {
	l := s.lesson
	side := min(cropCells, l.w, l.h)
	start := func(at, size int) int { return min(max(at-side/4-rng.IntN(side/2), 0), size-side) }
	corner, turn := image.Pt(start(s.X, l.w), start(s.Y, l.h)), rng.IntN(8)
	part := features{w: side, h: side, values: make([]uint8, 0, side*side*featureCount)}
	example, cells := cellnet.Example{}, make([]image.Point, side*side)
	for i := range cells {
		x, y := i%side, i/side
		if turn&1 != 0 {
			x = side - 1 - x
		}
		if turn&2 != 0 {
			y = side - 1 - y
		}
		if turn&4 != 0 {
			x, y = y, x
		}
		cells[i] = corner.Add(image.Pt(x, y))
		cell := cells[i].Y*l.w + cells[i].X
		part.values = append(part.values, l.values[cell*featureCount:][:featureCount]...)
		// The second score, for lying on the outline, only helps the network to notice seams.
		share, weight := l.truth.Pix[cell], float32(1)/(cropCells*cropCells)
		example.Truth = append(example.Truth, share, flag(share > 0 && share < 1))
		if len(l.filled) == 0 {
			weight *= falseAlarmCost
		}
		example.Weight = append(example.Weight, weight, weight/2)
	}
	example.Grid = part.grid(part.bounds())
	return example, cells
}
