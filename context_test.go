package pentimento

import (
	"os"
	"reflect"
	"slices"
	"testing"
)

func TestContextIsShownAndDecidesNothing(t *testing.T) {
	plain, err := os.ReadFile("internal/imagefile/testdata/near/grey-plain.jpg")
	if err != nil {
		t.Fatal(err)
	}
	const xmp = "http://ns.adobe.com/xap/1.0/\x00" + `<rdf:RDF><rdf:Description xmp:CreatorTool="Editor
  9" i:DigitalSourceType="trainedAlgorithmicMedia"><m:History><rdf:li e:action="saved" e:softwareAgent="Editor 9" e:when="2024-05-01T10:00:00Z"/></m:History></rdf:Description></rdf:RDF>`
	declared := slices.Concat(plain[:2], []byte{0xff, 0xe1, byte((len(xmp) + 2) >> 8), byte((len(xmp) + 2) & 0xff)}, []byte(xmp), plain[2:])
	before, err := scanContent(t.Context(), plain, nil)
	if err != nil {
		t.Fatal(err)
	}
	after, err := scanContent(t.Context(), declared, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := []Fact{
		{"software", "Editor 9"}, {"history", "saved with Editor 9 on 2024-05-01 10:00"},
		{"JPEG quality", "95"}, {"generative source", "declared as made by a generative model"},
	}
	if !slices.Equal(after.Context, want) {
		t.Errorf("got %q", after.Context)
	}
	if after.Context, after.SHA256 = before.Context, before.SHA256; !reflect.DeepEqual(after, before) {
		t.Errorf("metadata changed %+v to %+v", before, after)
	}
}

func TestCameraNamesItsMakerOnce(t *testing.T) {
	for _, c := range [][3]string{
		{"NIKON CORPORATION", "NIKON D70", "NIKON D70"}, {"Apple", "iPhone 15", "Apple iPhone 15"}, {"", "X1", "X1"}, {"", "", ""},
	} {
		if got := camera(c[0], c[1]); got != c[2] {
			t.Errorf("%q and %q give %q", c[0], c[1], got)
		}
	}
}
