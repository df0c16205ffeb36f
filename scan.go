package pentimento

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/parallel"
)

// An error about a file's content wraps one of these.
var (
	ErrDamaged     = imagefile.ErrDamaged
	ErrUnsupported = imagefile.ErrUnsupported
	// ErrTooLarge refuses an image of over 250 megapixels, from its header.
	ErrTooLarge = imagefile.ErrTooLarge
)

// Scan examines an image file: JPEG, PNG, WebP, TIFF, GIF, BMP, PNM, HEIC or AVIF.
// It uses all idle cores, may be called concurrently, and gives the same result
// for the same bytes. opts may be nil.
func Scan(ctx context.Context, r io.Reader, opts *Options) (*Result, error) {
	data, err := imagefile.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return scanContent(ctx, data, opts)
}

// ScanFile is Scan for the file at path.
func ScanFile(ctx context.Context, path string, opts *Options) (*Result, error) {
	data, err := imagefile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return scanContent(ctx, data, opts)
}

// ScanImage is Scan for pixels that are already decoded. Prefer Scan where there
// is a file: how it was compressed is part of the evidence.
func ScanImage(ctx context.Context, m image.Image, opts *Options) (*Result, error) {
	size := m.Bounds().Size()
	if size.X <= 0 || size.Y <= 0 {
		return nil, fmt.Errorf("%w: it has no pixels", ErrDamaged)
	}
	if size.X > imagefile.MaxPixels/size.Y {
		return nil, fmt.Errorf("%w: %d × %d px", ErrTooLarge, size.X, size.Y)
	}
	return examine(ctx, &detect.Subject{Image: imagefile.FromImage(m)}, opts)
}

func scanContent(ctx context.Context, data []byte, opts *Options) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, err := imagefile.Decode(data)
	if err != nil {
		return nil, err
	}
	result, err := examine(ctx, &detect.Subject{Image: file.Image, JPEG: (*detect.JPEG)(file.JPEG)}, opts)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(data)
	result.SHA256 = hex.EncodeToString(digest[:])
	result.Context = describe(data)
	if file.MoreFrames > 0 {
		summary := fmt.Sprintf("Only the first of the file's %d frames or pages was examined.", file.MoreFrames+1)
		result.Unexamined = append(result.Unexamined, Gap{Reason: "more-frames", Summary: summary})
	}
	return result, nil
}

func examine(ctx context.Context, subject *detect.Subject, opts *Options) (result *Result, err error) {
	// A fault of ours on one image must not end a run over millions.
	defer func() {
		if cause := recover(); cause != nil {
			result, err = nil, fmt.Errorf("internal error while examining the image: %v", cause)
		}
	}()
	if opts == nil {
		opts = &Options{}
	}
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	if opts.Ignore != nil {
		if subject.Ignore, err = fitMask(opts.Ignore, subject.Image.Y.W, subject.Image.Y.H); err != nil {
			return nil, err
		}
	}
	chosen := opts.chosen()
	evidence, failures := make([]detect.Evidence, len(chosen)), make([]error, len(chosen))
	parallel.For(len(chosen), func(i int) { evidence[i], failures[i] = chosen[i].Detect(ctx, subject) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return conclude(subject, names(chosen), evidence), nil
}
