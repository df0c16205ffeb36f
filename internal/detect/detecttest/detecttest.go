// Package detecttest holds what the tests of the detectors share.
package detecttest

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"testing"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/raster"
)

// Harness runs one detector.
type Harness struct{ detect.Detector }

// Run returns the evidence, and the finding with the highest score if there is any.
func (h Harness) Run(t *testing.T, subject *detect.Subject) (evidence detect.Evidence, best detect.Finding) {
	t.Helper()
	evidence, err := h.Detect(t.Context(), subject)
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range evidence.Findings {
		if finding.Score > best.Score {
			best = finding
		}
	}
	return evidence, best
}

// CheckContract checks that the detector finds the same in a forgery on any number of
// cores, and that it stops when it is cancelled.
func (h Harness) CheckContract(t *testing.T, forgery *raster.Image) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, best := h.Run(t, &detect.Subject{Image: forgery})
	if best.Score == 0 {
		t.Error("nothing was found to compare")
	}
	runtime.GOMAXPROCS(5)
	if five, _ := h.Run(t, &detect.Subject{Image: forgery}); !reflect.DeepEqual(one, five) {
		t.Error("the evidence on five cores differs from that on one")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := h.Detect(ctx, &detect.Subject{Image: forgery}); !errors.Is(err, context.Canceled) {
		t.Errorf("once cancelled, the error is %v", err)
	}
}

// F1 is the share of two regions that they have in common.
func F1(a, b raster.Region) float64 { return 2 * float64(a.Overlap(b)) / float64(a.Area()+b.Area()) }
