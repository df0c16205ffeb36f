package web_test

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/draw"
	"image/png"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/cli"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/web"
)

const (
	width, height = 400, 300
	// longWait is only ever reached by a test that fails.
	longWait = 90 * time.Second
)

func landscape(seed uint64, w, h int) *raster.Image {
	return forge.Landscape(rand.New(rand.NewPCG(seed, 1)), w, h)
}

func pngOf(m image.Image) []byte {
	pixels := image.NewRGBA(m.Bounds())
	draw.Draw(pixels, pixels.Rect, m, image.Point{}, draw.Src)
	var file bytes.Buffer
	if err := png.Encode(&file, pixels); err != nil {
		panic(err)
	}
	return file.Bytes()
}

var (
	untouched = sync.OnceValue(func() []byte { return forge.JPEG(landscape(1, width, height), 92) })
	// forged has one copy, from copySource to 220 px on its right.
	copySource = image.Rect(30, 190, 130, 280)
	forged     = sync.OnceValue(func() []byte {
		m := landscape(2, width, height)
		mask := raster.Bytes{Pix: bytes.Repeat([]byte{255}, copySource.Dx()*copySource.Dy()), W: copySource.Dx(), H: copySource.Dy()}
		forge.Paste(m, raster.Region{Box: copySource, Mask: mask}, raster.Shift(220, -20), forge.Brush{})
		return pngOf(m.YCbCr())
	})
)

// file is one part of a form, or a file on disk.
type file struct {
	field, name string
	content     []byte
}

func imageFile(name string, content []byte) file { return file{"image", name, content} }

// writeFiles makes a folder of files, and returns it and their paths.
func writeFiles(t *testing.T, files ...file) (folder string, paths []string) {
	t.Helper()
	folder = t.TempDir()
	for _, f := range files {
		path := filepath.Join(folder, f.name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, f.content, 0o666))
		paths = append(paths, path)
	}
	return folder, paths
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startServer(t *testing.T, config web.Config) *httptest.Server {
	if config.Budget == nil {
		config.Budget = batch.NewBudget(0)
	}
	server := httptest.NewServer(web.New(config))
	t.Cleanup(server.Close)
	return server
}

func newPost(ctx context.Context, url string, files ...file) *http.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, f := range files {
		part, _ := form.CreateFormFile(f.field, f.name)
		_, _ = part.Write(f.content)
	}
	_ = form.Close()
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, &body)
	request.Header.Set("Content-Type", form.FormDataContentType())
	return request
}

type reply struct {
	status int
	header http.Header
	body   string
}

func send(t *testing.T, request *http.Request) reply {
	t.Helper()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return reply{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return reply{response.StatusCode, response.Header, string(body)}
}

func post(t *testing.T, url string, files ...file) reply {
	t.Helper()
	return send(t, newPost(t.Context(), url, files...))
}

func get(t *testing.T, url string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	return send(t, request)
}

// expect checks the status, and that the body has each of the texts.
func (r reply) expect(t *testing.T, status int, texts ...string) reply {
	t.Helper()
	if r.status != status {
		t.Errorf("status %d, want %d: %.300s", r.status, status, r.body)
	}
	mustContain(t, r.body, texts...)
	return r
}

func mustContain(t *testing.T, whole string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(whole, text) {
			t.Errorf("%q is not in %.600q", text, whole)
		}
	}
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

// commandLine returns what the program prints on standard output.
func commandLine(t *testing.T, args ...string) string {
	var stdout strings.Builder
	cli.Run(t.Context(), args, strings.NewReader(""), &stdout, io.Discard)
	return stdout.String()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(longWait); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func awaitQueued(t *testing.T, url string, n int) {
	t.Helper()
	eventually(t, "the queue", func() bool {
		return decoded[struct{ Queued int }](t, get(t, url+"/api/v1/health").body).Queued == n
	})
}
