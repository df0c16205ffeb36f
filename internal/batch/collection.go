package batch

import (
	"context"
	"image"

	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/outlier"
)

// Source is an image file of a collection, on a disk or not.
type Source struct {
	Path string
	Read func(context.Context) ([]byte, error)
}

// Sources returns the inputs as sources.
func Sources(inputs []Input) []Source {
	sources := make([]Source, len(inputs))
	for i := range inputs {
		sources[i] = Source{inputs[i].Path, func(ctx context.Context) ([]byte, error) { return inputs[i].Read(ctx) }}
	}
	return sources
}

// Decode reads and decodes the source within the budget, and returns its SHA-256 too.
func (s Source) Decode(ctx context.Context, budget *Budget) (m *raster.Image, sha256 string, err error) {
	data, err := s.Read(ctx)
	if err != nil {
		return nil, "", err
	}
	err = withRoom(ctx, budget, data, func() error {
		file, err := imagefile.Decode(data)
		if err == nil {
			m = file.Image
		}
		return err
	})
	return m, digest(data), err
}

// Collection is sources as the package outlier reads them.
type Collection struct {
	outlier.Collection
	sources []Source
	digests []string
}

// NewCollection returns a collection of the sources. Each time that one has been
// opened, opened is called with the image or the error, perhaps from several
// goroutines at once.
func NewCollection(sources []Source, budget *Budget, opened func(i int, m *raster.Image, err error)) *Collection {
	c := &Collection{sources: sources, digests: make([]string, len(sources))}
	c.Len = len(sources)
	c.Open = func(ctx context.Context, i int) (image.Image, error) {
		m, digest, err := sources[i].Decode(ctx, budget)
		if opened(i, m, err); err != nil {
			return nil, err
		}
		c.digests[i] = digest
		return m.YCbCr(), nil
	}
	return c
}

// Record returns the record of a result that outlier.Find gave for the collection.
func (c *Collection) Record(result *outlier.Result) report.OutlierRecord {
	return report.NewOutlierRecord(c.sources[result.Index].Path, c.digests[result.Index], result)
}
