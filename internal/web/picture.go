package web

import (
	"image"
	"image/draw"
	"image/png"
	"net/http"
	"net/netip"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report/view"
)

var analystViews = map[string]func(*raster.Image) *raster.Image{
	"noise": view.Noise, "error-level": view.ErrorLevel, "gradient": view.Gradient,
}

type pictureQuery struct {
	View  string `query:"view" default:"photo" enum:"photo,noise,error-level,gradient"`
	Size  int    `query:"size" minimum:"0" doc:"Shrink until no side is longer than this. 0 keeps the size."`
	Index int    `query:"index" minimum:"0" doc:"Which image of a document, counted from 0."`
}

func (s *Server) addPicture(api huma.API) {
	addJob(s, api, operation{
		id: "picture", path: "picture", summary: "Show an image as it is scanned, or an analyst's view of it",
		description: "The picture is upright and has no colour profile, so a browser shows the very pixels that a scan examines.",
		job:         job{s.pictures, s.config.MaxUpload, []field{imageField}},
		answers:     map[string]reflect.Type{"image/png": nil},
	}, s.picture)
}

func (s *Server) picture(c *call, q *pictureQuery) error {
	file, err := c.one("image")
	if err != nil {
		return err
	}
	parts, release, err := s.split(c, file)
	if err != nil {
		return problem(http.StatusUnprocessableEntity, "%v", err)
	}
	defer release()
	if parts, err = onlyPart(parts, q.Index); err != nil {
		return err
	}
	content, err := parts[0].Read(c.ctx)
	if err != nil {
		return err
	}
	header, err := imagefile.ReadHeader(content)
	if err != nil {
		return err
	}
	releasePixels, err := s.config.Budget.Reserve(c.ctx, header)
	if err != nil {
		return err
	}
	defer releasePixels()
	decoded, err := imagefile.Decode(content)
	if err != nil {
		return err
	}
	picture := decoded.Image
	if analyse := analystViews[q.View]; analyse != nil {
		picture = analyse(picture)
	}
	if q.Size > 0 {
		picture = view.Fit(picture, q.Size)
	}
	return c.answerPNG(picture)
}

func (c *call) answerPNG(picture *raster.Image) error {
	// The encoder is quick only for RGBA.
	pixels := image.NewRGBA(picture.Bounds())
	draw.Draw(pixels, pixels.Rect, picture.YCbCr(), image.Point{}, draw.Src)
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	// Within one computer, compressing takes far longer than sending.
	if client, err := netip.ParseAddrPort(c.request.RemoteAddr); err == nil && client.Addr().IsLoopback() {
		encoder.CompressionLevel = png.NoCompression
	}
	c.begin(http.StatusOK, "image/png")
	return encoder.Encode(c, pixels)
}
