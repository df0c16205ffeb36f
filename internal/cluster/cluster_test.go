package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/forge"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a folder of images and the address of a queue.
type site struct {
	*testing.T
	ctx      context.Context
	folder   string
	inputs   []batch.Input
	settings batch.Settings
	port     int
	url      string
	notes    sync.Map
}

func newSite(t *testing.T, images int) *site {
	t.Parallel()
	return newLoneSite(t, images)
}

// newLoneSite is for a test that sets variables of the environment.
func newLoneSite(t *testing.T, images int) *site {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	listener.Close()
	s := &site{T: t, ctx: ctx, folder: t.TempDir(), port: listener.Addr().(*net.TCPAddr).Port, url: "nats://" + listener.Addr().String()}
	s.settings = batch.Settings{Masks: true, Overlays: true}
	for i := range images {
		s.add(fmt.Sprintf("%03d.jpg", i), forge.JPEG(forge.Landscape(rand.New(rand.NewPCG(1, uint64(i))), 24, 24), 90))
	}
	return s
}

func (s *site) add(name string, content []byte) {
	path := filepath.Join(s.folder, name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		s.Fatal(err)
	}
	s.inputs = append(s.inputs, batch.Input{Path: path})
}

// serve runs nats-server with a store on disk, and with messages so small that
// pictures must be cut.
func (s *site) serve(store string, adjustments ...func(*testing.T, *server.Options)) (stop func()) {
	options := &server.Options{
		Host: "127.0.0.1", Port: s.port, JetStream: true, StoreDir: store, MaxPayload: 4096, NoSigs: true, NoLog: true,
	}
	for _, adjust := range adjustments {
		adjust(s.T, options)
	}
	nats := must(server.NewServer(options))
	if nats.Start(); !nats.ReadyForConnections(time.Minute) {
		s.Fatal("the server did not start")
	}
	stop = func() { nats.Shutdown(); nats.WaitForShutdown() }
	s.Cleanup(stop)
	return stop
}

func (s *site) queue() *Queue {
	q := New(s.url, func(message string) { s.notes.Store(message, true) })
	q.patience = 2 * time.Second
	return q
}

func (s *site) startWorker() (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	var running sync.WaitGroup
	running.Go(func() {
		if err := s.queue().Work(ctx, must(batch.NewRoots([]string{s.folder})), batch.NewBudget(0)); err != nil {
			s.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	s.Cleanup(stop)
	return stop
}

func (s *site) submit(embed bool) *Submitter {
	submitter := must(s.queue().Submit(s.ctx, s.settings, embed))
	s.Cleanup(submitter.Close)
	return submitter
}

// gather calls each, if not nil, after every outcome.
func (s *site) gather(engine batch.Engine, each func(i int)) (outcomes []batch.Outcome) {
	err := engine(s.ctx, s.inputs, func(i int, outcome batch.Outcome) error {
		if outcomes = append(outcomes, outcome); each != nil {
			each(i)
		}
		return nil
	})
	if err != nil {
		s.Fatal(err)
	}
	return outcomes
}

func (s *site) wantAsLocal(got []batch.Outcome) {
	s.Helper()
	want := s.gather(must(batch.NewScanner(s.settings, batch.NewBudget(0))).ScanAll, nil)
	if a, b := must(json.Marshal(got)), must(json.Marshal(want)); !bytes.Equal(a, b) {
		s.Errorf("the queue gave\n%.2000s\nand a local run\n%.2000s", a, b)
	}
}

// dieHolding takes a job as a worker would, and never answers.
func (s *site) dieHolding() {
	q := s.queue()
	conn := must(q.connect("doomed"))
	defer conn.Close()
	consumer := must(must(jetstream.New(conn)).Consumer(s.ctx, jobStream, q.consumerName()))
	must(consumer.Next(jetstream.FetchMaxWait(time.Minute)))
}

func TestSameAsALocalRun(t *testing.T) {
	s := newSite(t, 20)
	rng := rand.New(rand.NewPCG(2, 2))
	forged := forge.Landscape(rng, 256, 256)
	forge.Clone(rng, forged, forge.Recipe{Side: 64})
	s.add("forged.jpg", forge.JPEG(forged, 95))
	s.add("damaged.jpg", []byte("\xff\xd8\xff"))
	s.add("pages.tif", must(os.ReadFile("../imagefile/testdata/exact/colour-3frames.tif")))
	s.inputs = append(s.inputs, batch.Input{Path: "unlisted", Err: os.ErrPermission}, batch.Input{Path: filepath.Join(s.folder, "gone.jpg")})
	// This mask marks nothing, and takes several messages.
	s.settings.Ignore = append([]byte("P5 128 128 255\n"), make([]byte, 128*128)...)
	s.startWorker()
	s.serve(t.TempDir())
	s.startWorker()
	s.wantAsLocal(s.gather(s.submit(false).ScanAll, nil))
}

func TestAWorkerReadsOnlyUnderItsRoots(t *testing.T) {
	s := newSite(t, 1)
	s.folder = t.TempDir()
	s.startWorker()
	if got := s.gather(s.submit(true).ScanAll, nil)[0][0].Record; !strings.Contains(got.Error, "--root") {
		t.Errorf("got %+v", got)
	}
}

func TestAFileThatKillsWorkers(t *testing.T) {
	for _, deaths := range []int{1, tries} {
		t.Run(fmt.Sprint(deaths), func(t *testing.T) {
			s := newSite(t, 1)
			submitter := s.submit(true)
			go func() {
				for range deaths {
					s.dieHolding()
				}
				s.startWorker()
			}()
			if got := s.gather(submitter.ScanAll, nil); deaths < tries {
				s.wantAsLocal(got)
			} else if !strings.Contains(got[0][0].Record.Error, "given up") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestTheServerRestarts(t *testing.T) {
	for _, store := range []string{"kept", "lost"} {
		t.Run(store, func(t *testing.T) {
			s, stores := newSite(t, 150), t.TempDir()
			stopServer := s.serve(filepath.Join(stores, "kept"))
			s.startWorker()
			s.wantAsLocal(s.gather(s.submit(false).ScanAll, func(i int) {
				if i == 0 {
					stopServer()
					s.serve(filepath.Join(stores, store))
				}
			}))
		})
	}
}

func TestAKilledSubmittersJobsAreDropped(t *testing.T) {
	s := newSite(t, 3)
	s.serve(t.TempDir())
	killed := s.submit(false)
	killed.publish(0, s.inputs[2])
	<-killed.js.PublishAsyncComplete()
	killed.conn.Close()
	stopWorker, second := s.startWorker(), s.submit(false)
	s.wantAsLocal(s.gather(second.ScanAll, nil))
	stopWorker()
	for must(second.jobs.Info(s.ctx)).State.Msgs > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	if left := must(must(second.js.Consumer(s.ctx, resultStream, killed.run)).Info(s.ctx)); left.Delivered.Stream+left.NumPending > 0 {
		t.Error("its job was done")
	}
}

func TestAWorkerOfAnotherVersionIsRefused(t *testing.T) {
	s := newSite(t, 0)
	s.submit(true)
	other := s.queue()
	other.version = "0.0.1"
	if err := other.Work(s.ctx, must(batch.NewRoots(nil)), batch.NewBudget(0)); err == nil || !strings.Contains(err.Error(), "refused") {
		t.Errorf("got %v", err)
	}
	if _, told := s.notes.Load("Refused a worker of version 0.0.1: this scan is of version " + s.queue().version + "."); !told {
		t.Error("the submitter's user was not told")
	}
}

func TestTheEmbeddedServerAsksForItsCredentials(t *testing.T) {
	s := newSite(t, 1)
	open := s.url
	s.url = strings.Replace(open, "//", "//user:secret@", 1)
	submitter := s.submit(true)
	for _, address := range []string{open, strings.Replace(s.url, "secret", "guess", 1)} {
		if _, err := New(address, nil).connect("stranger"); err == nil || strings.Contains(err.Error(), "guess") {
			t.Errorf("%s gives %v", address, err)
		}
	}
	s.startWorker()
	s.wantAsLocal(s.gather(submitter.ScanAll, nil))
}

// This looks only at the options, and starts nothing.
func TestTheEmbeddedServerNeedsCredentialsBeyondLoopback(t *testing.T) {
	for address, allowed := range map[string]bool{
		"nats://localhost": true, "[::1]:4300": true, "nats://user:secret@0.0.0.0": true, "nats://token@0.0.0.0": true,
		"nats://0.0.0.0": false, "nats://user:@0.0.0.0": false, "nats://queue.example": false, "nats://:4222": false,
	} {
		if _, err := New(address, nil).serverOptions(); (err == nil) != allowed {
			t.Errorf("%s gives %v", address, err)
		}
	}
}
