package filltrace

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/pentimento/pentimento/internal/forge"
)

func TestAGutterIsPaperAndAPhotoIsNot(t *testing.T) {
	m := forge.Landscape(rand.New(rand.NewPCG(1, 1)), 400, 300)
	forge.Inlay(m, forge.Blank(30, 300), image.Pt(200, 0))
	luma := forge.Saved(m, 85).Image.Y
	for box, want := range map[image.Rectangle]bool{
		image.Rect(196, 0, 234, 300):  true,
		image.Rect(0, 0, 400, 60):     false,
		image.Rect(40, 150, 140, 250): false,
	} {
		if got := isPaper(forge.Rectangle(box), luma); got != want {
			t.Errorf("%v: got %v", box, got)
		}
	}
}
