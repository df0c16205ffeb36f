package clone

import (
	"encoding/json"
	"os"
)

var tune = struct {
	PeaksOnly                                                               int
	AnchorFloor, Contrast, AnchorSupport, LeastSupport                      float32
	EnlargeTo, MaxEnlarge, Snap, N0, K0, MostMisfit                         float64
	Tolerance, LeastTolerance, Budget0, Budget1, Promise                    float64
	Inlier, Cut, Chroma, Finalists, Dilate, JFloor, GridFloor, Corner, Most float64
	Usual, Distinct                                                         float32
	Density                                                                 float64
	KTrees, ATrees                                                          int
}{50000, 1, 0.8, 0.6, 0.6, 0.2, 1.5, 1.1, 1, 0.02, 6, 4, 0.03, 5000, 20000, 0.5, 5, 0.6, 0.3, 6, 1, 0.01, 3, 16, 250, 0.3, 1.25, 0.008, 2, 2}

func init() { _ = json.Unmarshal([]byte(os.Getenv("TUNE")), &tune) }

var Debug func(...any)
