// Command pentimento finds cloned and painted-out areas in photos, and the images
// in a folder that do not belong.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/pentimento/pentimento/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal ends the work in order; a second one ends the process.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
