package web

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/dustin/go-humanize"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/imagefile"
)

const (
	apiRoot    = "/api/v1/"
	healthPath = apiRoot + "health"
)

// field is a field of a multipart form. Each holds files.
type field struct {
	name, meaning  string
	required, many bool
}

func namesOf(fields []field) (names []string) {
	for _, f := range fields {
		names = append(names, f.name)
	}
	return names
}

// operation describes a job for the OpenAPI document.
type operation struct {
	job
	id, path, summary, description string
	// answers gives the media types of success, each with the type of its JSON, or nil.
	answers map[string]reflect.Type
}

func (s *Server) addAPI(mux *http.ServeMux) {
	config := huma.DefaultConfig("Pentimento", pentimento.Version)
	config.Info.Description = "Finds cloned and painted-out areas in photos, and the images of a collection that do not belong."
	// Huma's own page of documentation loads scripts from the internet, and its hooks add fields to answers.
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = apiRoot+"openapi", "", "", nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	if s.config.Access.token != "" {
		config.Security = []map[string][]string{{"token": {}}}
	}
	api := humago.New(mux, config)
	s.addScan(api)
	s.addOutliers(api)
	s.addPicture(api)
	s.addReports(api)
	s.addHealth(api)
	s.addExamples(api)
}

// addJob registers an operation whose query parameters are the fields of Query.
func addJob[Query any](s *Server, api huma.API, o operation, do func(*call, *Query) error) {
	schemaOf := func(t reflect.Type) *huma.MediaType {
		if t == nil {
			return &huma.MediaType{}
		}
		return &huma.MediaType{Schema: api.OpenAPI().Components.Schemas.Schema(t, true, "")}
	}
	responses := map[string]*huma.Response{"200": {Description: "Done.", Content: map[string]*huma.MediaType{}}}
	for mediaType, t := range o.answers {
		responses["200"].Content[mediaType] = schemaOf(t)
	}
	for status, meaning := range map[int]string{
		http.StatusBadRequest:            "The form is malformed.",
		http.StatusUnauthorized:          "The token is missing or wrong.",
		http.StatusForbidden:             "The Host or the Origin is foreign.",
		http.StatusRequestEntityTooLarge: fmt.Sprintf("The request is larger than %s.", humanize.IBytes(uint64(o.limit))),
		http.StatusUnprocessableEntity:   "A parameter or an image cannot be used.",
		http.StatusTooManyRequests:       "The queue is full. Retry-After says when to try again.",
		http.StatusServiceUnavailable:    "The server is stopping.",
		http.StatusInsufficientStorage:   "The server's temporary folder cannot hold the upload.",
	} {
		content := map[string]*huma.MediaType{problemType: schemaOf(reflect.TypeFor[huma.ErrorModel]())}
		responses[strconv.Itoa(status)] = &huma.Response{Description: meaning, Content: content}
	}
	huma.Register(api, huma.Operation{
		OperationID: o.id, Method: http.MethodPost, Path: apiRoot + o.path, Summary: o.summary, Description: o.description,
		Responses: responses, RejectUnknownQueryParameters: true,
	}, func(_ context.Context, query *Query) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			r, w := humago.Unwrap(ctx)
			s.run(w, r, o.job, func(c *call) error { return do(c, query) })
		}}, nil
	})
	// Told of the form any sooner, Huma would read it before the queue could refuse it.
	api.OpenAPI().Paths[apiRoot+o.path].Post.RequestBody = formSchema(o.fields)
}

func formSchema(fields []field) *huma.RequestBody {
	form := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}}
	for _, f := range fields {
		schema := &huma.Schema{Type: huma.TypeString, Format: "binary"}
		if f.many {
			schema = &huma.Schema{Type: huma.TypeArray, Items: schema}
		}
		schema.Description, form.Properties[f.name] = f.meaning, schema
		if f.required {
			form.Required = append(form.Required, f.name)
		}
	}
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: form}}}
}

type health struct {
	Status  string `json:"status" enum:"ok"`
	Version string `json:"version"`
	Queue   int    `json:"queue" doc:"How many requests may be uploading, waiting or at work."`
	Queued  int    `json:"queued" doc:"How many are."`
	Working int    `json:"working" doc:"How many of those are at work."`
}

type answer[T any] struct{ Body T }

func (s *Server) addHealth(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "health", Method: http.MethodGet, Path: healthPath, Summary: "Tell whether the server is up",
		Security: []map[string][]string{{}}, Errors: []int{http.StatusServiceUnavailable},
	}, func(context.Context, *struct{}) (*answer[health], error) {
		if s.queue.isClosed() {
			return nil, errStopping
		}
		working := len(s.scans) + len(s.pictures) + len(s.collections) + len(s.reports)
		return &answer[health]{health{"ok", pentimento.Version, cap(s.queue.places), len(s.queue.places), working}}, nil
	})
}

func (s *Server) addExamples(api huma.API) {
	names, paths := []string{}, map[string]string{}
	if s.config.Examples != nil {
		for _, file := range filesIn(s.config.Examples) {
			if imagefile.HasImageExtension(file) {
				names, paths[path.Base(file)] = append(names, path.Base(file)), file
			}
		}
	}
	huma.Register(api, huma.Operation{
		OperationID: "list-examples", Method: http.MethodGet, Path: apiRoot + "examples", Summary: "List the built-in example photos",
	}, func(context.Context, *struct{}) (*answer[[]string], error) { return &answer[[]string]{names}, nil })

	type query struct {
		Name string `path:"name"`
	}
	huma.Register(api, huma.Operation{
		OperationID: "get-example", Method: http.MethodGet, Path: apiRoot + "examples/{name}", Summary: "Fetch an example photo",
		Errors: []int{http.StatusNotFound},
	}, func(_ context.Context, q *query) (*answer[[]byte], error) {
		if !slices.Contains(names, q.Name) {
			return nil, problem(http.StatusNotFound, "There is no such example.")
		}
		content, err := fs.ReadFile(s.config.Examples, paths[q.Name])
		return &answer[[]byte]{content}, err
	})
}
