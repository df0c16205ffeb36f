// Package report shows results: as JSON, CSV and text, as masks and overlays, and
// as progress.
package report

import (
	"bytes"
	"encoding/json"
	"io"
	"unicode/utf8"

	"github.com/pentimento/pentimento"
)

// Failed is the verdict of a record whose image could not be scanned.
const Failed pentimento.Verdict = "error"

// Record is the outcome for one image, and one line of scan's JSON.
type Record struct {
	// Path is the path as given, and for an image within a document also its
	// place there, as in "paper.pdf#page=3&image=2".
	Path string `json:"path"`
	// PathBytes is Path where that is not UTF-8, which JSON cannot hold.
	PathBytes []byte `json:"path_bytes,omitempty"`
	Place
	pentimento.Result
	// MaskFile and OverlayFile are the paths of the pictures that were written.
	MaskFile    string `json:"mask,omitempty"`
	OverlayFile string `json:"overlay,omitempty"`
	// Error names the cause when the verdict is Failed.
	Error string `json:"error,omitempty"`
	// Revision stands for the content of the file where SHA256 does not: it is
	// the SHA-256 of a document, or the ETag of an S3 object.
	Revision string `json:"revision,omitempty"`
}

// Place is where an image is within a document. It is zero for an image file.
type Place struct {
	// File is the document's path as given.
	File string `json:"file,omitempty"`
	// Page counts from 1, and Image from 1 within a PDF's page.
	Page  int `json:"page,omitempty"`
	Image int `json:"image,omitempty"`
	// Parts is how many images the whole document has.
	Parts int `json:"parts,omitempty"`
}

// Failure returns the record of an image that could not be scanned.
func Failure(path string, err error) Record {
	return Record{Path: path, Error: err.Error(), Result: pentimento.Result{
		Version: pentimento.Version, Verdict: Failed, Findings: []pentimento.Finding{}, Detectors: []string{},
	}}
}

// Flagged reports whether the image is tampered or suspicious.
func (r *Record) Flagged() bool {
	return r.Verdict == pentimento.Tampered || r.Verdict == pentimento.Suspicious
}

// Source returns the path of the file that the image came from.
func (r *Record) Source() string {
	if r.File != "" {
		return r.File
	}
	return r.Path
}

// WriteJSON writes the record as one line.
func (r Record) WriteJSON(w io.Writer) error {
	r.PathBytes = bytesIfNotText(r.Path)
	return writeJSONLine(w, r)
}

func bytesIfNotText(path string) []byte {
	if utf8.ValidString(path) {
		return nil
	}
	return []byte(path)
}

func writeJSONLine(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// ParseRecord reads a line that WriteJSON wrote.
func ParseRecord(line []byte) (Record, error) {
	var r Record
	if err := json.Unmarshal(line, &r); err != nil {
		return r, err
	}
	if suffix := len(r.Path) - len(r.Source()); suffix >= 0 && len(r.PathBytes) > suffix && bytes.HasSuffix(r.PathBytes, []byte(r.Path[len(r.Source()):])) {
		r.Path = string(r.PathBytes)
		if r.File != "" {
			r.File = r.Path[:len(r.Path)-suffix]
		}
	}
	r.PathBytes = nil
	return r, nil
}
