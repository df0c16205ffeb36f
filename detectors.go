package pentimento

import (
	"github.com/pentimento/pentimento/internal/detect"
)

// detectors returns every detector, set up as the options say. To add one, add its line.
func detectors(_ *Options) []detect.Detector {
	return []detect.Detector{}
}
