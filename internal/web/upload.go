package web

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/pentimento/pentimento/internal/imagefile"
)

const (
	// mostFiles and longestName bound the memory that the list of a request's files takes.
	mostFiles   = 200_000
	longestName = 1024
)

// upload is one file of a request.
type upload struct {
	// name is only a label: nothing is ever opened or stored under it.
	name string
	*io.SectionReader
}

func (u upload) read() ([]byte, error) {
	if err := imagefile.CheckSize(u.Size()); err != nil {
		return nil, err
	}
	data := make([]byte, u.Size())
	_, err := io.ReadFull(u.open(), data)
	return data, err
}

// open returns a reader from the start, with a position of its own.
func (u upload) open() io.Reader { return io.NewSectionReader(u, 0, u.Size()) }

func (u upload) start() []byte {
	start := make([]byte, imagefile.SniffLength)
	n, _ := u.ReadAt(start, 0)
	return start[:n]
}

// form is a request's files by field. They wait in one temporary file, not in
// memory, so the length of the queue has no bearing on the memory budget.
type form struct {
	fields map[string][]upload
	spool  *os.File
	// named says that the spool still has a name, which must be removed.
	named bool
}

func (f *form) close() {
	_ = f.spool.Close()
	if f.named {
		_ = os.Remove(f.spool.Name())
	}
}

// one returns the only file of a field.
func (f *form) one(field string) (upload, error) {
	if len(f.fields[field]) != 1 {
		return upload{}, problem(http.StatusBadRequest, "Send one file in the form field %q, not %d.", field, len(f.fields[field]))
	}
	return f.fields[field][0], nil
}

// receive reads a whole request of at most limit bytes, with no fields but the known.
func receive(w http.ResponseWriter, r *http.Request, limit int64, known []string) (*form, error) {
	tooLarge := problem(http.StatusRequestEntityTooLarge, "The upload is larger than this server's limit of %s.", humanize.IBytes(uint64(limit)))
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	spool, err := os.CreateTemp("", "pentimento-upload-")
	if err != nil {
		return nil, noRoom(err)
	}
	// A file without a name goes when it is closed, even if the process is killed.
	// Windows refuses to remove a file that is open.
	f := &form{fields: map[string][]upload{}, spool: spool, named: os.Remove(spool.Name()) != nil}
	control := http.NewResponseController(w)
	limited := *r
	limited.Body = http.MaxBytesReader(nil, impatientBody{r.Body, control}, limit)
	if err = f.fill(&limited, known); err == nil {
		// Only at the end of the body does the server begin to watch for the client going away.
		_, err = io.Copy(io.Discard, limited.Body)
	}
	if err == nil {
		_ = control.SetReadDeadline(time.Time{})
		return f, nil
	}
	f.close()
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, noRoom(err)
	}
	return nil, problem(http.StatusBadRequest, "The upload cannot be used: %v. Send multipart/form-data with the fields %s.", err, strings.Join(known, ", "))
}

func noRoom(err error) error {
	return problem(http.StatusInsufficientStorage, "The server cannot hold the upload in its temporary folder: %v.", errors.Unwrap(err))
}

func (f *form) fill(r *http.Request, known []string) error {
	parts, err := r.MultipartReader()
	if err != nil {
		return err
	}
	var offset int64
	for files := 0; ; files++ {
		part, err := parts.NextPart()
		// A body that is cut short gives an error that wraps io.EOF.
		if err == io.EOF { //nolint:errorlint
			return nil
		} else if err != nil {
			return err
		}
		// Part.FileName drops the folders, which tell a collection's images apart.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		field, name := disposition["name"], disposition["filename"]
		switch {
		case !slices.Contains(known, field):
			return fmt.Errorf("it has an unknown field %.40q", field)
		case len(name) > longestName:
			return fmt.Errorf("a file's name is longer than %d bytes", longestName)
		case files == mostFiles:
			return fmt.Errorf("it has more than %d files", mostFiles)
		}
		size, err := io.Copy(f.spool, part)
		if err != nil {
			return err
		}
		f.fields[field] = append(f.fields[field], upload{strings.Clone(name), io.NewSectionReader(f.spool, offset, size)})
		offset += size
	}
}

// impatientBody gives up on a client that stalls, so that its place in the queue comes free.
type impatientBody struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b impatientBody) Read(p []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(patience))
	return b.ReadCloser.Read(p)
}
