package patchfill

import (
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/raster"
)

const (
	// unseen is the truth of a place that the network is not asked about.
	unseen = -1
	// rivals is how many other alarms one must beat to be seen again.
	rivals = 3
)

// lesson is the features of a grid, with the share of each place that was filled.
type lesson struct {
	features
	truth raster.Floats
	// filled lists the places that are mostly filled.
	filled []image.Point
	// untouched says that nothing in the whole picture was filled.
	untouched bool
}

// newLesson takes places of side pixels, from the place origin on.
func newLesson(f features, hole raster.Region, side int, origin image.Point, seen func(x, y int) bool) *lesson {
	l := &lesson{features: f, truth: raster.New[float32](f.w, f.h), untouched: hole.Box.Empty()}
	for x, y := range hole.Points() {
		if at := image.Pt(x/side, y/side).Sub(origin); at.In(l.truth.Bounds()) {
			l.truth.Row(at.Y)[at.X] += 1 / float32(side*side)
		}
	}
	for i, share := range l.truth.Pix {
		if at := image.Pt(i%f.w, i/f.w); !seen(origin.X+at.X, origin.Y+at.Y) {
			l.truth.Pix[i] = unseen
		} else if share > 0.5 {
			l.filled = append(l.filled, at)
		}
	}
	return l
}

// course says how a network is taught.
type course struct {
	// Each step shows batch examples of up to crop × crop places.
	crop, batch int
	// falseAlarmCost is the weight of an untouched picture's place against a forged one's.
	falseAlarmCost float32
	// alarming is the log odds from which an untouched place is worth seeing again.
	alarming float32
}

func (c course) teach(ctx context.Context, rng *rand.Rand, lessons []*lesson, steps int) (*cellnet.Net, error) {
	t := teacher{course: c, rng: rng}
	for _, l := range lessons {
		if len(l.filled) > 0 {
			t.filled = append(t.filled, l)
		} else {
			t.unfilled = append(t.unfilled, l)
		}
	}
	if len(t.filled) == 0 || len(t.unfilled) == 0 {
		return nil, errors.Join(ctx.Err(), errors.New("training needs more fills and more untouched images"))
	}
	net := cellnet.New(lessons[0].depth, rng)
	return net, net.Train(ctx, cellnet.Schedule{Steps: steps, Batch: c.batch, Rate: 0.003, Decay: 0.25}, t.next)
}

// spot is a place in a lesson.
type spot struct {
	*lesson
	image.Point
}

// alarm is an untouched spot, and the log odds that it last got.
type alarm struct {
	spot
	odds float32
}

type teacher struct {
	course
	rng              *rand.Rand
	filled, unfilled []*lesson
	alarms           []alarm
}

// next returns an example. Half show a fill, a quarter any other place, and a quarter
// one that has lately raised a false alarm.
func (t *teacher) next() cellnet.Example {
	pick := t.rng.IntN(4)
	if pick < 2 {
		l := t.filled[t.rng.IntN(len(t.filled))]
		example, _ := t.around(spot{l, l.filled[t.rng.IntN(len(l.filled))]})
		return example
	}
	l := t.unfilled[t.rng.IntN(len(t.unfilled))]
	at := spot{l, image.Pt(t.rng.IntN(l.w), t.rng.IntN(l.h))}
	if pick == 2 && len(t.alarms) > 0 {
		at = t.takeAlarm()
	}
	example, places := t.around(at)
	example.Scored = func(scores []float32) {
		worst := alarm{odds: t.alarming}
		for i, place := range places {
			if odds := scores[i*cellnet.Outputs]; odds > worst.odds && example.Weight[i*cellnet.Outputs] > 0 {
				worst = alarm{spot{at.lesson, place}, odds}
			}
		}
		if worst.lesson != nil && at.untouched {
			t.alarms = append(t.alarms, worst)
		}
	}
	return example
}

func (t *teacher) takeAlarm() spot {
	worst := t.rng.IntN(len(t.alarms))
	for range rivals {
		if i := t.rng.IntN(len(t.alarms)); t.alarms[i].odds > t.alarms[worst].odds {
			worst = i
		}
	}
	at := t.alarms[worst].spot
	t.alarms = slices.Delete(t.alarms, worst, worst+1)
	return at
}

// around returns an example around the spot, mirrored and turned at random, and which places it shows.
func (t *teacher) around(s spot) (cellnet.Example, []image.Point) {
	size, turn := image.Pt(min(t.crop, s.w), min(t.crop, s.h)), t.rng.IntN(8)
	start := func(at, side, all int) int { return min(max(at-side/4-t.rng.IntN(side/2+1), 0), all-side) }
	corner := image.Pt(start(s.X, size.X, s.w), start(s.Y, size.Y, s.h))
	part := newFeatures(size.X, size.Y, s.depth)
	if turn&4 != 0 {
		part.w, part.h = part.h, part.w
	}
	example, places := cellnet.Example{Grid: part.grid()}, make([]image.Point, size.X*size.Y)
	for i := range places {
		x, y := i%part.w, i/part.w
		if turn&1 != 0 {
			x = part.w - 1 - x
		}
		if turn&2 != 0 {
			y = part.h - 1 - y
		}
		if turn&4 != 0 {
			x, y = y, x
		}
		places[i] = corner.Add(image.Pt(x, y))
		place := places[i].Y*s.w + places[i].X
		copy(part.values[i*s.depth:][:s.depth], s.values[place*s.depth:])
		share := s.truth.Pix[place]
		weight := flag(share != unseen) / float32(t.crop*t.crop)
		if s.untouched {
			weight *= t.falseAlarmCost
		}
		// The second score, for lying on the outline, only helps the network to notice seams.
		example.Truth = append(example.Truth, max(share, 0), flag(share > 0 && share < 1))
		example.Weight = append(example.Weight, weight, weight/2)
	}
	return example, places
}
