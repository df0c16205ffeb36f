package clone

import (
	"fmt"
	"math"
	"strings"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

// summarise puts a finding into a sentence. brighter is by how many levels the copy is brighter.
func summarise(f detect.Finding, brighter float64) string {
	source, target := centreOf(f.Source.Box), centreOf(f.Target.Box)
	verb := "is"
	if f.Score < detect.Strong {
		verb = "may be"
	}
	sentence := fmt.Sprintf("An area of %d × %d px %s a copy of one %.0f px %s",
		f.Target.Box.Dx(), f.Target.Box.Dy(), verb, source.distance(target), bearing(source.x-target.x, source.y-target.y))
	if changes := changes(*f.Transform, brighter); len(changes) > 0 {
		last := len(changes) - 1
		sentence += ", " + strings.TrimPrefix(strings.Join(changes[:last], ", ")+" and ", " and ") + changes[last]
	}
	return sentence + "."
}

// bearing names the nearest of eight directions.
func bearing(dx, dy float64) string {
	return [...]string{
		"to its left", "above it to the left", "above it", "above it to the right", "to its right",
		"below it to the right", "below it", "below it to the left",
	}[int(math.Round(math.Atan2(dy, dx)/(math.Pi/4))+4)%8]
}

// Smaller changes than these are within what a small copy lets us measure.
const leastTurn, leastResize, leastBrightening = 1.5, 0.03, 5

func changes(m raster.Affine, brighter float64) (words []string) {
	if m.Det() < 0 {
		mirror, word := raster.Scale(-1, 1), "mirrored"
		if m[0] > m[4] {
			mirror, word = raster.Scale(1, -1), "flipped upside down"
		}
		m, words = mirror.Then(m), append(words, word)
	}
	switch degrees := math.Atan2(m[3]-m[1], m[0]+m[4]) * 180 / math.Pi; {
	case degrees >= leastTurn:
		words = append(words, fmt.Sprintf("turned %.0f° clockwise", degrees))
	case degrees <= -leastTurn:
		words = append(words, fmt.Sprintf("turned %.0f° anticlockwise", -degrees))
	}
	switch most, least := stretches(m); {
	case most/least > 1+2*leastResize:
		words = append(words, fmt.Sprintf("scaled to %.0f %% one way and %.0f %% the other", 100*most, 100*least))
	case math.Abs(scaleOf(m)-1) >= leastResize:
		words = append(words, fmt.Sprintf("scaled to %.0f %%", 100*scaleOf(m)))
	}
	switch {
	case brighter >= leastBrightening:
		words = append(words, "brightened")
	case brighter <= -leastBrightening:
		words = append(words, "darkened")
	}
	return words
}
