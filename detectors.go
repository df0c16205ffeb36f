package pentimento

import (
	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/detect/clone"
	"github.com/pentimento/pentimento/internal/detect/jpeggrid"
	"github.com/pentimento/pentimento/internal/detect/patchfill"
)

// detectors returns every detector, set up as the options say. To add one, add its line.
func detectors(opts *Options) []detect.Detector {
	return []detect.Detector{
		clone.Detector{},
		opts.Model.detector(),
		patchfill.Detector{},
		jpeggrid.Detector{},
	}
}
