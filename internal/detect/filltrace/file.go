package filltrace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/feature/residual"
)

// A model file is the magic, the version in two bytes, the scales, the number of
// components, the arrays, the mixture, and a CRC-32 of all that; numbers are
// little-endian. The version stands for the descriptors, the networks' shape and
// the rules too, and must rise with any. Version 1 lacks the scout's arrays.
const (
	magic   = "pentimento fill model\n"
	version = 2
)

var format1Rules = [kinds]rule{Smooth: {0, 0.3}, Textured: {-0.75, 0.9}}

// MaxFileSize is more than any model file has.
const MaxFileSize = 2 << 20

var order = binary.LittleEndian

// arrays lists the model's numbers in the order of the file.
func (m *Model) arrays() [][]float32 {
	if m.scout == nil {
		return m.examiner.arrays()
	}
	return append(m.examiner.arrays(), m.scout.arrays()...)
}

func (r *reader) arrays() [][]float32 {
	arrays := [][]float32{r.whitening.mean, r.whitening.own.Data, r.whitening.contrast.Data}
	if r.chain != nil {
		arrays = append(arrays, r.chain.plane)
	}
	return append(arrays, r.net.Weights)
}

// blankReader returns a reader whose numbers are all zero.
func blankReader(bank *residual.Bank, c *chain) *reader {
	r := &reader{whitening: newWhitening(bank.Size()), chain: c}
	r.net = cellnet.Blank(r.features())
	return r
}

// Encode returns the content of a trained model's file.
func (m *Model) Encode() ([]byte, error) {
	mixture, err := m.examiner.chain.mixture.MarshalBinary()
	if err != nil {
		return nil, err
	}
	data := []byte(magic)
	for _, part := range []any{uint16(version), m.scales, uint16(m.examiner.chain.mixture.Len()), slices.Concat(m.arrays()...), mixture} {
		if data, err = binary.Append(data, order, part); err != nil {
			return nil, err
		}
	}
	return order.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

var errDamaged = errors.New("the fill model is damaged or cut short")

// Decode reads the content of a model file.
func Decode(data []byte) (*Model, error) {
	body, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok {
		return nil, errors.New("not a fill model: make one with 'pentimento train --level region'")
	}
	if len(body) < 2+crc32.Size {
		return nil, errDamaged
	}
	v := order.Uint16(body)
	if v < 1 || v > version {
		return nil, fmt.Errorf("the fill model has format %d, and this version of Pentimento reads formats 1 to %d", v, version)
	}
	if end := len(data) - crc32.Size; crc32.ChecksumIEEE(data[:end]) != order.Uint32(data[end:]) {
		return nil, errDamaged
	}
	return decodeBody(bytes.NewBuffer(body[2:len(body)-crc32.Size]), v > 1)
}

func decodeBody(body *bytes.Buffer, hasScout bool) (*Model, error) {
	m := &Model{rules: format1Rules}
	var count uint16
	if binary.Read(body, order, &m.scales) != nil || binary.Read(body, order, &count) != nil || count > components {
		return nil, errDamaged
	}
	for _, s := range m.scales {
		if !(s.Faint < s.Weak && s.Weak < s.Strong && finite(s.Strong-s.Faint)) {
			return nil, errDamaged
		}
	}
	mixture := new(bggmm.Mixture)
	m.examiner = blankReader(residual.Full, newChain(mixture, make([]float32, int(count)*(1+3*chainAxes)+1)))
	if hasScout {
		m.scout, m.rules = blankReader(residual.Brief, nil), currentRules
	}
	for _, array := range m.arrays() {
		if binary.Read(body, order, array) != nil || slices.ContainsFunc(array, func(v float32) bool { return !finite(float64(v)) }) {
			return nil, errDamaged
		}
	}
	if mixture.UnmarshalBinary(body.Bytes()) != nil || mixture.Dim() != chainAxes || mixture.Len() != int(count) {
		return nil, errDamaged
	}
	return m, nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat32 }
