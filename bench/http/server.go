package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	photoName = "photo.jpg"
	boundary  = "pentimento-benchmark-boundary"
	// The server may use its budget, and ownMiB for the program itself.
	budgetMiB, ownMiB = 1024, 100
)

var errRefused = errors.New("refused")

// server is a `pentimento serve` in a process of its own, so that its memory can be measured.
type server struct {
	process     *exec.Cmd
	url, folder string
	client      *http.Client
}

func startServer() (*server, error) {
	folder, err := os.MkdirTemp("", "pentimento-bench-")
	if err != nil {
		return nil, err
	}
	s := &server{folder: folder, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}, Timeout: 5 * time.Minute}}
	if err := s.start(filepath.Join(folder, "pentimento.exe")); err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return s, nil
}

func (s *server) start(program string) error {
	if output, err := exec.Command("go", "build", "-o", program, "./cmd/pentimento").CombinedOutput(); err != nil {
		return fmt.Errorf("building the server: %w\n%s", err, output)
	}
	s.process = exec.Command(program, "serve", "--listen", "127.0.0.1:0", "--memory", fmt.Sprint(budgetMiB, "MiB"))
	s.process.Env = append(os.Environ(), "PENTIMENTO_TOKEN=")
	stdout, err := s.process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := s.process.Start(); err != nil {
		return err
	}
	link, err := bufio.NewReader(stdout).ReadString('\n')
	s.url = strings.TrimSpace(link) + "api/v1/scan"
	return err
}

func (s *server) stop() error {
	err := s.process.Process.Kill()
	// Wait only reports that it was killed.
	_ = s.process.Wait()
	return errors.Join(err, os.RemoveAll(s.folder))
}

// peakMiB returns the most memory that the server has held, or 0 on a system other than Linux.
func (s *server) peakMiB() (peak int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &peak)
	return peak / 1024
}

func formOf(file []byte) []byte {
	// Writes to a buffer do not fail.
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.SetBoundary(boundary)
	part, _ := form.CreateFormFile("image", photoName)
	_, _ = part.Write(file)
	_ = form.Close()
	return body.Bytes()
}

// scan returns nil for the right answer, and errRefused for a clean refusal.
func (s *server) scan(p *photo) error {
	response, err := s.client.Post(s.url, "multipart/form-data; boundary="+boundary, bytes.NewReader(p.form))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") != "":
		return errRefused
	case response.StatusCode != http.StatusOK || !bytes.Equal(body, p.answer):
		return fmt.Errorf("wrong answer: %s: %s", response.Status, body)
	}
	return nil
}
