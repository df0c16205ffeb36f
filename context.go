package pentimento

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pentimento/pentimento/internal/imagefile"
)

const (
	// longestClaim bounds one text from a file, in characters.
	longestClaim = 120
	// mostEdits is how much of a long history is shown: its end.
	mostEdits = 6
)

// timestamp matches the date and time of EXIF and of XMP.
var timestamp = regexp.MustCompile(`^([12]\d{3})[:-](\d\d)[:-](\d\d)[ T](\d\d:\d\d)`)

// describe returns what a file says about itself. Where a photo was taken and by
// whom is left out, since results are passed around.
func describe(data []byte) (facts []Fact) {
	m := imagefile.ReadMetadata(data)
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, Fact{name, value})
		}
	}
	add("camera", camera(m.Make, m.Model))
	add("taken", moment(m.Taken))
	if modified := moment(m.Modified); modified != moment(m.Taken) {
		add("modified", modified)
	}
	for i, name := range m.Software {
		m.Software[i] = claim(name)
	}
	add("software", strings.Join(m.Software, "; "))
	add("history", history(m.History))
	if m.ExactQuality {
		add("JPEG quality", strconv.Itoa(m.Quality))
	} else if m.Quality > 0 {
		add("JPEG quality", "about "+strconv.Itoa(m.Quality))
	}
	switch {
	case m.PartlyGenerated:
		add("generative source", "declared as edited with a generative model")
	case m.Generated:
		add("generative source", "declared as made by a generative model")
	case m.Generator != "":
		add("generative source", "holds the settings of "+m.Generator)
	}
	if m.ContentCredentials {
		add("Content Credentials", "present, not verified")
	}
	return facts
}

// camera names the maker once: models often begin with it, as "NIKON D70" does
// with "NIKON CORPORATION".
func camera(maker, model string) string {
	if brand, _, _ := strings.Cut(maker, " "); strings.HasPrefix(strings.ToLower(model), strings.ToLower(brand)) {
		maker = ""
	}
	return claim(maker + " " + model)
}

// moment returns a date and time to the minute, or "" for the blanks and zeros of
// a camera whose clock was never set.
func moment(text string) string {
	if parts := timestamp.FindStringSubmatch(text); parts != nil {
		return strings.Join(parts[1:4], "-") + " " + parts[4]
	}
	return ""
}

func history(edits []imagefile.Edit) string {
	var steps []string
	for _, edit := range edits {
		step := claim(edit.Action)
		if edit.Software != "" {
			step += " with " + claim(edit.Software)
		}
		if when := moment(edit.When); when != "" {
			step += " on " + when
		}
		steps = append(steps, strings.TrimSpace(step))
	}
	if steps = slices.Compact(steps); len(steps) > mostEdits {
		earlier := len(steps) - mostEdits + 1
		steps = slices.Replace(steps, 0, earlier, fmt.Sprintf("%d earlier steps", earlier))
	}
	return strings.Join(steps, "; ")
}

// claim makes a file's text one short line of valid UTF-8.
func claim(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > longestClaim {
		letters = append(letters[:longestClaim-1], '…')
	}
	return string(letters)
}
