package classifier

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pentimento/pentimento/hybrid"
	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/evaluation"
)

// Model is a trained classifier of whole images, with how well it did.
//
// Its file is a line that names the format, a line of JSON, the classifier, and the
// SHA-256 of all that.
type Model struct {
	Features Features `json:"features"`
	// HeldOut is the result of cross-validation with each scene kept in one fold.
	HeldOut    evaluation.Figures `json:"held_out"`
	Classifier *hybrid.Classifier `json:"-"`
}

const (
	formatLine = "pentimento image classifier %d\n"
	// formatVersion rises with any change to the file, or to how features are found.
	formatVersion = 1
	// maxModelBytes is above the largest that train writes at 64 components.
	maxModelBytes = 2<<30 - 1
)

var errDamagedModel = errors.New("the model is damaged: copy it again, or train a new one")

// Save writes the model, whole or not at all.
func (m *Model) Save(path string) error {
	description, err := json.Marshal(m)
	if err != nil {
		return err
	}
	classifier, err := m.Classifier.MarshalBinary()
	if err != nil {
		return err
	}
	data := fmt.Appendf(nil, formatLine+"%s\n%s", formatVersion, description, classifier)
	digest := sha256.Sum256(data)
	return atomicfile.WriteBytes(path, append(data, digest[:]...))
}

// Load reads what Save wrote.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	model, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

func read(r io.Reader) (*Model, error) {
	var (
		whole   bytes.Buffer
		version int
	)
	if _, err := fmt.Fscanf(io.TeeReader(r, &whole), formatLine, &version); err != nil {
		return nil, errors.New("this is not a model from train --level image (one from --level region is for scan --model)")
	}
	if version > formatVersion {
		return nil, fmt.Errorf("the model has format %d, and this version reads up to %d: update Pentimento", version, formatVersion)
	}
	if _, err := whole.ReadFrom(io.LimitReader(r, maxModelBytes)); err != nil {
		return nil, err
	}
	data := whole.Next(max(0, whole.Len()-sha256.Size))
	parts := bytes.SplitN(data, []byte("\n"), 3)
	if digest := sha256.Sum256(data); !bytes.Equal(digest[:], whole.Bytes()) || len(parts) < 3 {
		return nil, errDamagedModel
	}
	model := &Model{Classifier: new(hybrid.Classifier)}
	if err := model.Classifier.UnmarshalBinary(parts[2]); err != nil {
		return nil, err
	}
	if json.Unmarshal(parts[1], model) != nil || model.Features.Length() != model.Classifier.Dim() || model.HeldOut.Accuracy == nil {
		return nil, errDamagedModel
	}
	return model, nil
}
