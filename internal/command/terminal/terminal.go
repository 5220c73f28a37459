// Package terminal prints the commands' output as text, JSON or YAML. It escapes control characters and other invisible
// ones, so that a value from a user's file cannot move the cursor, set a colour, or look like another value.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"
)

// A Style is how a line looks on a terminal.
type Style string

// The styles, as ANSI parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// A Printer writes lines. After a write fails it stops writing, and Err returns the error.
type Printer struct {
	out    io.Writer
	colour bool
	err    error
}

// NewPrinter returns a Printer that uses colour if out is a terminal and
// NO_COLOR is not set.
func NewPrinter(out io.Writer) *Printer {
	return &Printer{out: out, colour: isTerminal(out) && os.Getenv("NO_COLOR") == ""}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Err returns the first error in writing.
func (p *Printer) Err() error { return p.err }

func (p *Printer) write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.out, text)
	}
}

// Linef prints one line.
func (p *Printer) Linef(format string, args ...any) { p.Styledf(Plain, format, args...) }

// Styledf prints one line in a style.
func (p *Printer) Styledf(style Style, format string, args ...any) {
	line := Escape(fmt.Sprintf(format, args...))
	if p.colour && style != Plain {
		line = "\x1b[" + string(style) + "m" + line + "\x1b[0m"
	}
	p.write(line + "\n")
}

// Text prints the content of a file. A pipe gets it exactly, so that it can be saved. A terminal gets it escaped, apart from
// line breaks and tabs.
func (p *Printer) Text(text string) {
	if isTerminal(p.out) {
		text = replaceInvisible(strings.ReplaceAll(text, "\r\n", "\n"), func(r rune) string {
			if r == '\n' || r == '\t' {
				return string(r)
			}
			return escapeRune(r)
		})
	}
	p.write(text)
}

// Heading prints an empty line and a title.
func (p *Printer) Heading(title string) {
	p.write("\n")
	p.Styledf(Bold, "%s", title)
}

// Table prints rows in aligned columns, as kubectl does.
func (p *Printer) Table(rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Escape(cell)
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // A Builder cannot fail.
	}
	_ = table.Flush()
	p.write(text.String())
}

// ClearScreen empties the screen, if the output is a terminal. It reports whether it is.
func (p *Printer) ClearScreen() bool {
	if !isTerminal(p.out) {
		return false
	}
	p.write("\x1b[H\x1b[2J")
	return true
}
