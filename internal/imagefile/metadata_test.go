package imagefile

import (
	"bytes"
	"compress/zlib"
	"image"
	"image/jpeg"
	"reflect"
	"testing"
)

const editedXMP = `<x:xmpmeta><rdf:RDF><rdf:Description xmp:CreatorTool="Editor 9">
<xmpMM:Pantry><rdf:Bag><rdf:li xmp:CreatorTool="Another file's"/></rdf:Bag></xmpMM:Pantry>
<xmpMM:History><rdf:Seq>
<rdf:li stEvt:action="created" stEvt:when="2024-05-01T10:00:00Z"/>
<rdf:li rdf:parseType="Resource"><stEvt:action>saved</stEvt:action><stEvt:softwareAgent>A &amp; B</stEvt:softwareAgent></rdf:li>
</rdf:Seq></xmpMM:History>
<Iptc4xmpExt:DigitalSourceType>http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia</Iptc4xmpExt:DigitalSourceType>
</rdf:Description></rdf:RDF></x:xmpmeta>`

func TestMetadata(t *testing.T) {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	if _, err := w.Write([]byte(editedXMP)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	edited := Metadata{
		Software: []string{"Editor 9"}, PartlyGenerated: true,
		History: []Edit{{Action: "created", When: "2024-05-01T10:00:00Z"}, {Action: "saved", Software: "A & B"}},
	}
	editedJPEG := edited
	editedJPEG.Quality, editedJPEG.ExactQuality = 95, true
	plain, photo := read(t, "grey.png"), read(t, "near/grey-plain.jpg")
	const exif = "II*\x00\x08\x00\x00\x00\x02\x00" + "\x0f\x01\x02\x00\x04\x00\x00\x00ACE\x00" + "\x10\x01\x02\x00\x04\x00\x00\x00X1 \x00" + "\x00\x00\x00\x00"
	for name, c := range map[string]struct {
		data []byte
		want Metadata
	}{
		"nothing":        {plain, Metadata{}},
		"EXIF":           {withChunk(plain, "eXIf", exif), Metadata{Make: "ACE", Model: "X1"}},
		"XMP in JPEG":    {withSegment(photo, 0xe1, "http://ns.adobe.com/xap/1.0/\x00"+editedXMP), editedJPEG},
		"XMP in PNG":     {withChunk(plain, "iTXt", "XML:com.adobe.xmp\x00\x00\x00\x00\x00"+editedXMP), edited},
		"compressed XMP": {withChunk(plain, "iTXt", "XML:com.adobe.xmp\x00\x01\x00\x00\x00"+packed.String()), edited},
		"settings":       {withChunk(plain, "tEXt", "parameters\x00a cat\nSteps: 20, Sampler: Euler"), Metadata{Generator: "Stable Diffusion"}},
		"other settings": {withChunk(plain, "tEXt", "parameters\x00gain 3"), Metadata{}},
		"C2PA": {
			withChunk(plain, "caBX", "\x00\x00\x01\x00jumb\x00\x00\x00\x1ejumdc2pa\x00\x11\x00\x10\x80 digitalsourcetype/trainedAlgorithmicMedia"),
			Metadata{ContentCredentials: true, Generated: true},
		},
	} {
		if got := ReadMetadata(c.data); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestEveryQualityIsKnown(t *testing.T) {
	for quality := 1; quality <= 100; quality++ {
		var out bytes.Buffer
		if err := jpeg.Encode(&out, image.NewGray(image.Rect(0, 0, 8, 8)), &jpeg.Options{Quality: quality}); err != nil {
			t.Fatal(err)
		}
		if m := ReadMetadata(out.Bytes()); m.Quality != quality || !m.ExactQuality {
			t.Errorf("quality %d is read as %d, exact %v", quality, m.Quality, m.ExactQuality)
		}
	}
}

func FuzzMetadata(f *testing.F) {
	exif, png := orientationEXIF(6), pngOfRows(1, 1, 0, []byte{0, 0})
	f.Add(withSegment(withSegment([]byte("\xff\xd8\xff\xd9"), 0xe1, "Exif\x00\x00"+exif), 0xe1, editedXMP))
	f.Add(withChunk(withChunk(png, "eXIf", exif), "iTXt", "XML:com.adobe.xmp\x00\x00\x00\x00\x00"+editedXMP))
	f.Add([]byte(exif))
	f.Add([]byte("RIFF\x40\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x08\x00\x00\x00\x00\x00\x00\x00\x00\x00EXIF\x1a\x00\x00\x00" + exif))
	for _, path := range []string{"near/grey-plain.jpg", "exact/few-2frames.gif", "near/colour-turned.avif", "narrow.heic"} {
		f.Add(read(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m := ReadMetadata(data); m.Quality < 0 || m.Quality > 100 {
			t.Errorf("quality %d", m.Quality)
		}
		if _, moreFrames := readLayout(data, Recognise(data)); moreFrames < 0 {
			t.Errorf("%d more frames", moreFrames)
		}
	})
}
