package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const s3Scheme = "s3://"

// IsS3 reports whether a path has the form s3://bucket/key.
func IsS3(path string) bool { return strings.HasPrefix(path, s3Scheme) }

func splitS3(path string) (bucket, name string) {
	bucket, name, _ = strings.Cut(strings.TrimPrefix(path, s3Scheme), "/")
	return bucket, name
}

// s3Clients holds a client for each endpoint, so that connections are reused.
var s3Clients sync.Map

// s3Client is set up by the variables and the credentials file of AWS's own tools.
func s3Client() (*minio.Client, error) {
	endpoint := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	if client, ok := s3Clients.Load(endpoint); ok {
		return client.(*minio.Client), nil
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("AWS_ENDPOINT_URL must have the form https://host:port")
	}
	// No provider here asks an instance's metadata service: the product contacts
	// no address that it was not given.
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	client, err := minio.New(address.Host, &minio.Options{
		Creds:  credentials.NewChainCredentials(providers),
		Secure: address.Scheme == "https",
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return nil, err
	}
	s3Clients.Store(endpoint, client)
	return client, nil
}

// addS3 adds the object at a path, or else those under it as under a folder. The
// client pages through the listing and retries what fails.
func (l *lister) addS3(ctx context.Context, path string) {
	fail := func(err error) { l.add(Input{Path: path, Named: true, Err: s3Error(err)}) }
	client, err := s3Client()
	if err != nil {
		fail(err)
		return
	}
	bucket, prefix := splitS3(path)
	if prefix != "" && !strings.HasSuffix(prefix, "/") {
		object, err := client.StatObject(ctx, bucket, prefix, minio.StatObjectOptions{})
		if err == nil && object.Size > 0 {
			l.add(Input{Path: path, Named: true, ETag: object.ETag})
			return
		}
		if err != nil && minio.ToErrorResponse(err).StatusCode == 0 {
			fail(err)
			return
		}
		prefix += "/"
	}
	found := false
	for object := range client.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			fail(object.Err)
			return
		}
		if found = true; !strings.HasSuffix(object.Key, "/") {
			l.add(Input{Path: s3Scheme + bucket + "/" + object.Key, ETag: object.ETag})
		}
	}
	if !found && prefix != "" {
		fail(errors.New("no object or folder has this name"))
	}
}

// openS3 fetches an object, or only its beginning if limit is not 0.
func openS3(ctx context.Context, path string, limit int64) (opened, error) {
	client, err := s3Client()
	if err != nil {
		return opened{}, s3Error(err)
	}
	var options minio.GetObjectOptions
	if limit > 0 {
		_ = options.SetRange(0, limit-1)
	}
	bucket, name := splitS3(path)
	body, info, _, err := minio.Core{Client: client}.GetObject(ctx, bucket, name, options)
	if minio.ToErrorResponse(err).StatusCode == http.StatusRequestedRangeNotSatisfiable {
		// An empty object has no beginning.
		return opened{ReadCloser: io.NopCloser(strings.NewReader(""))}, nil
	}
	if err != nil {
		return opened{}, s3Error(err)
	}
	if limit == 0 {
		body = &resumingBody{ReadCloser: body, reopen: func(offset int64) (io.ReadCloser, error) {
			var rest minio.GetObjectOptions
			_ = rest.SetMatchETag(info.ETag)
			if offset > 0 {
				_ = rest.SetRange(offset, 0)
			}
			body, _, _, err := minio.Core{Client: client}.GetObject(ctx, bucket, name, rest)
			return body, err
		}}
	}
	return opened{body, max(info.Size, 0)}, nil
}

// resumingBody takes up a download where it broke off. The client retries only
// what fails before the first byte.
type resumingBody struct {
	io.ReadCloser
	reopen func(offset int64) (io.ReadCloser, error)
	offset int64
	breaks int
}

func (b *resumingBody) Read(p []byte) (int, error) {
	const mostBreaks = 5
	n, err := b.ReadCloser.Read(p)
	b.offset += int64(n)
	if err == nil || errors.Is(err, io.EOF) || b.breaks == mostBreaks {
		return n, err
	}
	b.breaks++
	rest, err := b.reopen(b.offset)
	if err == nil {
		b.Close()
		b.ReadCloser = rest
	}
	return n, err
}

func s3Error(err error) error {
	if minio.ToErrorResponse(err).StatusCode == http.StatusForbidden {
		return fmt.Errorf("cannot be read: %w (check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY)", err)
	}
	return plain(err)
}
