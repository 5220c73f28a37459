package terminal

import (
	"fmt"
	"io"
	"strings"
)

const barWidth, megabyte = 30, 1e6

// A Bar shows how many bytes have been sent. It shows nothing if the output is not a terminal.
type Bar struct {
	out      io.Writer
	activity string
	shown    string
}

// NewBar returns a Bar that appears with its first update. Nothing else may write to out until Stop returns.
func NewBar(out io.Writer, activity string) *Bar {
	if !isTerminal(out) {
		out = io.Discard
	}
	return &Bar{out: out, activity: activity}
}

// Update redraws the bar, if it would look different.
func (b *Bar) Update(done, total int64) {
	if total <= 0 {
		return
	}
	filled := int(barWidth * min(max(done, 0), total) / total)
	line := fmt.Sprintf("%s %s%s %.1f/%.1f MB", b.activity, strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled),
		float64(done)/megabyte, float64(total)/megabyte)
	if line != b.shown {
		b.shown = line
		_, _ = io.WriteString(b.out, clearLine+line)
	}
}

// Stop takes the bar off the screen.
func (b *Bar) Stop() {
	if b.shown != "" {
		_, _ = io.WriteString(b.out, clearLine)
	}
}
