package batch

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/minio/minio-go/v7"
)

// startS3 starts SeaweedFS on loopback with a bucket "archive", and returns its address.
func startS3(t *testing.T) *url.URL {
	weed, err := exec.LookPath("weed")
	if err != nil {
		t.Skip("S3 is not tested: SeaweedFS's weed is not on PATH")
	}
	folder := t.TempDir()
	write(t, filepath.Join(folder, "s3.json"),
		`{"identities": [{"name": "test", "credentials": [{"accessKey": "key", "secretKey": "secret"}], "actions": ["Admin", "Read", "Write", "List"]}]}`)
	server := exec.Command(weed, "server", "-s3", "-s3.config=s3.json", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=8", "-volume.max=20", "-volume.minFreeSpace=0")
	var listeners []net.Listener
	for _, flag := range []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"} {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		listeners = append(listeners, listener)
		server.Args = append(server.Args, fmt.Sprintf("-%s=%d", flag, listener.Addr().(*net.TCPAddr).Port))
	}
	for _, listener := range listeners {
		listener.Close()
	}
	server.Dir = folder
	check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	address := &url.URL{Scheme: "http", Host: listeners[0].Addr().String()}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": address.String(), "AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret",
		"AWS_SESSION_TOKEN": "", "AWS_REGION": "us-east-1", "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(folder, "none"),
	} {
		t.Setenv(name, value)
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if err := must(s3Client()).MakeBucket(t.Context(), "archive", minio.MakeBucketOptions{}); err == nil {
			return address
		} else if time.Now().After(deadline) {
			t.Fatal("SeaweedFS did not start:", err)
		}
	}
}

// unreliable passes requests on, but answers every third with an error and breaks
// off each download of a whole object.
func unreliable(t *testing.T, server *url.URL) string {
	proxy := httputil.NewSingleHostReverseProxy(server)
	proxy.FlushInterval = -1
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method == http.MethodGet && r.StatusCode == http.StatusOK && r.Header.Get("ETag") != "" {
			r.Body = struct {
				io.Reader
				io.Closer
			}{io.MultiReader(io.LimitReader(r.Body, 2), iotest.ErrReader(errStop)), r.Body}
		}
		return nil
	}
	var requests atomic.Int64
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%3 == 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func TestS3(t *testing.T) {
	server := startS3(t)
	client := must(s3Client())
	put := func(name, content string) {
		must(client.PutObject(t.Context(), "archive", name, strings.NewReader(content), int64(len(content)), minio.PutObjectOptions{}))
	}
	for name, content := range map[string]string{
		"claims/a b+ü.jpg": "first", "claims/sub/scan": jpegStart, "claims/notes.txt": "text", "claims/empty": "", "claims-2/other.jpg": "other",
	} {
		put(name, content)
	}
	list := func(path string) ([]Input, int) {
		inputs, skipped, err := List(t.Context(), []string{path}, ListOptions{})
		check(t, err)
		return inputs, skipped
	}
	listAndRead := func(t *testing.T) {
		inputs, skipped := list("s3://archive/claims")
		if got := pathsOf(inputs); !slices.Equal(got, []string{"s3://archive/claims/a b+ü.jpg", "s3://archive/claims/sub/scan"}) || skipped != 2 {
			t.Fatalf("listed %v and skipped %d", inputs, skipped)
		}
		if inputs, _ = list(inputs[0].Path); string(must(inputs[0].Read(t.Context()))) != "first" {
			t.Error("read something else")
		}
	}
	t.Run("a prefix is a folder", listAndRead)
	t.Run("failures are retried", func(t *testing.T) {
		t.Setenv("AWS_ENDPOINT_URL_S3", unreliable(t, server))
		listAndRead(t)
	})
	t.Run("a listing has many pages", func(t *testing.T) {
		const objects = 1005
		for i := range objects {
			put(fmt.Sprintf("many/%04d.jpg", i), "")
		}
		if inputs, _ := list("s3://archive/many/"); len(inputs) != objects {
			t.Errorf("listed %d", len(inputs))
		}
	})
	t.Run("mistakes are named", func(t *testing.T) {
		for path, words := range map[string]string{"s3://archive/clams": "no object or folder", "s3://missing": "bucket"} {
			if inputs, _ := list(path); len(inputs) != 1 || !strings.Contains(fmt.Sprint(inputs[0].Err), words) {
				t.Errorf("%s: %v", path, inputs)
			}
		}
		t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
		s3Clients.Clear()
		defer s3Clients.Clear()
		if inputs, _ := list("s3://archive/claims"); !strings.Contains(fmt.Sprint(inputs), "check AWS_ACCESS_KEY_ID") {
			t.Errorf("a wrong key gives %v", inputs)
		}
	})
	t.Run("a worker scans under its root", func(t *testing.T) {
		put("dots/dot.pgm", "P5 1 1 255\n.")
		inputs, _ := list("s3://archive/dots")
		got := must(NewScanner(Settings{}, NewBudget(0))).Scan(t.Context(), inputs[0], must(NewRoots([]string{"s3://archive"})))[0].Record
		if got.Width != 1 || got.Revision == "" {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("a changed object is scanned anew", func(t *testing.T) {
		t.Chdir(t.TempDir())
		trial{}.run(t, "s3://archive/claims")
		put("claims/a b+ü.jpg", "FIRST")
		trial{}.run(t, "s3://archive/claims").wantScanned(t, "a b+ü.jpg")
	})
}
