package pentimento

import "image"

// Verdict is what a scan concludes. There is no verdict "authentic": finding
// nothing does not prove that nothing was done.
type Verdict string

// The verdicts, from the gravest.
const (
	Tampered   Verdict = "tampered"
	Suspicious Verdict = "suspicious"
	NoEvidence Verdict = "no-evidence"
)

// The levels of Result.Mask. All other pixels are 0.
const (
	// MaskAltered marks altered pixels, and both ends of a copy whose direction is unknown.
	MaskAltered = 255
	// MaskSource marks the pixels that were copied from.
	MaskSource = 128
)

// Result is what a scan found in one image. Coordinates are those of the image
// as it is displayed, after any EXIF rotation.
type Result struct {
	// SHA256 is the digest of the file, in hexadecimal.
	SHA256 string `json:"sha256,omitempty"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Version is the version of Pentimento that made the result.
	Version string  `json:"version"`
	Verdict Verdict `json:"verdict"`
	// Score runs from 0 to 1: suspicious from 0.5, tampered from 0.9.
	Score float64 `json:"score"`
	// Findings has the strongest first.
	Findings []Finding `json:"findings"`
	// Detectors names what was looked for.
	Detectors []string `json:"detectors"`
	// Unexamined says what could not be examined, and why.
	Unexamined []Gap `json:"unexamined,omitempty"`
	// Context is what the file says about itself. It never decides the verdict.
	Context []Fact `json:"context,omitempty"`

	// Mask marks the findings that are as grave as the verdict. It is as large as
	// the image, and nil when nothing is marked.
	Mask *image.Gray `json:"-"`
	// Heat covers the whole image at an eighth of its size, and is 255 times the
	// score of each place.
	Heat *image.Gray `json:"-"`
}

// Box is a rectangle in pixels: x, y, width and height.
type Box [4]int

// Rect returns the box as a standard rectangle.
func (b Box) Rect() image.Rectangle { return image.Rect(b[0], b[1], b[0]+b[2], b[1]+b[3]) }

// Finding is one place that looks altered.
type Finding struct {
	// Detector names the detector whose evidence Summary gives.
	Detector string `json:"detector"`
	// Also names other detectors that mark the same place.
	Also  []string `json:"also,omitempty"`
	Score float64  `json:"score"`
	// Box bounds the altered area.
	Box Box `json:"box"`
	// Source bounds the area that it was copied from, if any.
	Source *Box `json:"source,omitempty"`
	// Undirected says that Box and Source may be the other way round.
	Undirected bool `json:"undirected,omitempty"`
	// Transform [a, b, c, d, e, f] takes the pixel (x, y) of the source to
	// (ax + by + c, dx + ey + f) in the copy.
	Transform *[6]float64 `json:"transform,omitempty"`
	// Summary is the evidence in plain words.
	Summary string `json:"summary"`
}

// Gap is something that could not be examined.
type Gap struct {
	// Detector is empty when the gap holds for all of them.
	Detector string `json:"detector,omitempty"`
	// Reason is too-small, too-flat, too-compressed, too-repetitive, no-trace,
	// ignored or more-frames.
	Reason string `json:"reason"`
	// Share is the part of the image's area, from 0 to 1.
	Share   float64 `json:"share,omitempty"`
	Summary string  `json:"summary"`
}

// Fact is one thing that a file says about itself, such as its camera.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
