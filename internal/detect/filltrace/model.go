package filltrace

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"sync"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/cellnet"
	"github.com/pentimento/pentimento/internal/detect"
)

// Kind is a family of fills. Each has its own score and scale, because the smooth
// ones can be told far more surely.
type Kind int

// The kinds of fill.
const (
	// Smooth fills spread the colours of the hole's edge inwards, or blur what is there.
	Smooth Kind = iota
	// Textured fills invent detail, as neural networks do.
	Textured

	kinds = cellnet.Outputs
)

// Model is everything that was learned. It never changes, and is safe for concurrent use.
type Model struct {
	whitening whitening
	chain     chain
	net       *cellnet.Net
	scales    [kinds]detect.Scale
}

// builtInFile is made by tools/fills/rebuild.sh. docs/fill-trace.md names its data.
//
//go:embed builtin.model
var builtInFile []byte

var builtIn = sync.OnceValue(func() *Model {
	m, err := Decode(builtInFile)
	if err != nil {
		panic(err)
	}
	return m
})

// A model file is the magic, the version in two bytes, the scales, the arrays, the
// mixture, and a CRC-32 of all that; numbers are little-endian. The version stands
// for the descriptor and the network's shape too, and must rise with either.
const (
	magic   = "pentimento fill model\n"
	version = 1
)

// MaxFileSize is more than any model file has.
const MaxFileSize = 2 << 20

var order = binary.LittleEndian

// arrays lists the model's numbers in the order of the file.
func (m *Model) arrays() [][]float32 {
	return [][]float32{m.whitening.mean, m.whitening.own.Data, m.whitening.contrast.Data, m.chain.plane, m.net.Weights}
}

// Encode returns the content of the model's file.
func (m *Model) Encode() ([]byte, error) {
	mixture, err := m.chain.mixture.MarshalBinary()
	if err != nil {
		return nil, err
	}
	data := []byte(magic)
	for _, part := range []any{uint16(version), m.scales, uint16(m.chain.mixture.Len()), slices.Concat(m.arrays()...), mixture} {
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
	if v := order.Uint16(body); v != version {
		return nil, fmt.Errorf("the fill model has format %d, and this version of Pentimento reads format %d", v, version)
	}
	if end := len(data) - crc32.Size; crc32.ChecksumIEEE(data[:end]) != order.Uint32(data[end:]) {
		return nil, errDamaged
	}
	return decodeBody(bytes.NewBuffer(body[2 : len(body)-crc32.Size]))
}

func decodeBody(body *bytes.Buffer) (*Model, error) {
	m := &Model{whitening: newWhitening(), net: cellnet.Blank(features)}
	var count uint16
	if binary.Read(body, order, &m.scales) != nil || binary.Read(body, order, &count) != nil || count > components {
		return nil, errDamaged
	}
	for _, s := range m.scales {
		if !(s.Faint < s.Weak && s.Weak < s.Strong && finite(s.Strong-s.Faint)) {
			return nil, errDamaged
		}
	}
	m.chain.plane = make([]float32, int(count)*(1+3*chainAxes)+1)
	for _, array := range m.arrays() {
		if binary.Read(body, order, array) != nil || slices.ContainsFunc(array, func(v float32) bool { return !finite(float64(v)) }) {
			return nil, errDamaged
		}
	}
	mixture := new(bggmm.Mixture)
	if mixture.UnmarshalBinary(body.Bytes()) != nil || mixture.Dim() != chainAxes || mixture.Len() != int(count) {
		return nil, errDamaged
	}
	m.chain = newChain(mixture, m.chain.plane)
	return m, nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat32 }
