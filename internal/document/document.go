// Package document finds the images in files that hold several: PDFs, and TIFFs
// with more than one page.
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/pentimento/pentimento/internal/imagefile"
)

// ErrNoImages is Split's error for a PDF of text and drawings alone.
var ErrNoImages = errors.New("the PDF contains no images")

// Part is one image of a file.
type Part struct {
	// Page counts from 1, and is 0 for a file that is a single image.
	Page int
	// Image counts the images of a PDF's page from 1, in the order of drawing.
	Image int
	// Read returns the image as a file of its own. A JPEG comes byte for byte. It
	// is safe for concurrent use.
	Read func(ctx context.Context) ([]byte, error)
}

// Suffix is what the part adds to its file's name, such as "#page=3&image=2".
func (p Part) Suffix() string {
	switch {
	case p.Page == 0:
		return ""
	case p.Image == 0:
		return fmt.Sprintf("#page=%d", p.Page)
	}
	return fmt.Sprintf("#page=%d&image=%d", p.Page, p.Image)
}

// IsPDF reports whether a file that begins so is a PDF. Readers allow a little
// junk before its header.
func IsPDF(start []byte) bool {
	start = start[:min(len(start), imagefile.SniffLength)]
	return imagefile.Recognise(start) == "" &&
		(bytes.Contains(start, []byte("%PDF-1.")) || bytes.Contains(start, []byte("%PDF-2.")))
}

// Split returns the images of a file, at least one. Any file but a PDF or a TIFF
// of several pages is its own only part.
func Split(ctx context.Context, data []byte) ([]Part, error) {
	if IsPDF(data) {
		return splitPDF(ctx, data)
	}
	if imagefile.Recognise(data) == imagefile.TIFF {
		// The directories of a camera's raw file are no pages.
		_, err := imagefile.ReadHeader(data)
		if pages := imagefile.TIFFPages(data); len(pages) > 1 && !errors.Is(err, imagefile.ErrCameraRaw) {
			parts := make([]Part, len(pages))
			for i, page := range pages {
				parts[i] = Part{Page: i + 1, Read: func(context.Context) ([]byte, error) { return page.File() }}
			}
			return parts, nil
		}
	}
	return []Part{{Read: func(context.Context) ([]byte, error) { return data, nil }}}, nil
}
