// Package cli is the command line: flags, terminals and exit statuses.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento"
)

// commands makes the subcommands. Each file that defines one adds it.
var commands []func() *cobra.Command

// A command returns these when it has already said all there is to say.
var (
	// errFlagged is exit status 1: with --fail, an image is tampered or an outlier.
	errFlagged = errors.New("an image was flagged")
	// errIncomplete is exit status 2: part of the job could not be done.
	errIncomplete = errors.New("part of the job could not be done")
)

// Run carries out one command line and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "pentimento",
		Short:         "Find cloned and painted-out areas in photos, and images that do not belong",
		Version:       pentimento.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		Example: `  pentimento scan photo.jpg
  pentimento outliers --out odd photos
  pentimento serve`,
		PersistentPreRun: outlastReader,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	root.SetArgs(args)
	root.SetIn(interruptible{ctx, stdin})
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFlagged):
		return 1
	case !errors.Is(err, errIncomplete):
		fmt.Fprintln(stderr, "pentimento:", err)
		if strings.HasPrefix(err.Error(), "unknown ") {
			fmt.Fprintf(stderr, "See %s --help.\n", command.CommandPath())
		}
	}
	return 2
}
