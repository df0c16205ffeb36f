package pentimento

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/pentimento/pentimento/internal/detect"
)

// Options changes what a scan looks for. The zero value, like nil, is the default.
type Options struct {
	// Only names the detectors to run. Empty means all of Detectors.
	Only []string
	// Ignore marks areas to leave out: bright on black, or painted on a
	// transparent layer. It is stretched to the image if it has the same shape.
	Ignore image.Image
	// Model, if not nil, replaces the built-in model of the fill-trace detector.
	Model *FillModel
}

// Detectors returns the names of all detectors.
func Detectors() []string { return names(detectors(&Options{})) }

// Validate returns the error with which every scan would refuse these options.
func (o *Options) Validate() error {
	known := Detectors()
	for _, name := range o.Only {
		if !slices.ContainsFunc(known, isNamed(name)) {
			return fmt.Errorf("no detector is called %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

func (o *Options) chosen() []detect.Detector {
	return slices.DeleteFunc(detectors(o), func(d detect.Detector) bool {
		return len(o.Only) > 0 && !slices.ContainsFunc(o.Only, isNamed(d.Name()))
	})
}

func isNamed(name string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(other)) }
}

func names(chosen []detect.Detector) []string {
	all := make([]string, len(chosen))
	for i, detector := range chosen {
		all[i] = detector.Name()
	}
	return all
}
