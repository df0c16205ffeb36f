//go:build deps

package pentimento

// These imports pin the modules that the product is built on.
import (
	_ "codeberg.org/sbinet/npyio"
	_ "github.com/bep/imagemeta"
	_ "github.com/chromedp/chromedp"
	_ "github.com/danielgtaylor/huma/v2/adapters/humago"
	_ "github.com/gen2brain/avif"
	_ "github.com/gen2brain/heic"
	_ "github.com/hhrutter/tiff"
	_ "github.com/kovidgoyal/imaging/jpeg"
	_ "github.com/kovidgoyal/imaging/netpbm"
	_ "github.com/minio/minio-go/v7"
	_ "github.com/nats-io/nats-server/v2/server"
	_ "github.com/nats-io/nats.go/jetstream"
	_ "github.com/pdfcpu/pdfcpu/pkg/api"
	_ "github.com/spf13/cobra"
	_ "github.com/vbauerster/mpb/v8"
	_ "github.com/viterin/vek/vek32"
	_ "golang.org/x/image/font/gofont/goregular"
	_ "golang.org/x/image/webp"
	_ "golang.org/x/sync/errgroup"
	_ "golang.org/x/term"
	_ "gonum.org/v1/gonum/mathext"
	_ "gonum.org/v1/plot/plotter"
	_ "pgregory.net/rapid"
)
