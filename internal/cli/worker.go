package cli

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/cluster"
	"github.com/pentimento/pentimento/internal/report"
)

func init() { commands = append(commands, newWorkerCommand) }

func newWorkerCommand() *cobra.Command {
	var (
		queue  string
		paths  []string
		memory byteSize
	)
	command := &cobra.Command{
		Use:   "worker --queue URL --root PATH",
		Short: "Scan the images that scan --queue hands out",
		Long: `Scan the images that scan --queue hands out, on all cores, until interrupted.

A worker reads only under its roots. A shared folder must have the same path here
as on the machine that runs the scan.

Credentials come from the URL, or from NATS_USER and NATS_PASSWORD, NATS_TOKEN or
NATS_CREDS. NATS_CA, NATS_CERT and NATS_KEY name the files for TLS.`,
		Example: "  pentimento worker --queue nats://127.0.0.1:4222 --root /archive --root s3://claims",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if queue == "" || len(paths) == 0 {
				return errors.New("a worker needs --queue nats://host:4222, and --root with a folder or s3://bucket that it may read")
			}
			roots, err := batch.NewRoots(paths)
			if err != nil {
				return err
			}
			budget := batch.NewBudget(int64(memory))
			defer budget.SteerCollector()()
			budget.KeepPages()
			return cluster.New(queue, notifier(command.ErrOrStderr())).Work(command.Context(), roots, budget)
		},
	}
	command.Flags().StringVar(&queue, "queue", "", "the `URL` of the NATS server")
	command.Flags().StringArrayVar(&paths, "root", nil, "a folder or s3://bucket/prefix `PATH` that may be read; repeat it for more")
	memory.addFlag(command)
	return command
}

// notifier prints each message as a line, from any goroutine.
func notifier(w io.Writer) func(string) {
	var mutex sync.Mutex
	return func(message string) {
		mutex.Lock()
		defer mutex.Unlock()
		fmt.Fprintln(w, report.Printable(message))
	}
}
