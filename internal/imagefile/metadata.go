package imagefile

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bep/imagemeta"
)

// Metadata is what a file says about itself. Anyone can write or remove it.
type Metadata struct {
	// Make, Model, Taken and Modified are EXIF's texts.
	Make, Model, Taken, Modified string
	// Software names the programs that claim to have written the file.
	Software []string
	// History is XMP's list of what was done, oldest first.
	History []Edit
	// Quality is a JPEG's setting on libjpeg's scale from 1 to 100, or 0. If the
	// file has a quantiser of its own, as from most cameras, it is the nearest one.
	Quality      int
	ExactQuality bool
	// Generated and PartlyGenerated are IPTC's source types for generative models,
	// declared in XMP or in Content Credentials.
	Generated, PartlyGenerated bool
	// Generator names the image generator whose settings are stored in the file.
	Generator string
	// ContentCredentials says that there is a C2PA manifest. Its signature is not checked.
	ContentCredentials bool
}

const (
	// c2paStore begins the description box of a C2PA manifest store, in every format.
	c2paStore = "jumdc2pa\x00\x11\x00\x10"
	// longestText bounds XMP, and all of a PNG's compressed texts together. Files
	// that Photoshop has bloated reach megabytes.
	longestText = 16 << 20
)

// pngGenerators maps the keywords under which generators store their settings to their names.
var pngGenerators = map[string]string{"invokeai_metadata": "InvokeAI", "sd-metadata": "InvokeAI", "fooocus_scheme": "Fooocus"}

var metadataFormats = map[Format]imagemeta.ImageFormat{
	JPEG: imagemeta.JPEG, PNG: imagemeta.PNG, WebP: imagemeta.WebP, TIFF: imagemeta.TIFF,
	GIF: imagemeta.GIF, HEIC: imagemeta.HEIF, AVIF: imagemeta.AVIF,
}

// ReadMetadata returns as much of a file's metadata as can be read.
func ReadMetadata(data []byte) Metadata {
	format := Recognise(data)
	tags, _ := readEXIF(data, format, "Make", "Model", "Software", "DateTimeOriginal", "ModifyDate", "UserComment")
	text := func(name string) string {
		value, _ := tags[name].(string)
		return strings.Trim(value, " \x00")
	}
	m := Metadata{Make: text("Make"), Model: text("Model"), Taken: text("DateTimeOriginal"), Modified: text("ModifyDate")}
	m.addSoftware(text("Software"))
	m.readSettings("parameters", []byte(fmt.Sprint(tags["UserComment"])))
	switch format {
	case JPEG:
		for _, content := range jpegSegments(data) {
			m.search(content)
		}
		if q := readQuantiser(data, orientation{}, 0, 0); q != nil {
			m.Quality, m.ExactQuality = q.quality()
		}
	case PNG:
		m.searchPNG(data)
	default:
		m.search(data)
	}
	return m
}

// readEXIF returns the values of the named tags, and the number of frames if known.
func readEXIF(data []byte, format Format, names ...string) (tags map[string]any, frames int) {
	tags = map[string]any{}
	// Broken metadata does not keep a viewer from showing the pixels either.
	result, _ := imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: metadataFormats[format], Sources: imagemeta.EXIF | imagemeta.CONFIG,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return strings.HasPrefix(tag.Namespace, "IFD0") && slices.Contains(names, tag.Tag)
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			if tags[tag.Tag] == nil {
				tags[tag.Tag] = tag.Value
			}
			return nil
		},
	})
	return tags, result.ImageConfig.FrameCount
}

// search looks through part of a file. XMP and C2PA are made to be found so.
func (m *Metadata) search(part []byte) {
	has := func(text string) bool { return bytes.Contains(part, []byte(text)) }
	m.ContentCredentials = m.ContentCredentials || has(c2paStore)
	if has("rainedAlgorithmicMedia") {
		m.Generated = m.Generated || has("trainedAlgorithmicMedia")
		m.PartlyGenerated = m.PartlyGenerated || has("compositeWithTrainedAlgorithmicMedia")
	}
	if start := bytes.Index(part, []byte("<rdf:RDF")); start >= 0 {
		m.readXMP(part[start:min(len(part), start+longestText)])
	}
}

func (m *Metadata) searchPNG(data []byte) {
	room := int64(longestText)
	inflate := func(packed []byte) []byte {
		r, err := zlib.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil
		}
		text, _ := io.ReadAll(io.LimitReader(r, room))
		room -= int64(len(text))
		return text
	}
	for chunk := range pngChunks(data) {
		keyword, text, _ := bytes.Cut(chunk.content, []byte{0})
		switch name := chunk.name; {
		case name == "caBX":
			keyword, text = nil, chunk.content
		case name == "zTXt" && len(text) > 1:
			text = inflate(text[1:])
		case name == "iTXt" && len(text) > 2:
			// Two bytes on compression come first, then a language and a translated keyword.
			fields, compressed := bytes.SplitN(text[2:], []byte{0}, 3), text[0] == 1
			if text = fields[len(fields)-1]; compressed {
				text = inflate(text)
			}
		case name != "tEXt":
			continue
		}
		if string(keyword) == "Software" {
			m.addSoftware(string(text))
		}
		m.readSettings(string(keyword), text)
		m.search(text)
	}
}

// readSettings knows a generator by a text that it stores under a keyword.
func (m *Metadata) readSettings(keyword string, text []byte) {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	switch {
	case pngGenerators[keyword] != "":
		m.Generator = pngGenerators[keyword]
	case keyword == "parameters" && has("Steps: ") && has("Sampler: "):
		m.Generator = "Stable Diffusion"
	case keyword == "prompt" && has(`"class_type"`):
		m.Generator = "ComfyUI"
	}
}

func (m *Metadata) addSoftware(name string) {
	const most = 8
	if name = strings.TrimSpace(name); name != "" && len(m.Software) < most && !slices.Contains(m.Software, name) {
		m.Software = append(m.Software, name)
	}
}
