package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"strconv"
)

// PNM is decoded here because the Go decoders at hand take a first pixel of level
// 9, 10, 13 or 32 for white space, and lose 16-bit grey with alpha.

const pnmSpace = " \t\r\n\v\f"

// isPNM also looks at what follows the signature, because texts begin with "P1 " too.
func isPNM(start []byte) bool {
	if len(start) < 4 || start[0] != 'P' || start[1] < '1' || start[1] > '7' {
		return false
	}
	rest := bytes.TrimLeft(start[2:], pnmSpace)
	if len(rest) == 0 || len(rest) == len(start)-2 {
		return false
	}
	return start[1] == '7' && start[2] == '\n' || rest[0] == '#' || '0' <= rest[0] && rest[0] <= '9'
}

// pnmReader reads the formats P1 to P7 of Netpbm. After a failure it returns zeros.
type pnmReader struct {
	rest                          []byte
	kind                          byte
	width, height, samples, white int
	err                           error
}

func readPNMHeader(data []byte) *pnmReader {
	r := &pnmReader{rest: data[2:], kind: data[1], samples: 1, white: 1}
	if r.kind == '7' {
		fields := map[string]*int{"WIDTH": &r.width, "HEIGHT": &r.height, "DEPTH": &r.samples, "MAXVAL": &r.white}
		for word := r.word(); r.err == nil && string(word) != "ENDHDR"; word = r.word() {
			if field, ok := fields[string(word)]; ok {
				*field = r.number()
			}
		}
	} else {
		r.width, r.height = r.number(), r.number()
		if r.kind != '1' && r.kind != '4' {
			r.white = r.number()
		}
		if r.kind == '3' || r.kind == '6' {
			r.samples = 3
		}
	}
	if r.err == nil && (r.white < 1 || r.white > 0xffff || r.samples < 1 || r.samples > 4) {
		r.err = errors.New("its header is out of range")
	}
	return r
}

func (r *pnmReader) skipSpace() {
	for r.rest = bytes.TrimLeft(r.rest, pnmSpace); len(r.rest) > 0 && r.rest[0] == '#'; {
		_, r.rest, _ = bytes.Cut(r.rest, []byte("\n"))
		r.rest = bytes.TrimLeft(r.rest, pnmSpace)
	}
	if len(r.rest) == 0 && r.err == nil {
		r.err = io.ErrUnexpectedEOF
	}
}

func (r *pnmReader) word() []byte {
	r.skipSpace()
	end := bytes.IndexAny(r.rest, pnmSpace+"#")
	if end < 0 {
		end = len(r.rest)
	}
	word := r.rest[:end]
	r.rest = r.rest[end:]
	return word
}

func (r *pnmReader) number() int {
	word := r.word()
	n, err := strconv.ParseUint(string(word), 10, 31)
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("%.20q is no number", word)
	}
	return int(n)
}

// sampler returns a function that gives the sample at a place in a row, for each
// place in turn.
func (r *pnmReader) sampler() func(y, i int) int {
	length := r.width * r.samples
	switch {
	case r.kind == '4':
		length = (r.width + 7) / 8
	case r.kind > '4' && r.white > 0xff:
		length *= 2
	}
	// One character ends the header, or two where a program wrote text on Windows.
	body := r.rest[min(1, len(r.rest)):]
	if bytes.HasPrefix(r.rest, []byte("\r\n")) && len(body) > length*r.height {
		body = body[1:]
	}
	if len(body) < length*r.height {
		r.err = io.ErrUnexpectedEOF
	}
	switch {
	case r.kind == '1':
		return func(int, int) (level int) {
			if r.skipSpace(); r.err == nil {
				level, r.rest = int(^r.rest[0]&1), r.rest[1:]
			}
			return level
		}
	case r.kind < '4':
		return func(int, int) int { return r.number() }
	case r.kind == '4':
		return func(y, i int) int { return int(^body[y*length+i/8] >> (7 - i%8) & 1) }
	case r.white > 0xff:
		return func(y, i int) int { return int(body[y*length+2*i])<<8 | int(body[y*length+2*i+1]) }
	}
	return func(y, i int) int { return int(body[y*length+i]) }
}

func pnmConfig(data []byte) (image.Config, error) {
	r := readPNMHeader(data)
	return image.Config{Width: r.width, Height: r.height}, r.err
}

func decodePNM(data []byte) (image.Image, error) {
	r := readPNMHeader(data)
	sample := r.sampler()
	if r.err != nil {
		return nil, r.err
	}
	// places[i] are the places in a decoded pixel that its i-th sample goes to.
	places := [][][]int{1: {{0}}, 2: {{0, 1, 2}, {3}}, 3: {{0}, {1}, {2}}, 4: {{0}, {1}, {2}, {3}}}[r.samples]
	// A file that claims all 16 bits may use fewer, which narrow finds out.
	size, samples := 1, 4
	if r.white == 0xffff {
		size = 2
	}
	if r.samples == 1 {
		samples = 1
	}
	levels := make([]uint8, r.white+1)
	for v := range levels {
		levels[v] = uint8((v*255 + r.white/2) / r.white)
	}
	stride := r.width * samples * size
	pix := bytes.Repeat([]byte{0xff}, stride*r.height)
	for y := 0; y < r.height && r.err == nil; y++ {
		for x := range r.width {
			pixel := pix[y*stride+x*samples*size:]
			for i, targets := range places {
				v := min(sample(y, x*r.samples+i), r.white)
				for _, at := range targets {
					if size == 1 {
						pixel[at] = levels[v]
					} else {
						pixel[2*at], pixel[2*at+1] = uint8(v>>8), uint8(v)
					}
				}
			}
		}
	}
	bounds := image.Rect(0, 0, r.width, r.height)
	switch samples * size {
	case 1:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}, r.err
	case 2:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}, r.err
	case 4:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}, r.err
	}
	return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}, r.err
}
