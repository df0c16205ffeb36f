package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento/examples"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/web"
)

func init() { commands = append(commands, newServeCommand) }

// tokenVariable holds the token, which as a flag every user of the computer could see.
const tokenVariable = "PENTIMENTO_TOKEN"

type serveCommand struct {
	listen                           string
	hosts                            []string
	queue                            int
	memory, maxUpload, maxCollection byteSize
}

func newServeCommand() *cobra.Command {
	var s serveCommand
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the web page and the HTTP API",
		Long: `Serve the web page and the HTTP API. The page works offline, and uploads are not kept.

By default only this computer can connect. On any other address, or with
--allow-host, the API needs a token: the value of ` + tokenVariable + `, or else a
random one, which is printed in the link to open.`,
		Example: `  pentimento serve
  pentimento serve --listen 0.0.0.0:8080 --allow-host lab.example`,
		Args: cobra.NoArgs,
		RunE: s.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.listen, "listen", "127.0.0.1:8765", "`ADDRESS` to listen at; port 0 picks a free one")
	flags.StringSliceVar(&s.hosts, "allow-host", nil, "also answer to these host `NAMES`, such as a proxy's")
	flags.IntVar(&s.queue, "queue-size", 0, "admit at most `N` requests at once, and refuse more (default 8 a core)")
	flags.Func("max-upload", "largest `SIZE` of a request about one file (default 512MiB)", s.maxUpload.parse)
	flags.Func("max-collection", "largest `SIZE` of a request about many files (default 50GiB)", s.maxCollection.parse)
	s.memory.addFlag(command)
	return command
}

func (s *serveCommand) run(command *cobra.Command, _ []string) error {
	if s.queue < 0 {
		return errors.New("--queue-size cannot be negative")
	}
	// A bare port must not open the server to the network.
	if !strings.Contains(s.listen, ":") && strings.Trim(s.listen, "0123456789") == "" {
		s.listen = "127.0.0.1:" + s.listen
	}
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address, as in --listen 127.0.0.1:9000", err)
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	given := os.Getenv(tokenVariable)
	access, err := web.NewAccess(address.Addr(), append(s.hosts, ownNames(s.listen, address.Addr())...), given)
	if err != nil {
		return fmt.Errorf("%s: %w", tokenVariable, err)
	}
	budget := batch.NewBudget(int64(s.memory))
	defer budget.SteerCollector()()
	budget.KeepPages()
	server := web.New(web.Config{
		Access: access, Budget: budget, Queue: s.queue, MaxUpload: int64(s.maxUpload), MaxCollection: int64(s.maxCollection),
		Examples: examples.Files,
	})

	stderr := command.ErrOrStderr()
	link := "http://" + address.String() + "/"
	if address.Addr().IsUnspecified() {
		link = fmt.Sprintf("http://localhost:%d/", address.Port())
	}
	if access.Token() != given {
		link += "#token=" + access.Token()
	}
	fmt.Fprintln(command.OutOrStdout(), link)
	fmt.Fprintln(stderr, "Open that link in a browser. Ctrl-C stops the server.")
	if !address.Addr().IsLoopback() {
		fmt.Fprintln(stderr, "Other computers can connect, with the token. Nothing is encrypted: beyond a trusted network, put a TLS proxy in front.")
	}
	defer context.AfterFunc(command.Context(), func() { fmt.Fprintln(stderr, "Stopping once the work in hand is done.") })()
	return server.Serve(command.Context(), listener)
}

// ownNames returns what other computers may call a server that they can reach.
func ownNames(listen string, address netip.Addr) (names []string) {
	if address.IsLoopback() {
		return nil
	}
	if name, _, _ := net.SplitHostPort(listen); name != "" {
		names = append(names, name)
	}
	if name, err := os.Hostname(); err == nil {
		names = append(names, name)
	}
	return names
}
