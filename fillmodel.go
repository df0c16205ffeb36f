package pentimento

import (
	"fmt"
	"io"
	"os"

	"github.com/pentimento/pentimento/internal/detect/filltrace"
)

// FillModel takes the place of the fill-trace detector's built-in model, as
// Options.Model. "pentimento train --level region" makes its file. A FillModel
// never changes, and may serve many scans at once.
type FillModel struct{ model *filltrace.Model }

// ReadFillModel reads a model file. It refuses one that is damaged, or whose format
// is newer than this version knows.
func ReadFillModel(r io.Reader) (*FillModel, error) {
	data, err := io.ReadAll(io.LimitReader(r, filltrace.MaxFileSize))
	if err != nil {
		return nil, err
	}
	model, err := filltrace.Decode(data)
	if err != nil {
		return nil, err
	}
	return &FillModel{model}, nil
}

// LoadFillModel is ReadFillModel for the file at path.
func LoadFillModel(path string) (*FillModel, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	model, err := ReadFillModel(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

func (m *FillModel) detector() filltrace.Detector {
	if m == nil {
		return filltrace.Detector{}
	}
	return filltrace.Detector{Model: m.model}
}
