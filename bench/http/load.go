package main

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"
)

// loadTrial has each client send photos, one after another, until the time is up.
// A client that is refused waits a second, as Retry-After asks.
func loadTrial(s *server, photos []*photo, clients int, length time.Duration) error {
	var (
		mutex                  sync.Mutex
		right, refused, failed int
		slowest                time.Duration
		firstFailure           error
		running                sync.WaitGroup
	)
	end := time.Now().Add(length)
	for client := range clients {
		running.Go(func() {
			for turn := client; time.Now().Before(end); turn++ {
				start := time.Now()
				err := s.scan(photos[turn%len(photos)])
				mutex.Lock()
				switch {
				case err == nil:
					right, slowest = right+1, max(slowest, time.Since(start))
				case errors.Is(err, errRefused):
					refused++
				default:
					failed, firstFailure = failed+1, cmp.Or(firstFailure, err)
				}
				mutex.Unlock()
				if err != nil {
					time.Sleep(time.Second)
				}
			}
		})
	}
	running.Wait()
	peak := s.peakMiB()
	fmt.Print("\n| Load | Right answers | Clean refusals | Failures | Slowest answer, s | Peak memory, MiB | Allowed, MiB |\n| --- | --- | --- | --- | --- | --- | --- |\n")
	fmt.Printf("| %d clients, 12 MP, %v | %d | %d | %d | %.1f | %d | %d + %d |\n", clients, length, right, refused, failed, slowest.Seconds(), peak, budgetMiB, ownMiB)
	if peak > budgetMiB+ownMiB {
		return errors.Join(firstFailure, errors.New("the server went over its memory budget"))
	}
	return firstFailure
}
