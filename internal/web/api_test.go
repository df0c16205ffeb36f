package web_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pdfcpu "github.com/pdfcpu/pdfcpu/pkg/api"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/web"
)

// paper returns a PDF with the untouched image on page 1 and the forged one on page 2.
func paper(t *testing.T) []byte {
	var out bytes.Buffer
	must(t, pdfcpu.ImportImages(t.Context(), nil, &out, []io.Reader{bytes.NewReader(untouched()), bytes.NewReader(forged())}, nil, model.NewStatelessConfiguration()))
	return out.Bytes()
}

// turned returns a JPEG that asks, in its EXIF, to be shown a quarter turn clockwise.
func turned(jpeg []byte) []byte {
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	return slices.Concat(jpeg[:2], []byte(exif), jpeg[2:])
}

func TestScanAnswersAsTheCommandLinePrints(t *testing.T) {
	server := startServer(t, web.Config{})
	for _, c := range []struct {
		file
		status        int
		media, expect string
	}{
		{imageFile("case/forged é.png", forged()), 200, "application/json", `"verdict":"tampered"`},
		{imageFile("turned.jpg", turned(untouched())), 200, "application/json", `"width":300`},
		{imageFile("paper.pdf", paper(t)), 200, "application/x-ndjson", `"path":"paper.pdf#page=2&image=1"`},
		{imageFile("notes.jpg", []byte("not an image")), 422, "application/json", `"verdict":"error"`},
	} {
		folder, _ := writeFiles(t, c.file)
		t.Chdir(folder)
		got := post(t, server.URL+"/api/v1/scan", c.file).expect(t, c.status, c.expect)
		if want := commandLine(t, "scan", "--json", c.name); got.body != want || got.header.Get("Content-Type") != c.media {
			t.Errorf("%s: HTTP gave %s\n%s\nand the command line\n%s", c.name, got.header.Get("Content-Type"), got.body, want)
		}
	}
}

func TestScanGivesTheCommandLinesMask(t *testing.T) {
	server := startServer(t, web.Config{})
	_, paths := writeFiles(t, imageFile("a.png", forged()))
	want, err := os.ReadFile(decoded[report.Record](t, commandLine(t, "scan", "--json", "--masks", t.TempDir(), paths[0])).MaskFile)
	must(t, err)
	got := decoded[report.Record](t, post(t, server.URL+"/api/v1/scan?pictures=true", imageFile("a.png", forged())).body)
	if got.MaskFile != "data:image/png;base64,"+base64.StdEncoding.EncodeToString(want) {
		t.Errorf("the masks differ: %.60s", got.MaskFile)
	}
}

func TestScanOptions(t *testing.T) {
	url := startServer(t, web.Config{}).URL + "/api/v1/scan"
	mask := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(mask, copySource.Inset(-10), image.White, image.Point{}, draw.Src)
	photo := imageFile("a.png", forged())

	post(t, url+"?only=clone", photo, file{"ignore", "", pngOf(mask)}).
		expect(t, 200, `"verdict":"no-evidence"`, `"reason":"ignored"`, `"detectors":["clone"]`)
	post(t, url+"?index=1", imageFile("p.pdf", paper(t))).expect(t, 200, `"verdict":"tampered"`, `"page":2`)
	if got := post(t, url+"?skip=true", imageFile("notes.txt", []byte("words"))).expect(t, 200); got.body != "" {
		t.Errorf("a skipped file gave %s", got.body)
	}
}

func TestBadRequestsAreToldTheCause(t *testing.T) {
	root := startServer(t, web.Config{}).URL + "/api/v1/"
	photo := imageFile("a.jpg", untouched())
	post(t, root+"scan").expect(t, 400, "one file")
	post(t, root+"scan", photo, photo).expect(t, 400, "not 2")
	post(t, root+"scan", file{"photo", "a.jpg", untouched()}).expect(t, 400, "unknown field", "image, ignore")
	post(t, root+"scan", imageFile(strings.Repeat("n", 2000), untouched())).expect(t, 400, "name is longer")
	post(t, root+"scan?only=magic", photo).expect(t, 422, "no detector is called")
	post(t, root+"scan?index=1", photo).expect(t, 422, "has 1 image")
	post(t, root+"scan", photo, file{"ignore", "", []byte("junk")}).expect(t, 422, "mask to ignore")
	post(t, root+"picture?view=x-ray", photo).expect(t, 422, "error-level")
	post(t, root+"picture", imageFile("a.jpg", untouched()[:300])).expect(t, 422, "damaged")
	post(t, root+"scan/report", file{"results", "", []byte("{}\n\n[")}).expect(t, 422, "Line 3")

	plain := newPost(t.Context(), root+"scan", photo)
	plain.Header.Set("Content-Type", "image/jpeg")
	send(t, plain).expect(t, 400, "multipart/form-data")

	cut := newPost(t.Context(), root+"scan", photo)
	cut.ContentLength -= 200
	cut.Body = io.NopCloser(io.LimitReader(cut.Body, cut.ContentLength))
	send(t, cut).expect(t, 400, "EOF")
}

func TestPictureShowsTheScannedPixels(t *testing.T) {
	url := startServer(t, web.Config{}).URL + "/api/v1/picture"
	picture := func(query string, content []byte) image.Image {
		m, err := png.Decode(strings.NewReader(post(t, url+query, imageFile("a", content)).expect(t, 200).body))
		must(t, err)
		return m
	}
	same := func(got image.Image, content []byte) bool {
		scanned, err := imagefile.Decode(content)
		must(t, err)
		want := scanned.Image.YCbCr()
		for i := range want.Y {
			x, y := i%want.YStride, i/want.YStride
			if got.At(x, y) != color.RGBAModel.Convert(want.At(x, y)) {
				return false
			}
		}
		return got.Bounds() == want.Rect
	}
	if !same(picture("", turned(untouched())), turned(untouched())) || !same(picture("?index=1", paper(t)), forged()) {
		t.Error("the picture is not what is scanned")
	}
	if size := picture("?size=100", turned(untouched())).Bounds().Size(); size != image.Pt(75, 100) {
		t.Errorf("the thumbnail is %v", size)
	}
	for _, view := range []string{"noise", "error-level", "gradient"} {
		if m := picture("?view="+view, forged()); m.Bounds().Dx() != width || same(m, forged()) {
			t.Errorf("the view %s is missing", view)
		}
	}
}

func TestScanReport(t *testing.T) {
	root := startServer(t, web.Config{}).URL + "/api/v1/"
	photo, document := imageFile("=1+1<b>.png", forged()), imageFile("paper.pdf", paper(t))
	line := post(t, root+"scan?pictures=true", photo).body
	results := file{"results", "", []byte(line + post(t, root+"scan?pictures=true", document).body)}

	post(t, root+"scan/report?format=pictured", results).expect(t, 200, photo.name, "paper.pdf#page=2")
	post(t, root+"scan/report?format=csv", results).expect(t, 200, "\n'=1+1<b>.png,tampered,")
	html := post(t, root+"scan/report", results, photo, document).
		expect(t, 200, "&lt;b&gt;.png", decoded[pentimento.Result](t, line).SHA256, "black where the same").body
	if strings.Contains(html, "cannot be pictured") {
		t.Error("an image that was sent is not pictured")
	}
	post(t, root+"scan/report", results, imageFile(photo.name, untouched())).expect(t, 200, "has changed", "was not sent")
}

func TestNoFileOfTheServerIsReadByItsPath(t *testing.T) {
	server := startServer(t, web.Config{})
	folder, paths := writeFiles(t, imageFile("private.png", forged()))
	t.Chdir(folder)
	for _, path := range []string{"/private.png", "/" + filepath.ToSlash(paths[0]), "/js/", "/js/%2e%2e/private.png", "/api/v1/examples/..%2fprivate.png"} {
		get(t, server.URL+path).expect(t, http.StatusNotFound)
	}
	post(t, server.URL+"/api/v1/scan", imageFile(paths[0], nil)).expect(t, 422, `"verdict":"error"`)

	// The command line's results name an image and a mask that are on this disk.
	results := file{"results", "", []byte(commandLine(t, "scan", "--json", "--masks", folder, paths[0]))}
	for _, files := range [][]file{{results}, {results, imageFile(paths[0], forged())}} {
		if html := post(t, server.URL+"/api/v1/scan/report", files...).expect(t, 200, "cannot be pictured").body; strings.Contains(html, "<img") {
			t.Error("the report shows a file from the disk")
		}
	}
}

func TestOpenAPIDescribesEveryOperation(t *testing.T) {
	body := get(t, startServer(t, web.Config{}).URL+"/api/v1/openapi.json").expect(t, 200, "multipart/form-data", `"findings"`, `"429"`).body
	paths := decoded[struct{ Paths map[string]any }](t, body).Paths
	for _, path := range []string{"scan", "scan/report", "picture", "outliers", "outliers/report", "health", "examples"} {
		if paths["/api/v1/"+path] == nil {
			t.Errorf("%s is not described", path)
		}
	}
}
