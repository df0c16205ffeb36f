package report

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// logInterval is the time between lines of progress in a log, where no bar is drawn.
const logInterval = 15 * time.Second

// Progress shows how many files are done, the rate and the time left: as a bar on
// a terminal, and otherwise as a line now and then. It is safe for concurrent use.
type Progress struct {
	w      io.Writer
	verb   string
	screen *mpb.Progress
	bar    *mpb.Bar

	mutex           sync.Mutex
	done, total     int
	started, logged time.Time
}

// NewProgress starts to show on w a job such as "Scanning". Call Close at its end.
func NewProgress(w io.Writer, verb string, total int) *Progress {
	now := time.Now()
	p := &Progress{w: w, verb: verb, total: total, started: now, logged: now}
	if isTerminal(w) && total > 0 {
		p.screen = mpb.New(mpb.WithOutput(w), mpb.WithWidth(24))
		// The bar has no total of its own at which it would end before Close.
		p.bar = p.screen.AddBar(0, mpb.PrependDecorators(decor.Name(verb+" ")),
			mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return " " + p.status() })))
		p.bar.SetTotal(int64(total), false)
	}
	return p
}

// Step counts one file as done.
func (p *Progress) Step() {
	p.mutex.Lock()
	p.done++
	due := time.Since(p.logged) >= logInterval
	if due {
		p.logged = time.Now()
	}
	p.mutex.Unlock()
	if p.bar != nil {
		p.bar.Increment()
	} else if due {
		fmt.Fprintln(p.w, p.verb, p.status())
	}
}

// Above returns a writer for whole lines that go to w while the bar is shown.
func (p *Progress) Above(w io.Writer) io.Writer {
	if p.bar != nil && isTerminal(w) {
		return p.screen
	}
	return w
}

// Close removes the bar. It may be called more than once.
func (p *Progress) Close() {
	if p.bar != nil {
		p.bar.Abort(true)
		p.screen.Wait()
		p.bar = nil
	}
}

func (p *Progress) status() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return describeProgress(p.done, p.total, time.Since(p.started))
}

func describeProgress(done, total int, elapsed time.Duration) string {
	text := fmt.Sprintf("%d of %d", done, total)
	if done == 0 || elapsed <= 0 {
		return text
	}
	rate := float64(done) / elapsed.Seconds()
	left := time.Duration(float64(total-done) / rate * float64(time.Second))
	return fmt.Sprintf("%s, %.1f a second, %s left", text, rate, left.Round(time.Second))
}
