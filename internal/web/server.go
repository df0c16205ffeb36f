// Package web is the HTTP interface: a page, and the API that it and other programs
// use. The server keeps nothing between requests, and reads no file by its path.
package web

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"runtime"
	"time"

	"github.com/pentimento/pentimento/internal/batch"
)

const (
	// DefaultMaxUpload holds a 200 MP photo, or a 60 MP TIFF of 16 bits without compression.
	DefaultMaxUpload = 512 << 20
	// DefaultMaxCollection holds 10,000 phone photos.
	DefaultMaxCollection = 50 << 30
	// queuePerCore keeps a request's wait to a few scans.
	queuePerCore = 8
	// patience is how long a client may go without sending or receiving anything.
	patience = 30 * time.Second
	// grace is how long the work in hand may take once the server is told to stop.
	grace = 30 * time.Second
)

//go:embed static
var static embed.FS

// Config sets a server up. Numbers that are 0 take their defaults.
type Config struct {
	Access Access
	// Budget is the memory that the images at work share.
	Budget *batch.Budget
	// Queue is how many requests may be uploading, waiting or at work.
	Queue int
	// MaxUpload limits the bytes of a request about one file, and MaxCollection
	// those of a request about many.
	MaxUpload, MaxCollection int64
	// Examples holds the images that the page offers to try.
	Examples fs.FS
}

// Server answers HTTP requests.
type Server struct {
	config  Config
	handler http.Handler
	queue   *queue
	// Each kind of work has its own lane, so a long job never holds up the viewer.
	scans, pictures, collections, reports lane
}

// New returns a server.
func New(config Config) *Server {
	cores := runtime.GOMAXPROCS(0)
	config.Queue = cmp.Or(config.Queue, queuePerCore*cores)
	config.MaxUpload = cmp.Or(config.MaxUpload, DefaultMaxUpload)
	config.MaxCollection = cmp.Or(config.MaxCollection, DefaultMaxCollection)
	s := &Server{
		config: config, queue: newQueue(config.Queue),
		scans: make(lane, cores), pictures: make(lane, cores), collections: make(lane, 1), reports: make(lane, 1),
	}
	mux := http.NewServeMux()
	s.addAPI(mux)
	s.addPage(mux)
	s.handler = config.Access.guard(mux)
	return s
}

// addPage gives each of the page's files a route of its own, so that no path from
// a request is ever looked up.
func (s *Server) addPage(mux *http.ServeMux) {
	page, _ := fs.Sub(static, "static")
	for _, name := range filesIn(page) {
		route := "GET /" + name
		if name == "index.html" {
			route = "GET /{$}"
		}
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, name) })
	}
}

func filesIn(files fs.FS) (names []string) {
	// Embedded files cannot fail to be listed.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Serve answers on the listener until ctx ends. It then refuses the requests that
// are still waiting, and lets those at work finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: patience, IdleTimeout: 4 * patience}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.queue.close()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return errors.Join(errors.New("stopped before every request was answered"), server.Close())
	}
	return nil
}
