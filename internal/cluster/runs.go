package cluster

import (
	"encoding/json"
	"errors"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/pentimento/pentimento/internal/batch"
)

var errNoSubmitter = errors.New("the run's submitter does not answer")

// runs holds a worker's scanners for the runs whose jobs it has lately seen.
type runs struct {
	queue  *Queue
	conn   *nats.Conn
	budget *batch.Budget

	mutex sync.Mutex
	known map[string]*run
}

type run struct {
	scanner *batch.Scanner
	err     error
	// asked is when its submitter was last asked whether it is there.
	asked time.Time
}

func newRuns(q *Queue, conn *nats.Conn, budget *batch.Budget) *runs {
	return &runs{queue: q, conn: conn, budget: budget, known: map[string]*run{}}
}

// scanner returns the scanner with a run's settings. It keeps asking after the
// submitter, so that no work is spent on the jobs that a killed one left.
func (r *runs) scanner(id string) (*batch.Scanner, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	known := r.known[id]
	if known != nil && time.Since(known.asked) < r.queue.beat()/4 {
		return known.scanner, known.err
	}
	if known == nil || known.err != nil {
		maps.DeleteFunc(r.known, func(_ string, old *run) bool { return time.Since(old.asked) > r.queue.patience })
		known = &run{}
		known.scanner, known.err = r.fetch(id)
		r.known[id] = known
	} else if _, err := r.conn.Request(settingsSubject(id), nil, r.queue.beat()); errors.Is(err, nats.ErrNoResponders) {
		known.err = errNoSubmitter
	}
	known.asked = time.Now()
	return known.scanner, known.err
}

func (r *runs) fetch(id string) (*batch.Scanner, error) {
	var content []byte
	for pieces, number := (assembly{}), 0; content == nil; number++ {
		reply, err := r.conn.Request(settingsSubject(id), []byte(strconv.Itoa(number)), r.queue.patience)
		if err != nil {
			return nil, errNoSubmitter
		}
		l, ok := readLabel(reply.Header)
		if !ok {
			return nil, errNoSubmitter
		}
		content = pieces.add(l, reply.Data)
	}
	var settings batch.Settings
	if err := json.Unmarshal(content, &settings); err != nil {
		return nil, err
	}
	return batch.NewScanner(settings, r.budget)
}
