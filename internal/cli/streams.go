package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
)

// outlastReader lets a command that writes files finish them after the reader of its
// output has gone, as head does. Any other command ends then, as usual.
func outlastReader(command *cobra.Command, _ []string) {
	writesFiles := slices.ContainsFunc([]string{"out", "masks", "maps", "save"}, command.Flags().Changed)
	if stdout, ok := command.OutOrStdout().(*os.File); ok && writesFiles {
		if info, err := stdout.Stat(); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
			signal.Ignore(syscall.SIGPIPE)
			command.SetOut(unheeded{stdout})
		}
	}
}

// unheeded is a pipe that may have lost its reader, which is the only way for it to fail.
type unheeded struct{ pipe io.Writer }

func (u unheeded) Write(p []byte) (int, error) {
	_, _ = u.pipe.Write(p)
	return len(p), nil
}

// interruptible is standard input that Ctrl-C ends. A read from a terminal cannot be
// cancelled, so it is left behind.
type interruptible struct {
	ctx   context.Context
	stdin io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	var result struct {
		n   int
		err error
	}
	buffer, done := make([]byte, min(len(p), 1<<16)), make(chan struct{})
	go func() {
		defer close(done)
		result.n, result.err = i.stdin.Read(buffer)
	}()
	select {
	case <-done:
		return copy(p, buffer[:result.n]), result.err
	case <-i.ctx.Done():
		return 0, errors.New("interrupted")
	}
}
