package imagefile

import (
	"bytes"
	"encoding/xml"
	"strings"
)

// Edit is one step of a file's history, in the file's own words.
type Edit struct {
	Action, Software, When string
}

// readXMP takes the software and the history from XMP's rdf:RDF element. A
// property may be written as an attribute or as an element.
func (m *Metadata) readXMP(packet []byte) {
	var (
		open      []string
		inHistory bool
		edit      Edit
	)
	property := func(name, value string) {
		switch value = strings.TrimSpace(value); {
		case value == "":
		case name == "CreatorTool":
			m.addSoftware(value)
		case inHistory && name == "action":
			edit.Action = value
		case inHistory && name == "softwareAgent":
			edit.Software = value
		case inHistory && name == "when":
			edit.When = value
		}
	}
	decoder := xml.NewDecoder(bytes.NewReader(packet))
	decoder.Strict = false
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return
		}
		switch token := token.(type) {
		case xml.StartElement:
			// The pantry holds the metadata of other files, which were placed in this one.
			if token.Name.Local == "Pantry" || len(open) > 0 && open[len(open)-1] == "Pantry" {
				open = append(open, "Pantry")
				continue
			}
			open = append(open, token.Name.Local)
			inHistory = inHistory || token.Name.Local == "History"
			for _, attribute := range token.Attr {
				property(attribute.Name.Local, attribute.Value)
			}
		case xml.CharData:
			if len(open) > 0 {
				property(open[len(open)-1], string(token))
			}
		case xml.EndElement:
			if len(open) <= 1 {
				return
			}
			open = open[:len(open)-1]
			if token.Name.Local == "li" && edit != (Edit{}) {
				m.History, edit = append(m.History, edit), Edit{}
			}
			inHistory = inHistory && token.Name.Local != "History"
		}
	}
}
