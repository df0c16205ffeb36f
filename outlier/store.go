package outlier

import (
	"bufio"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	// A model file is one line of text with its version, and then gzipped gob. Format 2
	// added parts whose zero values judge as format 1 did.
	formatName    = "pentimento outlier model"
	formatVersion = "2"
	// maxModelBytes is about three times the largest model.
	maxModelBytes = 48 << 20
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
	if version != "1" && version != formatVersion {
		return nil, fmt.Errorf("the outlier model has format %q, but this version reads up to %s: upgrade, or save it again", version, formatVersion)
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
	if c := &m.state.Calibration; c.Norms != nil {
		c.Tests, c.Norms = c.Norms[:], nil
	}
	return m.try()
}
