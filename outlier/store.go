package outlier

import (
	"bufio"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"strings"
)

const (
	// A model file is one line of text with its version, and then gzipped gob.
	formatName    = "pentimento outlier model"
	formatVersion = "1"
	// maxModelBytes is about twenty times the largest model.
	maxModelBytes = 1 << 27
)

// ErrNoModel is the error of Load for something that was never a model.
var ErrNoModel = errors.New("not an outlier model: make one with outliers --save")

// Save writes the model, which holds statistics and an average of its images.
func (m *Model) Save(w io.Writer) error {
	if _, err := fmt.Fprintln(w, formatName, formatVersion); err != nil {
		return err
	}
	packed := gzip.NewWriter(w)
	return errors.Join(gob.NewEncoder(packed).Encode(m.state), packed.Close())
}

// Load reads what Save wrote.
func Load(r io.Reader) (*Model, error) {
	in := bufio.NewReader(r)
	line, _ := in.ReadSlice('\n')
	version, ok := strings.CutPrefix(strings.TrimSpace(string(line)), formatName+" ")
	if !ok {
		return nil, ErrNoModel
	}
	if version != formatVersion {
		return nil, fmt.Errorf("the outlier model has format %q, but this version reads %s: upgrade, or save it again", version, formatVersion)
	}
	m := &Model{}
	if err := m.decode(in); err != nil {
		return nil, fmt.Errorf("the outlier model is damaged: %w", err)
	}
	return m, nil
}

func (m *Model) decode(r io.Reader) error {
	packed, err := gzip.NewReader(r)
	if err != nil {
		return err
	}
	content := io.LimitReader(packed, maxModelBytes)
	if err := gob.NewDecoder(content).Decode(&m.state); err != nil {
		return err
	}
	// Reading to the end checks the checksum.
	if _, err := io.Copy(io.Discard, content); err != nil {
		return err
	}
	return m.try()
}

// try prepares a decoded model and judges one image with it. No path through the
// tests depends on the image, so parts that do not fit together fail here.
func (m *Model) try() (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("its parts do not fit together")
		}
	}()
	c := m.state.Camera
	g := c.Geometry
	if g.Cell != 4 && g.Cell != 8 || max(g.Cols, g.Rows) > longestSide || g.size().X*g.size().Y > 2*workingSide*workingSide ||
		!(m.state.Rate > 0 && m.state.Rate < 0.5) || m.Images() < MinImages {
		return errors.New("its settings are out of range")
	}
	c.prepare()
	result, err := m.Judge(image.NewGray(image.Rect(0, 0, smallestSide, smallestSide)))
	if err == nil && (math.IsNaN(result.Score) || math.IsInf(result.Score, 0)) {
		return errors.New("it gives no score")
	}
	return err
}
