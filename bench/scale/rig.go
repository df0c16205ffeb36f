package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/pentimento/pentimento/internal/forge"
)

// rig starts processes in a folder of its own.
type rig struct {
	program, folder, address string
	started                  []*process
}

type process struct {
	*exec.Cmd
	// ended is closed once err is set.
	ended chan struct{}
	err   error
}

func newRig(program, folder string) (*rig, error) {
	program, err := filepath.Abs(program)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &rig{program: program, folder: folder, address: listener.Addr().String()}, listener.Close()
}

// start runs a program, with its messages going to the file log in the rig's folder.
func (r *rig) start(program string, args ...string) *process {
	p := &process{Cmd: exec.Command(program, args...), ended: make(chan struct{})}
	r.started = append(r.started, p)
	log, err := os.OpenFile(filepath.Join(r.folder, "log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err == nil {
		defer log.Close()
		p.Dir, p.Stderr = r.folder, log
		err = p.Start()
	}
	go func() {
		if p.err = err; err == nil {
			p.err = p.Wait()
		}
		close(p.ended)
	}()
	return p
}

func (r *rig) scan(args ...string) *process {
	return r.start(r.program, append([]string{"scan", "--json"}, args...)...)
}

func (r *rig) worker(root string) *process {
	return r.start(r.program, "worker", "--queue", r.address, "--root", root)
}

// server starts nats-server with its store on disk, and waits until it listens.
func (r *rig) server() *process {
	self, _ := os.Executable()
	p := r.start(self, "-serve", r.address)
	for !p.hasEnded() {
		if conn, err := net.Dial("tcp", r.address); err == nil {
			conn.Close()
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return p
}

// finish waits for a process, and explains a failure with the log.
func (r *rig) finish(p *process) error {
	if <-p.ended; p.err == nil {
		return nil
	}
	log, _ := os.ReadFile(filepath.Join(r.folder, "log"))
	return fmt.Errorf("%s: %w\n%s", p, p.err, log)
}

func (r *rig) killAll() {
	for _, p := range r.started {
		p.kill()
	}
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// kill gives the process no chance to tidy up.
func (p *process) kill() {
	if p.Process != nil {
		_ = p.Process.Kill()
	}
	<-p.ended
}

// cpu returns the seconds that a process used. It must have ended.
func (p *process) cpu() float64 {
	return (p.ProcessState.UserTime() + p.ProcessState.SystemTime()).Seconds()
}

func serveQueue(address string) error {
	host, port, _ := net.SplitHostPort(address)
	options := &server.Options{Host: host, JetStream: true, StoreDir: "store", NoLog: true}
	options.Port, _ = strconv.Atoi(port)
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.Start()
	s.WaitForShutdown()
	return errors.New("the server ended")
}

// generate writes n different photos of w × h px into a new folder. Every
// forgedEvery-th has a copy in it, and is large enough for that to be found.
func (r *rig) generate(name string, n, w, h, forgedEvery int) (string, error) {
	folder := filepath.Join(r.folder, name)
	if err := os.Mkdir(folder, 0o777); err != nil {
		return "", err
	}
	for i := range n {
		rng := rand.New(rand.NewPCG(1, uint64(i)))
		photo := forge.Landscape(rng, w, h)
		if (i+1)%forgedEvery == 0 {
			photo = forge.Landscape(rng, max(w, 256), max(h, 256))
			forge.Clone(rng, photo, forge.Recipe{Side: 56})
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%06d.jpg", i)), forge.JPEG(photo, 90), 0o666); err != nil {
			return "", err
		}
	}
	return folder, nil
}
