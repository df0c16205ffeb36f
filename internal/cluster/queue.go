// Package cluster spreads one scan over many machines through NATS JetStream.
//
// A submitter puts one job for each file into a stream. Workers take jobs from a
// shared consumer, put each outcome into a second stream, and only then acknowledge
// the job, so the server hands a dead worker's jobs to another. A job may thus be
// done twice: the submitter keeps the first outcome.
//
// A run lives as long as its submitter, which answers workers' requests for its
// settings. What outlasts a submitter is its output folder, not the queue.
package cluster

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/pentimento/pentimento"
)

const (
	jobStream    = "PENTIMENTO_JOBS"
	resultStream = "PENTIMENTO_RESULTS"
	// versionSubject is where every submitter tells its version.
	versionSubject = "pentimento.version"

	// tries is how often a file may be handed to a worker that then dies.
	tries = 3
	// defaultPatience is how long a worker may be silent before its jobs go to another.
	defaultPatience = 15 * time.Second
	// headroom is what a message's headers may take of the server's limit on its size.
	headroom = 512
)

// Queue is a NATS server to work through.
type Queue struct {
	// URL names one server, or several of a cluster with commas between them.
	URL string
	// Notify tells the user what the queue is waiting for. It is called concurrently.
	Notify func(message string)

	version  string
	patience time.Duration
}

// New returns the queue at an address such as nats://host:4222.
func New(address string, notify func(string)) *Queue {
	return &Queue{URL: address, Notify: notify, version: pentimento.Version, patience: defaultPatience}
}

// beat is the pace of signs of life and of checks.
func (q *Queue) beat() time.Duration { return q.patience / 5 }

// The version is part of these names, so that no job can reach a worker of another.

func (q *Queue) versionToken() string { return hex.EncodeToString([]byte(q.version)) }
func (q *Queue) consumerName() string { return "workers-" + q.versionToken() }
func (q *Queue) helloSubject() string { return "pentimento.hello." + q.versionToken() }
func (q *Queue) jobSubject(run string) string {
	return "pentimento.jobs." + q.versionToken() + "." + run
}

func resultSubject(run string) string   { return "pentimento.results." + run }
func settingsSubject(run string) string { return "pentimento.settings." + run }

// job is one file to scan.
type job struct {
	Run   string
	Index int
	// Path is absolute. It is bytes because JSON would spoil a name that is not UTF-8.
	Path  []byte
	Named bool
	ETag  string
}

// connect takes credentials from the URL, or from the variables of NATS's own tools.
func (q *Queue) connect(name string) (*nats.Conn, error) {
	options := []nats.Option{
		nats.Name(name), nats.MaxReconnects(-1), nats.ReconnectWait(q.beat() / 4),
		nats.UserInfo(os.Getenv("NATS_USER"), os.Getenv("NATS_PASSWORD")), nats.Token(os.Getenv("NATS_TOKEN")),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { q.Notify("Lost the queue's server; trying again.") }),
		nats.ReconnectHandler(func(*nats.Conn) { q.Notify("The queue's server is back.") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { q.Notify("The queue reports: " + err.Error()) }),
	}
	if file := os.Getenv("NATS_CREDS"); file != "" {
		options = append(options, nats.UserCredentials(file))
	}
	if file := os.Getenv("NATS_CA"); file != "" {
		options = append(options, nats.RootCAs(file))
	}
	if file := os.Getenv("NATS_CERT"); file != "" {
		if os.Getenv("NATS_KEY") == "" {
			return nil, errors.New("NATS_CERT is set, so NATS_KEY must name the file with its key")
		}
		options = append(options, nats.ClientCert(file, os.Getenv("NATS_KEY")))
	}
	if _, err := q.servers(); err != nil {
		return nil, err
	}
	conn, err := nats.Connect(q.URL, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to the queue at %s: %w", q.hosts(), err)
	}
	return conn, nil
}

// servers parses the URL. Its error does not quote it, since it may hold a password.
func (q *Queue) servers() (servers []*url.URL, err error) {
	for text := range strings.SplitSeq(q.URL, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		server, err := url.Parse(text)
		if err != nil || server.Hostname() == "" {
			return nil, errors.New("the queue's address must have the form nats://host:4222")
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// hosts is the URL without its credentials.
func (q *Queue) hosts() string {
	servers, _ := q.servers()
	hosts := make([]string, len(servers))
	for i, server := range servers {
		hosts[i] = server.Scheme + "://" + server.Host
	}
	return strings.Join(hosts, ",")
}
