package bggmm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

const formatVersion = 1

var (
	formatMagic = [4]byte{'B', 'G', 'G', 'M'}
	errDamaged  = errors.New("bggmm: the stored mixture is damaged")
)

// header is followed by the axes, and then by each component's weight and
// marginals. All of it is little-endian.
type header struct {
	Magic           [4]byte
	Version         uint16
	Family          Family
	Components, Dim uint32
}

// MarshalBinary returns the mixture in a versioned format that loses nothing.
func (m *Mixture) MarshalBinary() ([]byte, error) {
	parts := []any{header{formatMagic, formatVersion, m.family, uint32(m.Len()), uint32(m.Dim())}, m.grid}
	for _, component := range m.Components() {
		parts = append(parts, component.Weight, component.Marginals)
	}
	var (
		data []byte
		err  error
	)
	for _, part := range parts {
		if data, err = binary.Append(data, binary.LittleEndian, part); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// UnmarshalBinary sets m to what MarshalBinary stored.
func (m *Mixture) UnmarshalBinary(data []byte) error {
	reader := bytes.NewReader(data)
	read := func(into any) bool { return binary.Read(reader, binary.LittleEndian, into) == nil }
	var h header
	if !read(&h) || h.Magic != formatMagic {
		return errors.New("bggmm: this is not a stored mixture")
	}
	if h.Version > formatVersion {
		return fmt.Errorf("bggmm: the mixture has format %d, and this version reads up to %d", h.Version, formatVersion)
	}
	if h.Family > GMM || h.Dim == 0 || h.Components == 0 || uint64(h.Components)*uint64(h.Dim) > uint64(len(data)/binary.Size(Marginal{})) {
		return errDamaged
	}
	g, components := make(grid, h.Dim), make([]Component, h.Components)
	whole := read(g)
	for k := range components {
		components[k].Marginals = make([]Marginal, h.Dim)
		whole = whole && read(&components[k].Weight) && read(components[k].Marginals)
	}
	for _, a := range g {
		whole = whole && a.Levels >= 1 && a.Levels <= maxLevels && positive(a.Step) && finite(a.span().High)
	}
	stored, err := assemble(components)
	if err != nil || !whole || reader.Len() > 0 {
		return errDamaged
	}
	stored.family, stored.grid = h.Family, g
	*m = *stored
	return nil
}
