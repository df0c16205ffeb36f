// Command http measures what a scan costs through HTTP beside the library, and then
// puts a server under load. Run it from the root of the repository:
//
//	go run ./bench/http [-rounds 7] [-clients 50] [-load 1m]
//
// It builds and starts its own server on loopback, and talks to no other.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/report"
)

const photoQuality = 92

// photo is a file, and the answer that the library gives for it.
type photo struct {
	file, form, answer []byte
}

func newPhoto(w, h int, forged bool) (*photo, error) {
	rng := rand.New(rand.NewPCG(uint64(w), 1))
	m := forge.Landscape(rng, w, h)
	if forged {
		forge.Clone(rng, m, forge.Recipe{Side: h / 6})
	}
	p := &photo{file: forge.JPEG(m, photoQuality)}
	p.form = formOf(p.file)
	result, err := p.scan()
	if err != nil {
		return nil, err
	}
	var answer bytes.Buffer
	err = report.Record{Path: photoName, Result: *result}.WriteJSON(&answer)
	p.answer = answer.Bytes()
	return p, err
}

func (p *photo) scan() (*pentimento.Result, error) {
	return pentimento.Scan(context.Background(), bytes.NewBuffer(p.file), nil)
}

func main() {
	rounds := flag.Int("rounds", 7, "timed scans of the 12 MP photo each way; smaller photos get more")
	clients := flag.Int("clients", 50, "clients in the load trial")
	length := flag.Duration("load", time.Minute, "length of the load trial; 0 leaves it out")
	flag.Parse()
	if err := run(*rounds, *clients, *length); err != nil {
		log.Fatal(err)
	}
}

func run(rounds, clients int, length time.Duration) (err error) {
	s, err := startServer()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop()) }()

	fmt.Print("| Photo | Library, ms | HTTP, ms | HTTP ÷ library |\n| --- | --- | --- | --- |\n")
	var forged *photo
	for _, size := range []struct{ w, h, repeat int }{{800, 600, 6}, {2000, 1500, 2}, {4000, 3000, 1}} {
		if forged, err = newPhoto(size.w, size.h, true); err != nil {
			return err
		}
		library, http, err := compare(s, forged, max(rounds, 1)*size.repeat)
		if err != nil {
			return err
		}
		fmt.Printf("| %.1f MP, %.1f MB | %.1f | %.1f | %.3f |\n", float64(size.w*size.h)/1e6, float64(len(forged.file))/1e6, library, http, http/library)
	}
	if length == 0 {
		return nil
	}
	untouched, err := newPhoto(4000, 3000, false)
	if err != nil {
		return err
	}
	return loadTrial(s, []*photo{forged, untouched}, clients, length)
}

// compare returns median milliseconds. The two ways take turns, so drift affects both alike.
func compare(s *server, p *photo, rounds int) (library, http float64, err error) {
	ways := []func() error{
		func() error { _, err := p.scan(); return err },
		func() error { return s.scan(p) },
	}
	var times [2][]float64
	for round := range 1 + rounds {
		for i, way := range ways {
			start := time.Now()
			if err := way(); err != nil {
				return 0, 0, err
			}
			// The first round warms up.
			if round > 0 {
				times[i] = append(times[i], time.Since(start).Seconds()*1000)
			}
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	return times[0][rounds/2], times[1][rounds/2], nil
}
