// Package clone finds areas that were copied within an image: moved, turned, scaled or
// mirrored. It works in three steps, each of which bounds its own work.
//
// Propose. SIFT keypoints match under any turn, scale or mirroring (matches.go). Anchors,
// the peaks of the image's grain, match under a shift alone but reach tiny and nearly
// flat copies (anchors.go). Both find their neighbours in random trees (neighbours.go),
// and matches that agree with those around them become proposals (propose.go).
//
// Verify. Each proposal's transform is refined on the pixels (align.go), and the matching
// area is grown cell by cell (cell.go, grow.go, search.go). Only for the few best is it
// compared pixel by pixel (compare.go), and only for copies outlined in full (outline.go).
//
// Decide. Windows, tiles and letters match too. A copy differs from its source by noise
// alone, in grain as well as in edges; it stops matching at once at its border; and it has
// no third instance a step further on. Two judges weigh such cues (cues.go, rivals.go,
// layout.go, model.go), one against photographed repeats and one against drawn ones. A net tells
// the copy from its source by its seam, its softness and its JPEG grid (direction.go). Rules for
// what training lacks have the last word (handicap.go).
package clone
