package cli

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
)

// fills writes three scenes, each untouched and with a mask, and returns their manifest.
func (f labelledFolder) fills() string {
	// The mask is half as large as the images.
	mask, hole := raster.New[uint8](64, 64), image.Rect(16, 16, 48, 48)
	raster.Region{Box: hole, Mask: raster.Bytes{Pix: slices.Repeat([]uint8{1}, 32*32), W: 32, H: 32}}.Paint(mask, 255)
	f.write("mask.png", report.MaskPNG(raster.Gray(mask)))
	rows := "image,label,mask,group,method\n"
	for scene := range 3 {
		f.texture(fmt.Sprintf("%d.png", scene), scene, 0, 1)
		f.texture(fmt.Sprintf("%d-filled.png", scene), scene, 1, 3)
		rows += fmt.Sprintf("%[1]d.png,0,,%[1]d,\n%[1]d-filled.png,1,mask.png,%[1]d,Blur\n", scene)
	}
	return rows
}

func TestTrainRegionsThenScan(t *testing.T) {
	f := newLabelledFolder(t)
	f.write("empty.png", report.MaskPNG(raster.Gray(raster.New[uint8](64, 64))))
	f.write("wide.png", report.MaskPNG(raster.Gray(raster.New[uint8](64, 32))))
	for i := range 3 {
		f.texture(fmt.Sprintf("other%d.png", i), 10+i, 0, 2)
	}
	f.write("fills.csv", []byte(f.fills()+"other0.png,1,,a,\nother1.png,1,empty.png,b,\nother2.png,1,wide.png,c,\n"))
	f.run("train fills.csv --level Region --steps 3 --out fills.model", 2,
		"on 6 images", "has no mask", "marks nothing", "64 × 32 px", "Wrote fills.model")
	f.run("scan --json --only fill-trace --model fills.model 0.png", 0, `"verdict":"no-evidence"`)
	f.run("scan --model mask.png 0.png", 2, "not a fill model")
}

func TestTrainRegionsNamesWhatIsWrong(t *testing.T) {
	f := newLabelledFolder(t)
	f.write("fills.csv", []byte(f.fills()))
	f.write("unmasked.csv", []byte("image,label\n0.png,0\n0-filled.png,1\n"))
	f.write("ungrouped.csv", []byte("image,label,mask\n0.png,0,\n0-filled.png,1,mask.png\n"))
	f.run("train unmasked.csv --level region --out m", 2, "mask column")
	f.run("train ungrouped.csv --level region --out m", 2, "3 scenes or more")
	f.run("train fills.csv --level region --features sift --out m", 2, "--features does not apply")
	f.run("train fills.csv --steps 5 --out m", 2, "--steps does not apply")
	f.run("train fills.csv --level region --out mask.png", 2, "one of the inputs")
}
