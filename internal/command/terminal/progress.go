package terminal

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

const (
	progressInterval = 500 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// Progress shows how much of a command's work is done. It shows nothing if the work ends quickly, or if the output is not
// a terminal.
type Progress struct {
	done, total atomic.Int64
	stop        chan struct{}
	stopped     chan struct{}
}

// StartProgress starts to show progress on out. Nothing else may write to out
// until Stop returns.
func StartProgress(out io.Writer, activity string) *Progress {
	p := &Progress{stop: make(chan struct{}), stopped: make(chan struct{})}
	if !isTerminal(out) {
		out = io.Discard
	}
	go p.show(out, activity)
	return p
}

// Expect adds to the work that there is to do.
func (p *Progress) Expect(n int) { p.total.Add(int64(n)) }

// Step counts one piece of work as done.
func (p *Progress) Step() { p.done.Add(1) }

// Stop takes the progress line off the screen.
func (p *Progress) Stop() {
	close(p.stop)
	<-p.stopped
}

func (p *Progress) show(out io.Writer, activity string) {
	defer close(p.stopped)
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for erase := ""; ; erase = clearLine {
		select {
		case <-p.stop:
			_, _ = io.WriteString(out, erase)
			return
		case <-ticker.C:
		}
		line := erase + activity + "..."
		if total := p.total.Load(); total > 0 {
			line += fmt.Sprintf(" %d/%d", p.done.Load(), total)
		}
		_, _ = io.WriteString(out, line)
	}
}
