package batch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
)

// Settings are a scan's options in a form that can be compared and sent to a worker.
type Settings struct {
	Only []string
	// Ignore and Model are the contents of those files, or empty.
	Ignore, Model []byte
	// Masks and Overlays ask for pictures, which change no result.
	Masks, Overlays bool
}

// Options decodes and checks the settings.
func (s Settings) Options() (*pentimento.Options, error) {
	options := &pentimento.Options{Only: s.Only}
	if s.Ignore != nil {
		mask, err := imagefile.DecodeMask(s.Ignore)
		if err != nil {
			return nil, fmt.Errorf("the mask to ignore: %w", err)
		}
		options.Ignore = raster.Gray(mask)
	}
	if s.Model != nil {
		model, err := pentimento.ReadFillModel(bytes.NewReader(s.Model))
		if err != nil {
			return nil, fmt.Errorf("--model: %w", err)
		}
		options.Model = model
	}
	return options, options.Validate()
}

// Detectors returns the names of those that will run.
func (s Settings) Detectors() []string {
	return slices.DeleteFunc(pentimento.Detectors(), func(name string) bool {
		return len(s.Only) > 0 && !slices.ContainsFunc(s.Only, func(given string) bool {
			return strings.EqualFold(strings.TrimSpace(given), name)
		})
	})
}

// fingerprint is the same for settings that give the same results.
type fingerprint struct {
	Version   string `json:"version"`
	Detectors string `json:"detectors"`
	Ignore    string `json:"ignore_sha256,omitempty"`
	Model     string `json:"model_sha256,omitempty"`
}

func (s Settings) fingerprint() fingerprint {
	f := fingerprint{Version: pentimento.Version, Detectors: strings.Join(s.Detectors(), ",")}
	if s.Ignore != nil {
		f.Ignore = digest(s.Ignore)
	}
	if s.Model != nil {
		f.Model = digest(s.Model)
	}
	return f
}
