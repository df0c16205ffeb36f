package pentimento

import (
	"image"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/raster"
)

func block(x int) raster.Region { return forge.Rectangle(image.Rect(x, 0, x+10, 10)) }

func concluded(first, second detect.Finding) *Result {
	evidence := []detect.Evidence{{Findings: []detect.Finding{first}}, {Findings: []detect.Finding{second}}}
	return conclude(&detect.Subject{Image: raster.NewImage(100, 10)}, []string{"first", "second"}, evidence)
}

func TestDetectorsThatMarkOnePlaceMakeOneFinding(t *testing.T) {
	result := concluded(detect.Finding{Score: 0.8, Target: block(0)}, detect.Finding{Score: 0.85, Target: block(3)})
	if len(result.Findings) != 1 || result.Verdict != Tampered || !slices.Equal(result.Findings[0].Also, []string{"second"}) {
		t.Errorf("got %+v", result)
	}
}

func TestDoubtsInDifferentPlacesDoNotAddUp(t *testing.T) {
	result := concluded(detect.Finding{Score: 0.89, Target: block(0)}, detect.Finding{Score: 0.89, Target: block(50)})
	if len(result.Findings) != 2 || result.Verdict != Suspicious || result.Score != 0.89 {
		t.Errorf("got %+v", result)
	}
}

func TestTheMaskMarksWhatTheVerdictRestsOn(t *testing.T) {
	for undirected, source := range map[bool]uint8{false: MaskSource, true: MaskAltered} {
		copied := detect.Finding{Score: 0.95, Target: block(0), Source: block(20), Undirected: undirected}
		mask := concluded(copied, detect.Finding{Score: 0.6, Target: block(50)}).Mask
		if got := []uint8{mask.Pix[5], mask.Pix[25], mask.Pix[55]}; !slices.Equal(got, []uint8{MaskAltered, source, 0}) {
			t.Errorf("undirected %v: the copy, its source and a doubt are marked %v", undirected, got)
		}
	}
}

func TestAnotherDetectorSettlesWhichEndIsTheCopy(t *testing.T) {
	copied := detect.Finding{Score: 0.92, Target: block(0), Source: block(50), Undirected: true, Transform: new(raster.Shift(-50, 0))}
	copied.Reverse = &detect.Finding{Score: 0.92, Target: block(50), Source: block(0), Transform: new(raster.Shift(50, 0))}
	result := concluded(copied, detect.Finding{Score: 0.99, Target: block(48).Union(block(52))})
	if len(result.Findings) != 1 || result.Findings[0].Box != (Box{50, 0, 10, 10}) || result.Findings[0].Undirected || result.Mask.Pix[5] != MaskSource {
		t.Errorf("got %+v, want the copy's own outline at 50", result.Findings)
	}
}

func TestAHoleGathersItsPieces(t *testing.T) {
	hole := detect.Finding{Score: 0.91, Target: block(0).Union(block(10)).Union(block(20)), Summary: "hole"}
	piece := func(x int) detect.Finding {
		return detect.Finding{Score: 0.97, Target: block(x), Source: block(x + 60), Transform: new(raster.Shift(-60, 0))}
	}
	evidence := []detect.Evidence{{Findings: []detect.Finding{piece(0), piece(20)}}, {Findings: []detect.Finding{hole}}}
	result := conclude(&detect.Subject{Image: raster.NewImage(100, 10)}, []string{"copies", "holes"}, evidence)
	if len(result.Findings) != 1 || result.Findings[0].Summary != "hole" || result.Score < 0.97 || result.Mask.Pix[85] != MaskSource {
		t.Errorf("got %+v", result.Findings)
	}
}
