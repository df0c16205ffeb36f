package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/pdfcpu/pdfcpu/pkg/filter"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/model"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/pentimento/pentimento/internal/imagefile"
)

// maxNesting is far deeper than real page trees and forms within forms go.
const maxNesting = 200

// drawing matches the operator that draws a named image or form.
var drawing = regexp.MustCompile(`/([^\s/\[\]<>()]+)\s+Do\b`)

// pdf walks a document's pages itself. pdfcpu's own extraction first validates
// everything, and so refuses files that every viewer shows.
type pdf struct {
	file *model.Context
	// mutex guards file, which decodes its objects as they are asked for.
	mutex sync.Mutex
	// seen holds the numbers of the objects visited, so an image counts once.
	seen  map[int]bool
	pages []*page
}

type page struct {
	dict, resources types.Dict
	// nested holds the resources of the page's forms and patterns.
	nested []types.Dict
	images []types.IndirectRef
}

func splitPDF(ctx context.Context, data []byte) (parts []Part, err error) {
	defer explain(ctx, "the PDF", &err)
	settings := model.NewStatelessConfiguration()
	settings.Cmd = model.LISTIMAGES
	settings.ValidationMode = model.ValidationRelaxed
	settings.Limits.MaxImagePixels = imagefile.MaxPixels
	settings.Limits.MaxImageBytes = imagefile.MaxBytes
	file, err := pdfcpu.Read(ctx, bytes.NewReader(data), settings)
	if err != nil {
		return nil, err
	}
	catalogue, err := file.Catalog()
	if err != nil {
		return nil, err
	}
	d := &pdf{file: file, seen: map[int]bool{}}
	if d.findPages(catalogue["Pages"], nil, 0); len(d.pages) == 0 {
		return nil, errors.New("it has no pages")
	}
	// Pages may share one list of resources, so what each draws comes first.
	for _, p := range d.pages {
		if len(d.dict(p.resources["XObject"])) > 0 {
			// A page whose content is damaged still gives its images below.
			content, _ := file.PageContent(p.dict, 0)
			d.findDrawn(p, content, p.resources, 0)
		}
	}
	for i, p := range d.pages {
		d.findListed(p, p.resources)
		annotations, _ := file.DereferenceArray(p.dict["Annots"])
		for _, annotation := range annotations {
			d.visit(p, d.dict(d.dict(annotation)["AP"])["N"], nil, 0)
		}
		for next := 0; next < len(p.nested); next++ {
			d.findListed(p, p.nested[next])
		}
		for j, ref := range p.images {
			read := func(ctx context.Context) ([]byte, error) { return d.read(ctx, ref) }
			parts = append(parts, Part{Page: i + 1, Image: j + 1, Read: read})
		}
	}
	if len(parts) == 0 {
		return nil, ErrNoImages
	}
	return parts, nil
}

// dict returns the dictionary that an object is or refers to, or nil.
func (d *pdf) dict(object types.Object) types.Dict {
	dict, _ := d.file.DereferenceDict(object)
	return dict
}

// isNew reports whether an object is met for the first time.
func (d *pdf) isNew(object types.Object) bool {
	ref, ok := object.(types.IndirectRef)
	if !ok {
		return true
	}
	seen := d.seen[ref.ObjectNumber.Value()]
	d.seen[ref.ObjectNumber.Value()] = true
	return !seen
}

func (d *pdf) findPages(object types.Object, resources types.Dict, depth int) {
	node := d.dict(object)
	if node == nil || depth > maxNesting || !d.isNew(object) {
		return
	}
	if own := d.dict(node["Resources"]); own != nil {
		resources = own
	}
	if node["Kids"] == nil {
		d.pages = append(d.pages, &page{dict: node, resources: resources})
	} else if d.isNew(node["Kids"]) {
		kids, _ := d.file.DereferenceArray(node["Kids"])
		for _, kid := range kids {
			d.findPages(kid, resources, depth+1)
		}
	}
}

func (d *pdf) findDrawn(p *page, content []byte, resources types.Dict, depth int) {
	objects := d.dict(resources["XObject"])
	for _, match := range drawing.FindAllSubmatch(content, -1) {
		d.visit(p, objects[string(match[1])], resources, depth)
	}
}

func (d *pdf) findListed(p *page, resources types.Dict) {
	for _, kind := range []string{"XObject", "Pattern"} {
		if !d.isNew(resources[kind]) {
			continue
		}
		objects := d.dict(resources[kind])
		for _, name := range slices.Sorted(maps.Keys(objects)) {
			d.visit(p, objects[name], resources, 0)
		}
	}
}

// visit adds an image to a page, or the images within a form or a pattern.
func (d *pdf) visit(p *page, object types.Object, inherited types.Dict, depth int) {
	ref, ok := object.(types.IndirectRef)
	if !ok || depth > maxNesting || !d.isNew(ref) {
		return
	}
	stream, _, err := d.file.DereferenceStreamDict(ref)
	if err != nil || stream == nil {
		return
	}
	if kind := stream.Subtype(); kind != nil && *kind == "Image" {
		// A stencil is a shape to paint through, such as a letter, and no picture.
		if stencil := stream.BooleanEntry("ImageMask"); stencil == nil || !*stencil {
			p.images = append(p.images, ref)
		}
		return
	}
	resources := d.dict(stream.Dict["Resources"])
	if resources == nil {
		resources = inherited
	}
	if len(d.dict(resources["XObject"])) > 0 && d.file.DecodeStream(stream) == nil {
		d.findDrawn(p, stream.Content, resources, depth+1)
	}
	p.nested = append(p.nested, d.dict(stream.Dict["Resources"]))
}

func (d *pdf) read(ctx context.Context, ref types.IndirectRef) (data []byte, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	defer explain(ctx, "the PDF's image", &err)
	// This is a copy, so what is decoded into it is not kept with the document.
	stream, _, err := d.file.DereferenceStreamDict(ref)
	if err != nil {
		return nil, err
	}
	if stream.HasSoleFilterNamed(filter.DCT) {
		return stream.Raw, nil
	}
	if err := d.simplify(stream); err != nil {
		return nil, err
	}
	picture, err := pdfcpu.ExtractImage(ctx, d.file, stream, false, "", ref.ObjectNumber.Value(), false)
	switch {
	case err != nil:
		return nil, err
	case picture.Reader == nil:
		return nil, pdfcpu.ErrUnsupportedResource
	case picture.FileType == "jbig2":
		return nil, fmt.Errorf("%w: JBIG2 is not read", imagefile.ErrUnsupported)
	}
	return io.ReadAll(picture)
}

// simplify restates the kinds of image that pdfcpu refuses or renders as negatives.
func (d *pdf) simplify(stream *types.StreamDict) error {
	if space, _ := d.file.DereferenceArray(stream.Dict["ColorSpace"]); len(space) > 0 {
		if ink := space[0] == types.Name(model.SeparationCS); ink || space[0] == types.Name(model.CalGrayCS) {
			stream.Dict = maps.Clone(stream.Dict)
			stream.Dict["ColorSpace"] = types.Name(model.DeviceGrayCS)
			if ink && stream.Dict["Decode"] == nil {
				stream.Dict["Decode"] = types.NewNumberArray(1, 0)
			} else if ink {
				// An ink whose levels are turned round is as good as grey.
				delete(stream.Dict, "Decode")
			}
		}
	}
	if stream.HasSoleFilterNamed(filter.ASCIIHex) || stream.HasSoleFilterNamed(filter.ASCII85) {
		if err := d.file.DecodeStream(stream); err != nil {
			return err
		}
		stream.Raw, stream.FilterPipeline = stream.Content, nil
	}
	return nil
}

// explain, when deferred, turns pdfcpu's error or panic into one of imagefile's.
func explain(ctx context.Context, what string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	switch cause := *err; {
	case cause == nil, errors.Is(cause, ErrNoImages), errors.Is(cause, imagefile.ErrUnsupported):
	case ctx.Err() != nil:
		*err = ctx.Err()
	case errors.Is(cause, pdfcpu.ErrWrongPassword):
		*err = fmt.Errorf("%w: the PDF needs a password; save a copy without it", imagefile.ErrUnsupported)
	case errors.Is(cause, pdfcpu.ErrUnsupportedResource):
		*err = fmt.Errorf("%w: %s is of a kind that is not read (%w)", imagefile.ErrUnsupported, what, cause)
	default:
		*err = fmt.Errorf("%w: %s cannot be read (%w)", imagefile.ErrDamaged, what, cause)
	}
}
