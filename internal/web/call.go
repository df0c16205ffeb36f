package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pentimento/pentimento/internal/imagefile"
)

const (
	jsonType    = "application/json"
	linesType   = "application/x-ndjson"
	problemType = "application/problem+json"
	// longestDrain is how long a refused upload is read before the answer is sent.
	longestDrain = 10 * time.Second
)

// call is a request that has been received whole, and its answer.
type call struct {
	*form
	ctx     context.Context
	request *http.Request
	w       http.ResponseWriter
	begun   bool
}

// begin sends the status and the headers.
func (c *call) begin(status int, mediaType string) {
	c.w.Header().Set("Content-Type", mediaType)
	c.w.WriteHeader(status)
	c.begun = true
}

// Write adds to the answer, and gives up on a client that has stopped reading.
func (c *call) Write(p []byte) (int, error) {
	_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(patience))
	return c.w.Write(p)
}

// writeLine sends a value as one line of JSON, without delay.
func (c *call) writeLine(value any) error {
	encoder := json.NewEncoder(c)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return http.NewResponseController(c.w).Flush()
}

// job is an operation that takes files.
type job struct {
	lane   lane
	limit  int64
	fields []field
}

// run takes a request through the queue, and lets do answer it.
func (s *Server) run(w http.ResponseWriter, r *http.Request, j job, do func(*call) error) {
	c := &call{ctx: r.Context(), request: r, w: w}
	err := func() error {
		leave, err := s.queue.join()
		if err != nil {
			return err
		}
		defer leave()
		if c.form, err = receive(w, r, j.limit, namesOf(j.fields)); err != nil {
			return err
		}
		defer c.close()
		done, err := s.queue.await(c.ctx, j.lane)
		if err != nil {
			return err
		}
		defer done()
		return do(c)
	}()
	switch {
	case err == nil:
	case c.begun:
		// Breaking the connection keeps half an answer from passing for a whole one.
		panic(http.ErrAbortHandler)
	default:
		refuse(w, r, err)
	}
}

func problem(status int, format string, args ...any) error {
	return huma.NewError(status, fmt.Sprintf(format, args...))
}

// statusOf blames the request for an error about its image, and the server for any other.
func statusOf(err error) int {
	if errors.Is(err, imagefile.ErrDamaged) || errors.Is(err, imagefile.ErrUnsupported) || errors.Is(err, imagefile.ErrTooLarge) {
		return http.StatusUnprocessableEntity
	}
	return http.StatusInternalServerError
}

// refuse answers with an error, as RFC 9457 lays it out.
func refuse(w http.ResponseWriter, r *http.Request, err error) {
	answer, ok := errors.AsType[huma.StatusError](err)
	if !ok {
		answer = huma.NewError(statusOf(err), err.Error())
	}
	// A client that is cut off in mid-upload sees a broken connection and no answer,
	// unless it is one that asks before it sends.
	if r.ContentLength != 0 && !strings.EqualFold(r.Header.Get("Expect"), "100-continue") {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(longestDrain))
		_, _ = io.Copy(io.Discard, r.Body)
	}
	if status := answer.GetStatus(); status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(answer.GetStatus())
	// Nobody is left to tell if this fails.
	_ = json.NewEncoder(w).Encode(answer)
}
