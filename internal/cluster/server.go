package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// startServer starts a server in this process at the queue's URL.
func (q *Queue) startServer() (stop func(), err error) {
	options, err := q.serverOptions()
	if err != nil {
		return nil, err
	}
	// The server would only log that its address is taken.
	probe, err := net.Listen("tcp", net.JoinHostPort(options.Host, strconv.Itoa(options.Port)))
	if err != nil {
		return nil, fmt.Errorf("cannot start the embedded server: %w", err)
	}
	probe.Close()
	if options.StoreDir, err = os.MkdirTemp("", "pentimento-queue-"); err != nil {
		return nil, err
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(options.StoreDir))
	}
	stop = func() {
		s.Shutdown()
		s.WaitForShutdown()
		os.RemoveAll(options.StoreDir)
	}
	if s.Start(); !s.ReadyForConnections(30 * time.Second) {
		stop()
		return nil, errors.New("the embedded server did not start")
	}
	return stop, nil
}

// serverOptions demands of clients the credentials that this process would send.
func (q *Queue) serverOptions() (*server.Options, error) {
	servers, err := q.servers()
	if err != nil {
		return nil, err
	}
	address := servers[0]
	port, err := strconv.Atoi(cmp.Or(address.Port(), strconv.Itoa(server.DEFAULT_PORT)))
	if len(servers) > 1 || address.Scheme != "nats" || err != nil || port == 0 {
		return nil, errors.New("the embedded server takes one address of the form nats://host:4222; for TLS or a cluster, run nats-server")
	}
	options := &server.Options{Host: address.Hostname(), Port: port, JetStream: true, NoSigs: true, NoLog: true}
	switch password, hasPassword := address.User.Password(); {
	case hasPassword:
		options.Username, options.Password = address.User.Username(), password
	case address.User != nil:
		options.Authorization = address.User.Username()
	case os.Getenv("NATS_USER") != "":
		options.Username, options.Password = os.Getenv("NATS_USER"), os.Getenv("NATS_PASSWORD")
	default:
		options.Authorization = os.Getenv("NATS_TOKEN")
	}
	if options.Host == "localhost" {
		options.Host = "127.0.0.1"
	}
	guarded := options.Username != "" && options.Password != "" || options.Authorization != ""
	if !guarded && !net.ParseIP(options.Host).IsLoopback() {
		return nil, fmt.Errorf("anyone who can reach %s could have the workers read their files; set NATS_USER and NATS_PASSWORD, or use nats://127.0.0.1", options.Host)
	}
	return options, nil
}
