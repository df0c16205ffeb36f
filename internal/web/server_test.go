package web_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/cli"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/web"
)

const token = "a-token-for-these-tests"

// spentBudget returns a budget in which no scan can start until release is called.
func spentBudget(t *testing.T) (budget *batch.Budget, release func()) {
	budget = batch.NewBudget(30 << 20)
	release, err := budget.Reserve(t.Context(), imagefile.Header{Width: 2000, Height: 2000})
	must(t, err)
	return budget, sync.OnceFunc(release)
}

func accessAt(t *testing.T, address string, names []string, token string) web.Access {
	access, err := web.NewAccess(netip.MustParseAddr(address), names, token)
	must(t, err)
	return access
}

// The names and addresses here are only headers and settings. Every request goes to the test's own server.
func TestAccess(t *testing.T) {
	local := startServer(t, web.Config{Access: accessAt(t, "127.0.0.1", nil, "")})
	shared := startServer(t, web.Config{Access: accessAt(t, "0.0.0.0", []string{"Lab.Example"}, token)})
	for _, c := range []struct {
		server, path, host, origin, token string
		status                            int
	}{
		{local.URL, "/", "localhost:1", "", "", 200},
		{local.URL, "/api/v1/examples", "[::1]:1", "http://[::1]:1", "", 200},
		{local.URL, "/", "other.example", "", "", 403},
		{local.URL, "/api/v1/health", "localhost.other.example", "", "", 403},
		{local.URL, "/api/v1/examples", "192.0.2.1", "", "", 403},
		{local.URL, "/api/v1/examples", "localhost:1", "https://other.example", "", 403},
		{local.URL, "/api/v1/examples", "localhost:1", "http://localhost:2", "", 403},
		{local.URL, "/api/v1/examples", "localhost:1", "null", "", 403},
		{shared.URL, "/", "192.0.2.1:1", "", "", 200},
		{shared.URL, "/api/v1/health", "lab.example", "", "", 200},
		{shared.URL, "/api/v1/examples", "localhost", "", "", 401},
		{shared.URL, "//api/v1/examples", "localhost", "", "", 401},
		{shared.URL, "/%61pi/v1/examples", "localhost", "", "", 401},
		{shared.URL, "/api/v1/examples", "lab.example", "", token + "x", 401},
		{shared.URL, "/api/v1/examples", "lab.example", "", token, 200},
		{shared.URL, "/api/v1/examples", "127.0.0.1:1", "https://lab.example", token, 200},
		{shared.URL, "/api/v1/examples", "other.example", "", token, 403},
		{shared.URL, "/api/v1/examples", "lab.example", "https://other.example", token, 403},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.server+c.path, nil)
		must(t, err)
		request.Host = c.host
		request.Header.Set("Origin", c.origin)
		request.Header.Set("Authorization", "Bearer "+c.token)
		got := send(t, request)
		if got.status != c.status {
			t.Errorf("%+v: status %d", c, got.status)
		}
		mustContain(t, got.header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';")
	}
	post(t, shared.URL+"/api/v1/scan", imageFile("a.jpg", untouched())).expect(t, 401, "token")
}

func TestAServerThatOthersCanReachAlwaysHasAToken(t *testing.T) {
	for address, wanted := range map[string]bool{"127.0.0.1": false, "::1": false, "::ffff:127.0.0.1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		if got := accessAt(t, address, nil, "").Token(); (got != "") != wanted {
			t.Errorf("%s has the token %q", address, got)
		}
	}
	if a, b := accessAt(t, "::1", []string{"proxy.example"}, ""), accessAt(t, "::", nil, ""); a.Token() == "" || a.Token() == b.Token() {
		t.Errorf("the tokens are %q and %q", a.Token(), b.Token())
	}
	if _, err := web.NewAccess(netip.IPv4Unspecified(), nil, "secret"); err == nil {
		t.Error("a short token was accepted")
	}
}

func TestUploadLimit(t *testing.T) {
	url := startServer(t, web.Config{MaxUpload: 1 << 20}).URL + "/api/v1/scan"
	large := imageFile("a.jpg", make([]byte, 8<<20))
	post(t, url, large).expect(t, 413, "1.0 MiB")
	unannounced := newPost(t.Context(), url, large)
	unannounced.ContentLength = -1
	send(t, unannounced).expect(t, 413, "1.0 MiB")
}

func TestFullQueueRefusesAndAClosedConnectionFreesItsPlace(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	budget, release := spentBudget(t)
	defer release()
	server := startServer(t, web.Config{Budget: budget, Queue: 2})
	url, photo := server.URL+"/api/v1/scan", imageFile("a.jpg", untouched())

	var clients sync.WaitGroup
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	clients.Go(func() {
		if response, err := http.DefaultClient.Do(newPost(ctx, url, photo)); err == nil {
			t.Errorf("a request that was cancelled got %s", response.Status)
		}
	})
	clients.Go(func() { post(t, url, photo).expect(t, 200, "no-evidence") })
	awaitQueued(t, server.URL, 2)
	if got := post(t, url, imageFile("large.jpg", make([]byte, 8<<20))).expect(t, 429, "busy"); got.header.Get("Retry-After") == "" {
		t.Error("the refusal does not say when to try again")
	}
	hangUp()
	awaitQueued(t, server.URL, 1)
	release()
	clients.Wait()
	awaitQueued(t, server.URL, 0)
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestShutdownFinishesTheWorkInHandAndRefusesTheRest(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	url := "http://" + listener.Addr().String()
	budget, release := spentBudget(t)
	defer release()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	cores, stopped := runtime.GOMAXPROCS(0), make(chan error)
	go func() { stopped <- web.New(web.Config{Budget: budget}).Serve(ctx, listener) }()

	small, statuses := imageFile("a.png", pngOf(landscape(3, 64, 64).YCbCr())), make(chan int)
	for range cores + 1 {
		go func() { statuses <- post(t, url+"/api/v1/scan", small).status }()
	}
	eventually(t, "one request to wait", func() bool {
		health := decoded[struct{ Queued, Working int }](t, get(t, url+"/api/v1/health").body)
		return health.Queued == cores+1 && health.Working == cores
	})
	stop()
	if status := <-statuses; status != 503 {
		t.Errorf("the request that waited got %d", status)
	}
	release()
	for range cores {
		if status := <-statuses; status != 200 {
			t.Errorf("a request at work got %d", status)
		}
	}
	must(t, <-stopped)
}

func TestServeCommand(t *testing.T) {
	t.Setenv("PENTIMENTO_TOKEN", "")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- cli.Run(ctx, []string{"serve", "--listen", "0", "--allow-host", "proxy.example"}, nil, stdout, io.Discard)
	}()
	link, err := bufio.NewReader(printed).ReadString('\n')
	must(t, err)
	url, made, _ := strings.Cut(strings.TrimSpace(link), "#token=")
	if !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("the link is %s", link)
	}
	get(t, url).expect(t, 200, "<title>Pentimento")
	request := newPost(ctx, url+"api/v1/scan", imageFile("a.png", forged()))
	request.Header.Set("Authorization", "Bearer "+made)
	send(t, request).expect(t, 200, "tampered")
	get(t, url+"api/v1/examples").expect(t, 401)
	stop()
	if code := <-status; code != 0 {
		t.Errorf("exit status %d", code)
	}
}
